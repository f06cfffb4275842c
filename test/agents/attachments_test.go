package agents

import (
	"encoding/base64"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func getsAFileByItsPath(t *testing.T, s scene) {
	const table = "caf\xe9,1\n"
	prompt := s.chat.Prompt("", "sum it up")
	prompt.Blocks = append(prompt.Blocks, messages.Block{Type: "resource", Resource: &messages.Resource{
		URI: "attachment:///menu.csv", MimeType: "text/csv", Blob: base64.StdEncoding.EncodeToString([]byte(table)),
	}})
	echo := s.chat.Submit(prompt).Reply()
	path := regexp.MustCompile(`/\S+/menu\.csv`).FindString(echo)
	require.NotEmpty(t, path, "the model was told no path: %s", echo)
	assert.Equal(t, table, s.rig.Read(path))
}

func hasItsCommandsCompleted(t *testing.T, s scene) {
	s.chat.Say("SAY by now they are listed")
	lists := rig.Payloads[rig.Value](t, s.chat.Log(record.KindCommands))
	require.NotEmpty(t, lists)
	name := lists[len(lists)-1].Str("params.update.availableCommands.0.name")
	found := rig.Ask[messages.Completions](s.client, messages.Complete{SessionID: s.chat.ID, Kind: messages.CompleteCommand, Query: name})
	require.NotEmpty(t, found.Items)
	assert.Equal(t, name, found.Items[0].Name)
}
