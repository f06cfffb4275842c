package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	stopEndTurn   = "end_turn"
	stopCancelled = "cancelled"
)

// prompt is a message whose ending the chat waits for.
type prompt struct {
	id, uuid string
	// slash is set if it may be a slash command.
	slash bool
	// started is set once Claude Code has read it, and finished once it will say no more about it.
	started, finished bool
	cancelled         bool
}

// turn is Claude Code's own idea of a turn, from an init to a result. It need not be a prompt's.
type turn struct {
	running bool
	// announced is set if the chat was told that no prompt asked for it.
	announced bool
	cancelled bool
	// opener is the uuid of the steer whose reading announced it, if one did.
	opener string
	// hurried is set if Claude Code may cut it short to read a steer at once.
	hurried bool
	// unpaid is set if the model was refused for want of credit, which the result has no code for.
	unpaid bool
	// worked is set once the model has been called, and refused from a reply that it refused until the person is told.
	worked, refused bool
	// compacted is set from a compaction until the next model call. Claude Code then repeats the commands' replies that it kept.
	compacted bool
	// compactRejected is set if a /compact has met a usage limit, which its result passes off as a success.
	compactRejected bool
	// calling is set during a model call, and goesOn if the latest that has ended is not the last.
	calling, goesOn bool
	halt            halt
	// command is the slash command that ran, with its arguments.
	command, arguments string
	// activity and notice are the latest that the chat was told.
	activity string
	notice   agent.Notice
}

// busy reports whether Claude Code is in a turn, or about to begin one for a steer.
func (t *translator) busy() bool { return t.turn.running || t.turn.announced || len(t.steers) > 0 }

func (t *translator) openTurn() {
	t.turn.announced = true
	t.stream.text, t.stream.thought, t.stream.spoken = prose{}, prose{}, nil
}

// announceTurn is called at each sign of work, not at init: after a resume there can be a turn with nothing in it.
func (t *translator) announceTurn(out *agent.Output) {
	if t.turn.running && !t.turn.announced && t.prompt == nil {
		t.openTurn()
		out.Emit(agent.TurnOpened{})
	}
}

// modelWorks takes a sign of a model call for the chat's own conversation.
func (t *translator) modelWorks(out *agent.Output) {
	t.announceTurn(out)
	t.turn.worked, t.turn.compacted = true, false
}

func (t *translator) cancel(out *agent.Output) {
	if t.prompt == nil && !t.busy() {
		return
	}
	if t.prompt != nil {
		t.prompt.cancelled = true
	}
	t.turn.cancelled = t.turn.running || t.turn.announced
	if !t.release.offers(dropsQueued) {
		t.dropQueued(out)
	}
	tasks := t.reported.tasks
	t.request(jsonx.Object{"subtype": "interrupt", "cancel_queued": true}, func(r reply, out *agent.Output) {
		t.onInterrupted(r, out)
		if t.release.old && t.reported.tasks < tasks {
			t.warn("The cancel also ended work that ran in the background, which Claude Code "+t.release.version+" cannot keep apart", out)
		}
	}, out)
}

// dropQueued takes back, one by one, the messages that an interrupt would leave to run as the next turn.
func (t *translator) dropQueued(out *agent.Output) {
	for _, s := range t.steers {
		t.request(takeBack(s.uuid), unheeded, out)
	}
	if p := t.prompt; p != nil && !p.started && t.release.old {
		t.request(takeBack(p.uuid), unheeded, out)
	}
}

type lifecycleFrame struct {
	UUID  string `json:"command_uuid"`
	State string `json:"state"`
}

// ending reports whether Claude Code will say no more about the message, and how its turn ends if no result comes.
func (f *lifecycleFrame) ending() (ended agent.TurnEnded, over bool) {
	switch f.State {
	case "completed":
		ended.StopReason = stopEndTurn
	case "cancelled":
		ended.StopReason = stopCancelled
	case "discarded", "refused":
		ended.Err = &messages.Error{Code: messages.CodeInternal, Message: "Claude Code " + f.State + " the prompt"}
	default:
		return ended, false
	}
	return ended, true
}

func (t *translator) onLifecycle(f *lifecycleFrame, out *agent.Output) {
	t.lifecycle = true
	p := t.prompt
	if p == nil || p.uuid != f.UUID {
		t.onSteerLifecycle(f, out)
		return
	}
	switch ended, over := f.ending(); {
	case !over:
		p.started = p.started || f.State == "started"
	case p.started && t.turn.running:
		p.finished = true // the turn's result is still to come, and says more
	default:
		ended.PromptID, ended.Mark, ended.OverAllowance = p.id, t.mark, t.allowance.cut && ended.StopReason == stopCancelled
		t.prompt = nil
		out.Emit(agent.Spent{})
		out.Emit(ended)
	}
}

type result struct {
	Subtype        string    `json:"subtype"`
	IsError        bool      `json:"is_error"`
	Text           jsonx.Raw `json:"result"`
	Errors         jsonx.Raw `json:"errors"`
	StopReason     string    `json:"stop_reason"`
	TerminalReason string    `json:"terminal_reason"`
	StartupFailure string    `json:"startup_failure_reason"`
	APIError       jsonx.Raw `json:"api_error"`
	APIStatus      jsonx.Raw `json:"api_error_status"`
	ModelCalls     int       `json:"num_turns"`
	UUID           string    `json:"user_message_uuid"`
	UUIDs          []string  `json:"user_message_uuids"`
	Origin         struct {
		Kind string `json:"kind"`
	} `json:"origin"`
	Usage      jsonx.Raw `json:"usage"`
	ModelUsage jsonx.Raw `json:"modelUsage"`
	Increase   jsonx.Raw `json:"model_usage_since_last_result"`
	Cost       jsonx.Raw `json:"total_cost_usd"`
}

func (t *translator) onResult(r *result, out *agent.Output) {
	if t.startup.phase != serving && r.IsError && !t.turn.running {
		t.onStartupFailure(r, out)
		return
	}
	if t.turn.compactRejected {
		r.IsError, r.APIError = true, jsonx.Must(limitReached)
	}
	for _, id := range r.UUIDs {
		t.steerRead(id, out)
	}
	t.dropGone(out)
	t.endForeground("", out)
	settles := t.prompt != nil && t.settlesPrompt(r)
	t.countResult(r, settles || t.turn.announced, out)
	if settles || t.turn.announced {
		if !r.IsError && t.turn.halt.failure(r) == nil && t.stream.text.last == "" { // some slash commands answer only here
			t.whole(record.KindMessageChunk, lenient[string](r.Text), "", out)
		}
		t.explainEnd(r, out)
		t.reportUsage(r, out)
	} else {
		t.warn(t.turn.halt.blocked, out)
	}
	t.followCommand(t.turn.command, t.turn.arguments, out)
	if t.turn.announced {
		out.Emit(t.ending("", r, t.turn.cancelled))
	}
	if settles {
		out.Emit(t.ending(t.prompt.id, r, t.prompt.cancelled))
		t.prompt = nil
	}
	t.turn, t.allowance.cut = turn{}, false
	t.stream.beginMessage("")
	t.stream.spoken = nil
	if t.reported.tasks == 0 {
		clear(t.calls)
	}
	t.stopBackground(out)
}

// settlesPrompt never goes by order alone: Claude Code ends turns of its own while a prompt waits.
func (t *translator) settlesPrompt(r *result) bool {
	p := t.prompt
	switch {
	case p.finished || r.UUID == p.uuid || slices.Contains(r.UUIDs, p.uuid):
		return true
	case r.UUID != "" || len(r.UUIDs) > 0:
		return false
	case r.Origin.Kind != "" && r.Origin.Kind != "human":
		return p.started && r.ModelCalls > 0
	}
	return p.started || !t.lifecycle && !t.turn.announced
}

func (t *translator) ending(promptID string, r *result, cancelled bool) agent.TurnEnded {
	ended := agent.TurnEnded{PromptID: promptID, Usage: turnUsage(r), Mark: t.mark}
	switch aborted, halted := r.aborted(), t.turn.halt.failure(r); {
	case aborted && t.turn.hurried && !cancelled:
		ended.StopReason = stopEndTurn
	case aborted || cancelled:
		ended.StopReason, ended.OverAllowance = stopCancelled, t.allowance.cut
	case r.Subtype == "error_max_turns":
		ended.StopReason = "max_turn_requests"
	case r.IsError:
		ended.Err, ended.OutOfService = r.failure(), r.outOfService() || t.turn.unpaid
		ended.Limit = t.limits.behind(r)
	case halted != nil:
		ended.Err = halted
	case r.StopReason == "max_tokens" || r.StopReason == reasonRefusal:
		ended.StopReason = r.StopReason
	default:
		ended.StopReason = stopEndTurn
	}
	return ended
}

func (r *result) aborted() bool { return strings.HasPrefix(r.TerminalReason, "aborted_") }

func (r *result) failure() *messages.Error {
	err := &messages.Error{Code: messages.CodeInternal, Message: r.errorText()}
	if lenient[string](r.APIError) == "no_credential" {
		// Its own advice, /login, does not work over this protocol.
		err.Message += " (in `claude` on a terminal, or set ANTHROPIC_API_KEY for the daemon)"
	}
	if status := lenient[int](r.APIStatus); status != 0 {
		err.Data = jsonx.Object{"apiStatus": status}
	} else if r.StopReason == reasonRefusal {
		err.Data = jsonx.Object{"reason": reasonRefusal}
	}
	return err
}

func (r *result) outOfService() bool {
	cause, status := lenient[string](r.APIError), lenient[int](r.APIStatus)
	return cause == limitReached || cause == "no_credential" || agent.OutOfService(status)
}

func (r *result) errorText() string {
	causes := slices.DeleteFunc(lenient[[]string](r.Errors), func(cause string) bool {
		return strings.HasPrefix(cause, "[ede_diagnostic]")
	})
	return cmp.Or(lenient[string](r.Text), strings.Join(causes, "; "),
		"Claude Code failed: "+cmp.Or(r.StartupFailure, r.TerminalReason, r.Subtype, "no cause given"))
}
