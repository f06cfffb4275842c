package acp

import (
	"cmp"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

type turn struct {
	promptID string
	blocks   []any
	// begun is set once the agent may have acted on the prompt, which is then never sent again.
	begun     bool
	cancelled bool
	// priced is set once the agent has said what it costs.
	priced    bool
	breakdown breakdown
	// steers have been sent and not answered.
	steers map[string]bool
	// ending waits for those answers, so that a steer is never read outside its turn.
	ending *agent.TurnEnded
}

func (t *translator) prompt(c agent.Prompt, out *agent.Output) {
	blocks, err := t.peer.content(c.Blocks, c.FromAgent)
	if err != nil {
		out.Emit(agent.TurnEnded{PromptID: c.PromptID, Err: err})
		return
	}
	t.reportConversation(out)
	t.turn = &turn{promptID: c.PromptID, blocks: blocks, steers: map[string]bool{}}
	t.sendPrompt(out)
}

func (t *translator) sendPrompt(out *agent.Output) {
	t.request(methodPrompt, jsonx.Object{"sessionId": t.sessionID, "prompt": t.turn.blocks}, t.onPrompted, out)
}

func (t *translator) onPrompted(result jsonx.Raw, err *messages.Error, out *agent.Output) {
	if t.mayReopen(err) && !t.turn.begun {
		t.turn.begun = true
		t.reopen(t.onReopened, out)
		return
	}
	ended := agent.TurnEnded{Err: err}
	if err == nil {
		r := jsonx.Lenient[fields](result)
		ended.StopReason, ended.Usage = cmp.Or(jsonx.Lenient[string](r["stopReason"]), "end_turn"), tidy(r["usage"])
		t.countTokens(r["usage"], out)
	}
	if ended.StopReason == "end_turn" && t.turn.breakdown.happened {
		ended.StopReason, ended.Err = "", t.turn.breakdown.failure()
	}
	t.endTurn(ended, out)
}

func (t *translator) onReopened(_ jsonx.Raw, err *messages.Error, out *agent.Output) {
	switch {
	case err != nil:
		t.endTurn(agent.TurnEnded{Err: rpcerr.Retryable(rpcerr.Internal(reasonNoSession,
			"the agent lost its session and could not load it, so the next prompt restarts it: %s", err.Message))}, out)
	case t.turn.cancelled:
		t.endTurn(agent.TurnEnded{StopReason: "cancelled"}, out)
	default:
		t.sendPrompt(out)
	}
}

func (t *translator) endTurn(ended agent.TurnEnded, out *agent.Output) {
	ended.PromptID, ended.OutOfService = t.turn.promptID, outOfService(ended.Err)
	explainRefusal(&ended)
	if len(t.turn.steers) > 0 {
		t.turn.ending = &ended
		return
	}
	t.turn = nil
	clear(t.tools)
	out.Emit(ended)
}

func (t *translator) cancel(out *agent.Output) {
	if t.turn != nil {
		t.turn.cancelled = true
		out.Write(jsonx.Object{"jsonrpc": "2.0", "method": "session/cancel", "params": jsonx.Object{"sessionId": t.sessionID}})
	}
}

func (t *translator) steer(c agent.Steer, out *agent.Output) {
	running := t.turn
	blocks, err := t.peer.content(c.Blocks, c.FromAgent)
	if err != nil || !t.peer.steers || running == nil || running.ending != nil || t.opening.phase != open {
		out.Emit(agent.SteerFate{PromptID: c.PromptID, Fate: agent.Refused})
		return
	}
	running.steers[c.PromptID] = true
	t.request("_session/steering", jsonx.Object{
		"sessionId": t.sessionID, "prompt": blocks,
		// Or an idle agent would start a turn that no prompt answers.
		"_meta": jsonx.Object{"steering": jsonx.Object{"idleBehavior": "promptRequired"}},
	}, func(result jsonx.Raw, _ *messages.Error, out *agent.Output) {
		fate := agent.Refused
		switch jsonx.Lenient[string](jsonx.Lenient[fields](result)["outcome"]) {
		case "injected", "startedNewTurn": // either way the model has it, and must not get it twice
			fate = agent.Read
		}
		out.Emit(agent.SteerFate{PromptID: c.PromptID, Fate: fate})
		delete(running.steers, c.PromptID)
		if running == t.turn && running.ending != nil {
			t.endTurn(*running.ending, out)
		}
	}, out)
}
