package claude

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	afterTools  = "PostToolBatch"
	interrupted = `{"type":"result","is_error":true,"terminal_reason":"aborted_tools","user_message_uuids":["$U"]}`
)

func atGate(id, event string) string {
	return `{"type":"control_request","request_id":"` + id + `","request":{"subtype":"hook_callback","callback_id":"` + event + `"}}`
}

// allowed is a rig in a turn, which may spend that much.
func allowed(t *testing.T, usd float64) *rig {
	r := inTurn(t)
	r.send(agent.Allow{USD: usd})
	r.answer("initialize", `{"hooks_applied":true}`)
	return r
}

// gates lists the answers, such as "a:true".
func (r *rig) gates() (answers []string) {
	for _, line := range r.stdin {
		if open := at([]byte(line), "response", "response", "continue"); open != "" {
			answers = append(answers, at([]byte(line), "response", "request_id")+":"+open)
		}
	}
	return answers
}

func TestATurnEndsAtTheFirstGateBeyondItsAllowance(t *testing.T) {
	r := allowed(t, 2)
	r.read(atGate("a", afterTools))
	assert.Empty(t, r.gates(), "until the spend is known")
	r.reading(1)
	r.read(callEnds("tool_use")...)
	r.reading(2)
	assert.Empty(t, r.asked("interrupt"), "the tool costs nothing")
	r.read(atGate("b", afterTools), atGate("c", "SubagentStart"))
	assert.Len(t, r.asked("interrupt"), 1)
	r.read(`{"type":"control_cancel_request","request_id":"b"}`, `{"type":"control_cancel_request","request_id":"c"}`, interrupted)

	written := len(r.stdin)
	r.send(agent.Prompt{PromptID: "q", Blocks: messages.Text("more")})
	assert.Len(t, r.stdin, written)

	r.send(agent.Allow{USD: 3})
	r.prompt("r", "go on")
	r.send(agent.Cancel{})
	r.read(interrupted)
	assert.Equal(t, []string{"a:true"}, r.gates())
	assert.Equal(t, []string{"p:cancelled", "q:cancelled", "r:cancelled"}, r.turns())
	for i, ended := range all[agent.TurnEnded](r) {
		assert.Equal(t, i < 2, ended.OverAllowance, ended.PromptID)
	}
}

func TestTheAnswerThatUsesTheAllowanceUpIsKept(t *testing.T) {
	r := allowed(t, 1)
	r.read(append(callEnds(stopEndTurn), atGate("a", turnEnds))...)
	r.reading(1)
	r.read(resultAfter(1, `"terminal_reason":"stop_hook_prevented"`))
	assert.Equal(t, []string{"a:false"}, r.gates())
	assert.Equal(t, []string{"p:end_turn"}, r.turns())
	assert.Empty(t, all[agent.Notice](r))
}

func TestAGateWaitsForTheExactReadingOnlyNearTheBound(t *testing.T) {
	for printed, want := range map[string][]string{"$4.99": {"a:true"}, "$0.0736": {"a:true"}, "$5.00": nil, "$1,000.00": nil, "unknown": nil} {
		r := allowed(t, 5)
		r.read(atGate("a", afterTools))
		r.answer("get_session_cost", `{"text":"Estimated cost:        `+printed+`\nTotal duration (API):  0s"}`)
		assert.Equal(t, want, r.gates(), printed)
		r.reading(4)
		assert.Equal(t, []string{"a:true"}, r.gates(), printed)
	}
}

func TestAGateBeyondThePauseWaitsForTheNextAllowance(t *testing.T) {
	r := allowed(t, 9)
	r.send(agent.Allow{USD: 9, PauseUSD: 1})
	r.read(atGate("a", afterTools))
	r.answer("get_session_cost", `{"text":"Estimated cost: $2.00\n"}`)
	r.reading(2)
	assert.Empty(t, r.gates())
	r.send(agent.Allow{USD: 9, PauseUSD: 3})
	r.reading(2)
	assert.Equal(t, []string{"a:true"}, r.gates())
	assert.Empty(t, r.asked("interrupt"))
}

func TestATurnOfClaudeCodesOwnWaitsForMoreAllowance(t *testing.T) {
	r := allowed(t, 1)
	r.read(resultAfter(1), atGate("a", "UserPromptSubmit"))
	r.send(agent.Allow{USD: 0.5})
	assert.Empty(t, r.gates())
	assert.Empty(t, r.asked("interrupt"))
	r.send(agent.Allow{Unbounded: true})
	assert.Equal(t, []string{"a:true"}, r.gates())

	r.prompt("q", "free")
	assert.JSONEq(t, `{}`, at([]byte(r.stdin[len(r.stdin)-2]), "request", "hooks"), "and the gates are gone")
}

func TestWorkflowsAreStoppedOnceWhenTheAllowanceIsLowered(t *testing.T) {
	r := allowed(t, 9)
	r.read(toolUse("Workflow", `{}`), `{"type":"system","subtype":"task_started","task_id":"w","tool_use_id":"t"}`, resultAfter(2))
	r.reading(3)
	assert.Empty(t, r.asked("stop_task"))
	r.send(agent.Allow{USD: 3})
	r.read(atGate("a", "SubagentStart"))
	assert.Len(t, r.asked("stop_task"), 1)
	assert.Empty(t, r.asked("interrupt"))
	assert.Equal(t, []float64{2, 1}, r.costs())
}

func TestWithoutGatesATurnIsInterruptedOnceTheSpendIsKnown(t *testing.T) {
	r := inTurn(t)
	r.send(agent.Allow{USD: 1})
	r.answer("initialize", `{}`)
	r.read(callEnds("tool_use")...)
	r.reading(1)
	assert.Len(t, r.asked("interrupt"), 1)
	r.read(interrupted)
	assert.True(t, one[agent.TurnEnded](r).OverAllowance)
}
