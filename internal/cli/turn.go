package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/ask"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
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
	request  *client.Pending
	accepted *messages.PromptAccepted

	// streaming prints the reply as it comes. Otherwise it is printed whole, and only on success.
	streaming      bool
	started, ended bool
	abandoned      bool
	reply          reply
	// needed is the request that --on-permission fail stopped at.
	needed string
}

// send sends a prompt. The id is ours, so that it can be named if the daemon goes away.
func (a *app) send(ctx context.Context, chat messages.Summary, blocks []messages.Block, flags *turnFlags) (*turn, error) {
	if err := reachesHost(chat.SessionID, blocks...); err != nil {
		return nil, err
	}
	t := &turn{flags: flags, chat: chat, promptID: cmp.Or(flags.promptID, uuid.Must(uuid.NewV7()).String())}
	t.follower = follower{app: a, view: a.newView(a.Err), asker: a.newAsker(chat), handle: t.event}
	if flags.quiet || a.json {
		t.view.to = nil
	}
	t.view.activity = "working"
	t.streaming = !a.json && (!flags.quiet || a.Out.IsTerminal())
	t.reply.discard = t.streaming

	var err error
	t.request, err = a.start(ctx, messages.Prompt{
		SessionID: chat.SessionID, Blocks: blocks,
		Options: messages.PromptOptions{PromptID: t.promptID, Resend: flags.promptID != "", Steer: flags.steer},
	})
	return t, t.failure(err)
}

// converse sends a prompt and prints its reply.
func (a *app) converse(ctx context.Context, chat messages.Summary, blocks []messages.Block, flags *turnFlags) error {
	t, err := a.send(ctx, chat, blocks, flags)
	if err != nil {
		return err
	}
	return t.failure(t.finish(ctx))
}

// submit sends a prompt and returns once it is on disk.
func (a *app) submit(ctx context.Context, chat messages.Summary, blocks []messages.Block, flags *turnFlags) (*messages.PromptAccepted, error) {
	t, err := a.send(ctx, chat, blocks, flags)
	if err != nil {
		return nil, err
	}
	for {
		select {
		case event := <-a.link.events:
			if accepted, ok := event.(*messages.PromptAccepted); ok && accepted.PromptID == t.promptID {
				return accepted, nil
			}
		case <-t.request.Done():
			return nil, t.failure(cmp.Or(t.request.Wait(ctx, nil), errors.New("the daemon did not acknowledge the prompt")))
		case <-ctx.Done():
			return nil, t.failure(ctx.Err())
		}
	}
}

// failure adds what is needed to send the prompt again.
func (t *turn) failure(err error) error {
	if err == nil {
		return nil
	}
	e := explain(err)
	e.SessionID, e.PromptID = &t.chat.SessionID, t.promptID
	if e.Detail == "daemon_closed" || e.Detail == "fleet.link_lost" {
		e.Message += "; to repeat the prompt without running it twice, use send " + t.chat.Name + " --prompt-id " + shellWord(t.promptID)
	}
	return e
}

func (t *turn) finish(ctx context.Context) error {
	stopped := t.until(ctx, t.request.Done())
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
	var result messages.PromptResult
	if err := t.request.Wait(ctx, &result); err != nil {
		return err
	}
	if result.StopReason == "cancelled" || result.StopReason == "withdrawn" || errors.Is(stopped, errPermissionNeeded) {
		return t.cancelled(stopped, result.Outcome)
	}
	if !t.started && result.Outcome.TurnSeq > 0 { // a repeat of a prompt that began before we came
		t.ended = false
		if err := t.readTurn(ctx, t.chat.SessionID, result.Outcome.TurnSeq, t.own); err != nil {
			return err
		}
	}
	return t.print(result)
}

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
	return t.until(ctx, t.request.Done())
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
	if p := t.reply.permissions; p.Denied > 0 && p.Allowed == 0 {
		return fail(exitDenied, "", "every permission in the turn was denied (%d)", p.Denied)
	}
	if t.json {
		return t.printJSON(struct {
			SessionID   string          `json:"sessionId"`
			Name        string          `json:"name"`
			Reply       string          `json:"reply"`
			StopReason  string          `json:"stopReason"`
			Permissions permissionCount `json:"permissions"`
			PromptID    string          `json:"promptId"`
			TurnID      string          `json:"turnId"`
			Duplicate   bool            `json:"duplicate,omitzero"`
		}{
			t.chat.SessionID, t.chat.Name, t.reply.text.String(), result.StopReason, t.reply.permissions,
			t.promptID, result.Outcome.TurnID, result.Outcome.Duplicate,
		})
	}
	t.Out.Print(term.Plain.Of(t.reply.text.String()))
	t.Out.EndLine()
	switch result.StopReason {
	case "end_turn":
	case "steered":
		t.note(term.Dim, "steered: the agent has read it; for the reply, run: %s wait %s --print", program, t.chat.Name)
	default:
		t.note(term.Yellow, "the agent stopped early: %s", result.StopReason)
	}
	return nil
}

func (t *turn) event(ctx context.Context, event messages.Event) error {
	switch event := event.(type) {
	case *messages.PromptAccepted:
		if event.PromptID == t.promptID && !t.abandoned {
			return t.onAccepted(ctx, event)
		}
	case *messages.Lagged:
		t.warnLagged(event)
	case *messages.Record:
		if event.SessionID == t.chat.SessionID {
			return t.onRecord(ctx, event)
		}
	}
	return nil
}

func (t *turn) onAccepted(ctx context.Context, accepted *messages.PromptAccepted) error {
	t.accepted = accepted
	if accepted.Duplicate && !t.json {
		t.note(term.Dim, "this prompt id was sent before, and is not run again")
	}
	switch {
	case accepted.Held:
		t.onHeld()
	case accepted.Steer:
		t.onSteer()
	case accepted.Queued:
		t.view.activity = "queued"
		t.note(term.Dim, "queued at position %d, behind the running turn", accepted.Position)
	case !accepted.Duplicate:
		return nil
	}
	// What we wait behind may have asked before we came.
	chat, err := call[messages.Detail](ctx, t.app, messages.GetInfo{SessionID: t.chat.SessionID})
	if err != nil {
		return err
	}
	for _, pending := range chat.Pending {
		if err := t.onPermission(ctx, pending); err != nil {
			return err
		}
	}
	return nil
}

func (t *turn) onSteer() {
	t.view.activity = "unread"
	t.note(term.Dim, "sent into the running turn; the agent reads it when its step ends")
}

func (t *turn) onHeld() {
	if t.view.activity == "held" {
		return
	}
	t.view.activity = "held"
	t.note(term.Yellow, "held, because a turn before it did not finish; release it with: %s queue %s resume", program, t.chat.Name)
}

func (t *turn) onRecord(ctx context.Context, rec *messages.Record) error {
	if rec.Kind == record.KindTurnStarted && jsonx.Lenient[record.TurnStarted](rec.Msg).PromptID == t.promptID {
		t.started = true
	}
	if t.started && !t.ended {
		t.own(rec)
	} else if rec.Kind == record.KindContextLost {
		t.view.warn(rec)
	}
	switch rec.Kind {
	case record.KindPermissionRequest:
		return t.onPermission(ctx, jsonx.Lenient[messages.PendingPermission](rec.Msg))
	case record.KindPermissionDecision:
		t.asker.decided(jsonx.Lenient[record.PermissionDecision](rec.Msg))
	case record.KindUserMessage, record.KindQueued:
		if message := jsonx.Lenient[record.Message](rec.Msg); message.PromptID == t.promptID && t.accepted != nil {
			t.onMoved(rec.Kind, message)
		}
	case record.KindQueuePaused:
		if slices.Contains(jsonx.Lenient[record.QueuePaused](rec.Msg).Held, t.promptID) {
			t.onHeld()
		}
	}
	return nil
}

// onMoved follows our prompt from the queue into a turn as a steer, and back.
func (t *turn) onMoved(kind string, message record.Message) {
	was := t.accepted.Steer
	t.accepted.Steer, t.accepted.TurnID = message.Steer, message.TurnID
	switch {
	case t.abandoned || was == message.Steer:
	case message.Steer:
		t.onSteer()
	case message.Held:
		t.onHeld()
	case kind == record.KindQueued:
		t.view.activity = "queued"
		t.note(term.Dim, "the agent refused the steer, so it is queued")
	}
}

// own takes a record of our turn.
func (t *turn) own(rec *messages.Record) {
	t.view.work(rec)
	t.view.warn(rec)
	t.ended = rec.Kind == record.KindTurnResult
	text := t.reply.add(rec)
	if !t.streaming {
		return
	}
	if t.Out.IsTerminal() && rec.Kind == record.KindToolCall {
		t.Out.EndLine()
		t.reply.midLine = false
	}
	t.view.say(text)
}

func (t *turn) onPermission(ctx context.Context, pending messages.PendingPermission) error {
	ours := t.started && !t.ended || t.accepted != nil && !t.accepted.Steer && pending.TurnID == t.accepted.TurnID
	switch choice := t.flags.onPermission.String(); {
	case t.abandoned:
	case ours && choice == "fail":
		t.needed = ask.Subject(pending.Request)
		return errPermissionNeeded
	case ours && choice == "deny":
		t.view.line(term.Yellow, "denied: %s", ask.Subject(pending.Request))
		_, err := t.respond(ctx, messages.RespondPermission{
			SessionID: t.chat.SessionID, PermissionID: pending.PermissionID, OptionID: ask.Denial(pending.Request),
		})
		return err
	default:
		t.asker.add(pending)
	}
	return nil
}
