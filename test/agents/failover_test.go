package agents

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestFailoverBetweenKinds(t *testing.T) {
	for from, to := range map[string]string{"claude": "codex", "codex": "claude"} {
		t.Run(from+" to "+to, func(t *testing.T) {
			r := rig.Agent(t, "codex")
			configured := map[string]*messages.Harness{
				"claude": {Kind: messages.KindClaude, Argv: []string{"claude"}, Env: map[string]string{"CLAUDE_CODE_MAX_RETRIES": "0"}},
				"codex":  {Kind: messages.KindACP, Argv: []string{"codex-acp"}},
			}
			configured[from].Fallback = to
			r.Configure(jsonx.Object{"harnesses": configured})
			chat := r.Up().Create(messages.ChatOptions{Harness: from})
			chat.Say("remember the walrus")

			assert.Contains(t, chat.Say("HTTP 429 1"), "Recovered.")
			assert.Equal(t, to, chat.Info().Harness)
			assert.Len(t, chat.Log(record.KindFailover), 1)
			assert.Contains(t, chat.Say("HISTORY"), "remember the walrus", "the other agent is told what was said")
		})
	}
}
