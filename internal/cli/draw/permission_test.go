package draw

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/rows"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func asked(request messages.PermissionRequest) messages.Row {
	return rows.Asked(messages.PendingPermission{Request: request})
}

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
		card := drawn(Pen{}, asked(messages.PermissionRequest{ToolCall: call}))
		assert.True(t, strings.HasSuffix(card, want), "want %q at the end of\n%s", want, card)
	}
}

func TestAPlanIsDrawnWholeWithTheAgentsWordsForEachChoice(t *testing.T) {
	plan := jsonx.Must(jsonx.Object{"plan": "# Plan\n" + strings.Repeat("- **step**\n", 60)})
	card := drawn(Pen{Width: 60}, asked(messages.PermissionRequest{
		ToolCall: messages.ToolCall{Title: "Approve", Kind: "switch_mode", RawInput: plan},
		Options: []messages.PermissionOption{
			{OptionID: "edits", Name: "Yes, with edits", Kind: "allow_always"}, {OptionID: "all", Name: "Yes, with all", Kind: "allow_always"},
			{OptionID: "yes", Name: "Yes", Kind: "allow_once"}, {OptionID: "no", Name: "Keep planning", Kind: "reject_once"},
		},
	}))
	assert.Equal(t, "? Permission needed: Approve\n  │ Plan\n  │\n"+strings.Repeat("  │ - step\n", 60)+
		"  [a] Yes, with edits\n  [2] Yes, with all\n  [y] Yes\n  [n] Keep planning\n", card)
}

func TestAQuestionShowsItsReasonAndPreviews(t *testing.T) {
	question := messages.Question{Question: "Which?", Options: []messages.Choice{{Label: "Box", Description: "small", Preview: "+-+\n| |"}, {Label: "None"}}}
	assert.Equal(t, "! A server asks\n? Which?\n  1. Box  small\n     │ +-+\n     │ | |\n  2. None\n",
		drawn(Pen{}, asked(messages.PermissionRequest{Reason: "A server asks", Questions: []messages.Question{question}})))
}
