package talk

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui/composer"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestWhatIsKnownHereIsCompletedWithoutTheDaemon(t *testing.T) {
	talk := &Talk{detail: messages.Detail{Models: []messages.Model{{ModelID: "claude-Opus"}, {ModelID: "haiku"}, {ModelID: "opus[1m]"}}}}
	for query, want := range map[composer.Query][]string{
		{Sigil: composer.Command, Text: "mode"}: {"mode", "model"},
		{Sigil: "/model", Text: "opus"}:         {"opus[1m]", "claude-Opus"},
		{Sigil: "/policy", Text: "all"}:         {"deny-all", "approve-all"},
		{Sigil: "/mode"}:                        {},
		{Sigil: composer.File, Text: "main"}:    {},
	} {
		var names []string
		talk.complete(query, func(found []composer.Candidate) {
			names = []string{}
			for _, candidate := range found {
				names = append(names, candidate.Name)
			}
		})
		assert.Equal(t, want, names, query)
	}
}
