package acp

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
)

func TestABreakdownFailsItsTurnUnlessTheAgentRecovers(t *testing.T) {
	for last, want := range map[string]string{"systemError": "out of quota", "idle": "out of quota", "active": ""} {
		r, prompt := prompted(t)
		status := func(kind string) {
			r.say(notification(`{"sessionUpdate":"session_info_update","_meta":{"codex":{"threadStatus":{"type":"` + kind + `"}}}}`))
		}
		status("systemError")
		r.say(chunk(`"out of quota\n\n"`))
		status(last)
		r.events()
		r.reply(prompt, `{"stopReason":"end_turn"}`)
		got := ""
		if ended := only[agent.TurnEnded](r); ended.Err != nil {
			got = ended.Err.Message
		}
		assert.Equal(t, want, got, last)
	}
}
