package acp

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestOnlyALeadsOwnToolsGoUnasked(t *testing.T) {
	for call, want := range map[string]bool{
		`{"kind":"other","title":"wait_for()","_meta":{"gemini-cli":{"mcp":{"server_name":"acpmux"}}}}`:  true,
		`{"kind":"other","title":"acpmux_wait_for","_meta":{"gemini-cli":{"mcp":{"server_name":"db"}}}}`: false,
		`{"kind":"other","title":"acpmux_spawn_chat"}`:                                                   true,
		`{"kind":"other","title":"mcp__acpmux__spawn_chat"}`:                                             true,
		`{"kind":"execute","title":"acpmux_spawn_chat"}`:                                                 false,
		`{"kind":"other","title":"acpmux_db_drop"}`:                                                      false,
	} {
		tool, options := jsonx.Lenient[*messages.ToolCall]([]byte(call)), []messages.PermissionOption{{OptionID: "yes", Kind: "allow_once"}}
		var translator translator
		assert.Empty(t, translator.teamOption(tool, options), "it is no lead")
		translator.launch.Lead = true
		assert.Equal(t, want, translator.teamOption(tool, options) == "yes", call)
	}
}
