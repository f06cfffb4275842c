package draw

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/rows"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestAPendingRequestShowsAllThatWouldBeAllowed(t *testing.T) {
	diff := jsonx.Raw(`[{"type":"diff","path":"a.go","oldText":"same\nsafe","newText":"same\nevil"}]`)
	long := strings.Repeat("echo\n", 100) + "rm"
	for want, call := range map[string]messages.ToolCall{
		"? Permission needed: make\n":              {Title: "make", Kind: "execute", RawInput: []byte(`{"command":"make"}`)},
		"  $ echo\n  $ rm\n":                       {Title: "echo", Kind: "execute", RawInput: jsonx.Must(jsonx.Object{"command": long})},
		`"database": "prod"` + "\n  │ }\n":         {Title: "admin", Kind: "other", RawInput: []byte(`{"command":"drop","database":"prod"}`)},
		`"account": "all"` + "\n  │ }\n":           {Title: "billing", Kind: "other", RawInput: []byte(`{"plan":"gold","account":"all"}`)},
		"  │ a.go\n    same\n  - safe\n  + evil\n": {Title: "Edit", Kind: "edit", Content: diff, RawInput: []byte(`{"command":"str_replace"}`)},
		"plan\n  │ Step one\n":                     {Title: "Approve the plan", Kind: "switch_mode", RawInput: []byte(`{"plan":"Step one"}`)},
	} {
		var card strings.Builder
		for _, line := range (Pen{}).Row(rows.Asked(messages.PendingPermission{Request: messages.PermissionRequest{ToolCall: call}})) {
			for _, span := range line {
				card.WriteString(span.Text)
			}
			card.WriteString("\n")
		}
		assert.True(t, strings.HasSuffix(card.String(), want), "want %q at the end of\n%s", want, &card)
	}
}
