package cli

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/shell"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/turns"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// cancelLimit is a little more than the daemon gives an agent to obey a cancel, by default.
const cancelLimit = 15 * time.Second

var errPermissionNeeded = errors.New("a permission is needed")

// turnFlags shape one prompt and the wait for its reply.
type turnFlags struct {
	files        []string
	promptID     string
	timeout      seconds
	onPermission choices
	quiet, steer bool
	// replyOnly leaves out even what a person at a terminal is told beside the reply.
	replyOnly bool
	// awaited is set if the command waits for the reply.
	awaited bool
}

func (f *turnFlags) registerFiles(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.files, "attach", nil, "add an image or a `file` to the prompt (repeatable)")
}

func (f *turnFlags) register(cmd *cobra.Command) {
	f.registerFiles(cmd)
	cmd.Flags().Var(&f.timeout, "timeout", "cancel the turn after this long")
	f.onPermission.register(cmd, "on-permission", "instead of waiting for a permission", "deny", "fail")
}

// turn is one prompt of this command, from sending it to its ending.
type turn struct {
	follower
	flags    *turnFlags
	chat     messages.Summary
	promptID string
	ending   outcome[messages.PromptResult]
	accepted *messages.PromptAccepted

	// streaming prints the reply as it comes. Otherwise it is printed whole, and only on success.
	streaming      bool
	started, ended bool
	abandoned      bool
	reply          turns.Reply
	// needed is the request that --on-permission fail stopped at.
	needed string
}

// send sends a prompt. The id is ours, so that it can be named if the daemon goes away.
func (a *app) send(ctx context.Context, chat messages.Summary, blocks []messages.Block, flags *turnFlags) (*turn, error) {
	blocks, err := forChat(ctx, chat.SessionID, blocks...)
	if err != nil {
		return nil, err
	}
	t := &turn{flags: flags, chat: chat, promptID: cmp.Or(flags.promptID, uuid.Must(uuid.NewV7()).String())}
	t.follower = follower{app: a, view: a.newView(a.Err), asker: a.newAsker(chat), handle: t.event}
	if flags.quiet || a.json {
		t.view.to = nil
	}
	t.view.activity = "working"
	t.streaming = !a.json && (!flags.quiet || a.Out.IsTerminal())
	t.reply.Discard = t.streaming

	if err := cmp.Or(a.connect(ctx), ctx.Err()); err != nil {
		return t, t.failure(err)
	}
	follow.Ask(a.link.Client, messages.Prompt{
		SessionID: chat.SessionID, Blocks: blocks,
		Options: messages.PromptOptions{PromptID: t.promptID, Resend: flags.promptID != "", Steer: flags.steer, Awaited: flags.awaited},
	}, t.ending.set)
	return t, nil
}

func (t *turn) over() bool { return t.ending.done }

// converse sends a prompt and prints its reply.
func (a *app) converse(ctx context.Context, chat messages.Summary, blocks []messages.Block, flags *turnFlags) error {
	a.lookAt(chat.SessionID)
	flags.awaited = a.getenv("ACPMUX_SESSION_ID") != ""
	t, err := a.send(ctx, chat, blocks, flags)
	if err != nil {
		return err
	}
	err = t.finish(ctx)
	if outcome := t.outcome(); outcome.TurnSeq > 0 && !outcome.Steer && !flags.replyOnly {
		a.hint("%s", costLine(outcome.Spend))
	}
	return t.failure(err)
}

// outcome is that of a prompt which has ended, even in a failure.
func (t *turn) outcome() messages.PromptOutcome {
	if t.ending.done && t.ending.err == nil {
		return t.ending.result.Outcome
	}
	if failure, ok := errors.AsType[*messages.Error](t.ending.err); ok {
		return jsonx.Lenient[messages.PromptOutcome](jsonx.Must(failure.Data["_meta"]))
	}
	return messages.PromptOutcome{}
}

func costLine(s *messages.Spend) string {
	if s == nil {
		return "cost unknown: the agent reported none"
	}
	line := "estimated cost " + draw.Cost(s.CostUSD, s.Partial)
	if s.CostUSD == nil {
		line = "cost unknown"
	}
	if s.InputTokens != nil && s.OutputTokens != nil {
		line += ", tokens " + draw.Compact(*s.InputTokens) + " in, " + draw.Compact(*s.OutputTokens) + " out"
	}
	if s.CachedReadTokens != nil && *s.CachedReadTokens > 0 {
		line += ", " + draw.Compact(*s.CachedReadTokens) + " from the cache"
	}
	return line
}

// submit sends a prompt and returns once it is on disk.
func (a *app) submit(ctx context.Context, chat messages.Summary, blocks []messages.Block, flags *turnFlags) (*messages.PromptAccepted, error) {
	t, err := a.send(ctx, chat, blocks, flags)
	if err != nil {
		return nil, err
	}
	err = a.await(ctx, "", func() bool {
		for _, event := range a.link.backlog {
			if accepted, ok := event.(*messages.PromptAccepted); ok && accepted.PromptID == t.promptID {
				t.accepted = accepted
			}
		}
		a.link.backlog = nil
		return t.accepted != nil || t.over()
	})
	if t.accepted == nil {
		return nil, t.failure(cmp.Or(err, t.ending.err, errors.New("the daemon did not acknowledge the prompt")))
	}
	return t.accepted, nil
}

// failure adds what is needed to send the prompt again.
func (t *turn) failure(err error) error {
	if err == nil {
		return nil
	}
	e := explain(err)
	e.SessionID, e.PromptID = &t.chat.SessionID, t.promptID
	e.Message += limitHint(e.Limit, t.chat.Name)
	if spent := t.outcome().Spend; spent != nil {
		e.CostUSD = spent.CostUSD
	}
	if e.Detail == "daemon_closed" || follow.Outage(err) == messages.OutageCutOff {
		e.Message += "; to repeat the prompt without running it twice, use send " + t.chat.Name + " --prompt-id " + shell.Word(t.promptID)
	}
	return e
}

func (t *turn) finish(ctx context.Context) error {
	stopped := t.until(ctx, t.over)
	if stopped != nil {
		if ctx.Err() != nil {
			stopped = context.Cause(ctx)
		}
		if !isAny(stopped, errInterrupt, context.DeadlineExceeded, errPermissionNeeded) {
			return stopped // the turn goes on without us
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), cancelLimit)
		defer cancel()
		if err := t.abandon(ctx, stopped); err != nil {
			return err
		}
	}
	if t.ending.err != nil {
		t.markRead(ctx)
		return t.ending.err
	}
	result := *t.ending.result
	if result.StopReason == "cancelled" || result.StopReason == "withdrawn" || errors.Is(stopped, errPermissionNeeded) {
		t.markRead(ctx)
		return t.cancelled(stopped, result.Outcome)
	}
	if !t.started && result.Outcome.TurnSeq > 0 { // a repeat of a prompt that began before we came
		t.ended = false
		if err := t.log(ctx, t.chat.SessionID).Turn(result.Outcome.TurnSeq, func(_ *messages.Record, m transcript.Meaning) { t.own(m) }); err != nil {
			return err
		}
	}
	if err := t.print(result); err != nil {
		return err
	}
	t.markRead(ctx)
	if result.StopReason == stopRefusal {
		return fail(exitRuntime, stopRefusal, declined)
	}
	return nil
}

// markRead is for when the command tells how its own turn ended. That of a steer has not.
func (t *turn) markRead(ctx context.Context) {
	if outcome := t.outcome(); outcome.TurnSeq > 0 && !outcome.Steer {
		t.app.markRead(ctx, &t.chat, outcome.TurnID)
	}
}

// An ACP agent calls a turn that its model refused complete, but no command calls it a success.
const stopRefusal, declined = "refusal", "the model declined to go on"

// abandon ends our prompt and nobody else's, and waits until it has ended.
func (t *turn) abandon(ctx context.Context, why error) error {
	t.abandoned, t.view.cancelling, t.view.activity = true, true, "cancelling"
	t.asker.keyboard, t.asker.waiting = nil, nil
	withdraw := messages.EditQueue{SessionID: t.chat.SessionID, Op: messages.OpWithdraw, PromptID: t.promptID}
	if _, err := call[messages.QueueEdited](ctx, t.app, withdraw); err != nil {
		return err
	}
	if _, err := call[messages.QueueRemoved](ctx, t.app, messages.RemoveQueued{SessionID: t.chat.SessionID, PromptID: t.promptID}); err != nil {
		return err
	}
	chat, err := call[messages.Detail](ctx, t.app, messages.GetInfo{SessionID: t.chat.SessionID})
	if err != nil {
		return err
	}
	if isUnread(chat, t.promptID) {
		return fail(explain(why).Exit, "steer_kept", "the agent has not given the steer back, and may still read it")
	}
	if chat.Turn != nil && chat.Turn.PromptID == t.promptID {
		if _, err := call[messages.Empty](ctx, t.app, messages.Cancel{SessionID: t.chat.SessionID}); err != nil {
			return err
		}
	}
	return t.until(ctx, t.over)
}

func (t *turn) cancelled(why error, outcome messages.PromptOutcome) error {
	what, detail := "the turn was cancelled", "cancelled"
	if outcome.Steer {
		what, detail = "the steer was withdrawn before the agent read it", "withdrawn"
	} else if outcome.Withdrawn {
		what = "the prompt was taken out of the queue and did not run"
	}
	switch {
	case errors.Is(why, errPermissionNeeded):
		return fail(exitDenied, "permission_required", "%s needs a permission, so the turn was cancelled", t.needed)
	case errors.Is(why, context.DeadlineExceeded):
		return fail(exitTimeout, "", "not done after %s, so %s", t.flags.timeout.Duration, what)
	case why != nil:
		return fail(exitInterrupted, "", "%s", what)
	}
	return fail(exitInterrupted, detail, "%s", what)
}

func (t *turn) print(result messages.PromptResult) error {
	if p := t.reply.Permissions; p.Denied > 0 && p.Allowed == 0 {
		return fail(exitDenied, "", "every permission in the turn was denied (%d)", p.Denied)
	}
	if t.json {
		spent := cmp.Or(result.Outcome.Spend, &messages.Spend{})
		return t.printJSON(struct {
			SessionID    string            `json:"sessionId"`
			Name         string            `json:"name"`
			Reply        string            `json:"reply"`
			StopReason   string            `json:"stopReason"`
			Permissions  turns.Permissions `json:"permissions"`
			PromptID     string            `json:"promptId"`
			TurnID       string            `json:"turnId"`
			Duplicate    bool              `json:"duplicate,omitzero"`
			CostUSD      *float64          `json:"costUsd"`
			CostPartial  bool              `json:"costPartial,omitzero"`
			InputTokens  *int64            `json:"inputTokens"`
			OutputTokens *int64            `json:"outputTokens"`
		}{
			t.chat.SessionID, t.chat.Name, t.reply.Text(), result.StopReason, t.reply.Permissions,
			t.promptID, result.Outcome.TurnID, result.Outcome.Duplicate,
			spent.CostUSD, spent.Partial, spent.InputTokens, spent.OutputTokens,
		})
	}
	t.Out.Print(term.Plain.Of(t.reply.Text()))
	t.Out.EndLine()
	switch result.StopReason {
	case "end_turn", stopRefusal:
	case "steered":
		t.note(term.Dim, "steered: the agent has read it; for the reply, run: %s wait %s --print", program, t.chat.Name)
	default:
		t.note(term.Yellow, "the agent stopped early: %s", result.StopReason)
	}
	return nil
}
