package claude

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// ceiling is the [agent.Allow] in force. While it is bounded, Claude Code asks at a gate before each model call.
// A gate is a hook of ours: it holds however fast the model is, and however late the question is read.
type ceiling struct {
	bounded       bool
	usd, pauseUSD float64
	// gated is set while Claude Code has the hooks. Without them a call is interrupted once it has begun.
	gated bool
	// waiting are the gates that have had no answer.
	waiting []gate
	// cut is set if the turn has been interrupted for its sake.
	cut bool
}

type gate struct{ request, event string }

// turnEnds is the gate after a turn's last call, from where a hook of the person's could send the model back to work.
const turnEnds = "Stop"

// gateEvents are the hooks that run ahead of a model call: of the conversation, a subagent or an agent of a workflow.
var gateEvents = []string{"UserPromptSubmit", "PostToolBatch", "SubagentStart", turnEnds}

const (
	// gatePatience, in seconds, is about the longest that Claude Code's timers take.
	gatePatience = 2_000_000
	// summingError is how short a sum of costs may be.
	summingError = 1e-9
)

// reaches reports whether that much more would use the allowance up.
func (t *translator) reaches(usd float64) bool {
	return t.allowance.bounded && t.meter.usd+usd+summingError >= t.allowance.usd
}

// passes reports whether a gate may open after that much more.
func (t *translator) passes(usd float64) bool {
	pause := t.allowance.pauseUSD
	return !t.reaches(usd) && (pause == 0 || t.meter.usd+usd < pause)
}

func (t *translator) allow(c agent.Allow, out *agent.Output) {
	a := &t.allowance
	a.bounded, a.usd, a.pauseUSD = !c.Unbounded, c.USD, c.PauseUSD
	if t.turn.calling { // unlike a tool, a call costs more the longer it runs
		t.cutTurn(out)
	}
	if a.bounded && !a.gated && !t.release.old { // an old one takes hooks only at its start
		t.setGates(gateEvents, out)
	}
	if !a.bounded || t.reaches(0) {
		t.enforce(out)
	} else if len(a.waiting) > 0 {
		t.readMeter(out)
	}
}

func (t *translator) setGates(events []string, out *agent.Output) {
	hooks := jsonx.Object{}
	for _, event := range events {
		hooks[event] = []jsonx.Object{{"hookCallbackIds": []string{event}, "timeout": gatePatience}}
	}
	body := t.greeting()
	body["hooks"] = hooks
	t.allowance.gated = len(events) > 0
	t.request(body, func(r reply, _ *agent.Output) {
		t.allowance.gated = t.allowance.gated && lenient[bool](lenient[input](r.Response)["hooks_applied"])
	}, out)
}

// admit reports whether a prompt may be sent, and ends its turn if not.
func (t *translator) admit(c agent.Prompt, out *agent.Output) bool {
	a := &t.allowance
	if t.reaches(0) {
		out.Emit(agent.Spent{})
		out.Emit(agent.TurnEnded{PromptID: c.PromptID, StopReason: stopCancelled, OverAllowance: true, Mark: t.mark})
		return false
	}
	if !t.busy() {
		a.cut = false
		if a.gated && !a.bounded { // not sooner: a change of hooks blocks a prompt that is at its gate
			t.setGates(nil, out)
		}
	}
	return true
}

type hookCallback struct {
	Event string `json:"callback_id"`
}

func (t *translator) onGate(id string, hook *hookCallback, out *agent.Output) {
	if !slices.Contains(gateEvents, hook.Event) {
		decline(id, "hook_callback", out)
		return
	}
	t.allowance.waiting = append(t.allowance.waiting, gate{id, hook.Event})
	if !t.allowance.bounded || t.reaches(0) {
		t.enforce(out)
		return
	}
	t.readMeter(out)
	t.glance(func(unreported float64, out *agent.Output) { // which does far from the bound
		if t.passes(unreported) && t.forgetGate(id) {
			answerGate(id, true, out)
		}
	}, out)
}

func (t *translator) forgetGate(id string) (waited bool) {
	a := &t.allowance
	before := len(a.waiting)
	a.waiting = slices.DeleteFunc(a.waiting, func(g gate) bool { return g.request == id })
	return len(a.waiting) < before
}

func answerGate(id string, open bool, out *agent.Output) {
	respond(id, jsonx.Object{"subtype": "success", "response": jsonx.Object{"continue": open}}, out)
}

// enforce opens the gates, unless it is time to pause, or, if the allowance has gone, stops all that would call the model again.
// A turn that Claude Code would begin by itself stays at its gate, so that its news is not lost.
func (t *translator) enforce(out *agent.Output) {
	a, over := &t.allowance, t.reaches(0)
	var held []gate
	for _, g := range a.waiting {
		if !t.passes(0) && (!over || g.event != turnEnds) {
			held = append(held, g)
		} else {
			answerGate(g.request, !over, out)
		}
	}
	a.waiting = held
	if !over {
		return
	}
	if len(held) > 0 || len(t.subagents) > 0 || t.turn.goesOn && !a.gated {
		t.cutTurn(out)
	}
	t.stopBackground(out)
}

// stopBackground stops the workflows and subagents that outlive a turn, if the allowance has gone.
func (t *translator) stopBackground(out *agent.Output) {
	for _, s := range t.subagents {
		if s.background && s.task != "" && !s.unpaid && t.reaches(0) {
			s.unpaid = true
			t.request(stopTask(s.task), unheeded, out)
		}
	}
}

// cutTurn interrupts the open turn, if the allowance has gone.
func (t *translator) cutTurn(out *agent.Output) {
	open := t.busy()
	if p := t.prompt; p != nil {
		open = !p.cancelled
	}
	if open && !t.turn.cancelled && t.reaches(0) {
		t.allowance.cut = true
		t.cancel(out)
	}
}
