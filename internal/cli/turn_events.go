package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/ask"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (t *turn) event(ctx context.Context, event messages.Event) error {
	switch event := event.(type) {
	case *messages.PromptAccepted:
		if event.PromptID == t.promptID && !t.abandoned {
			return t.onAccepted(ctx, event)
		}
	case *messages.Lagged:
		if event.SessionID == t.chat.SessionID && event.Dropped > 0 && event.Seq != t.view.lastCut && t.started && !t.ended {
			return fail(exitRuntime, "reply_incomplete", "a part of the turn was not received (%s); try: %s last %s", event.Reason, program, t.chat.Name)
		}
		t.view.warnLagged(event)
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
		t.note(term.Dim, "queued at position %d", accepted.Position)
	case !accepted.Duplicate:
		return nil
	}
	// What we wait behind may have asked before we came.
	chat, err := call[messages.Detail](ctx, t.app, messages.GetInfo{SessionID: t.chat.SessionID})
	if follow.Outage(err) != "" { // the prompt is on disk, and has an answer of its own to come
		return nil
	}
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
	t.note(term.Yellow, "%s", heldNote(t.accepted.HeldFor, t.chat.Name))
}

func heldNote(heldFor, chat string) string {
	remedy := fmt.Sprintf("release it with: %s queue %s resume", program, chat)
	if heldFor != "" { // an agent reads this
		remedy = "it is kept until the person goes on with " + chat + ", so do not send it again"
	}
	return "held, because " + transcript.WhyHeld(heldFor) + "; " + remedy
}

func (t *turn) onRecord(ctx context.Context, rec *messages.Record) error {
	if rec.Cut > 0 {
		t.view.lastCut = rec.Seq
		if err := t.log(ctx, rec.SessionID).MendReply(rec); err != nil {
			return err
		}
	}
	m := transcript.Read(rec)
	if began, ok := m.Fact.(transcript.TurnBegan); ok && began.PromptID == t.promptID {
		t.started = true
	}
	if t.started && !t.ended {
		t.own(m)
	} else if rec.Kind == record.KindContextLost { // it bears on our turn too
		t.view.warn(m.Remark)
	}
	switch fact := m.Fact.(type) {
	case transcript.Asked:
		return t.onPermission(ctx, messages.PendingPermission(fact))
	case transcript.Decided:
		t.asker.decided(fact)
	case transcript.Prompted:
		t.onMoved(record.Message(fact), false)
	case transcript.Queued:
		t.onMoved(record.Message(fact), true)
	case transcript.Held:
		if slices.Contains(fact, t.promptID) && t.accepted != nil {
			t.onHeld()
		}
	}
	return nil
}

// onMoved follows our prompt from the queue into a turn as a steer, and back.
func (t *turn) onMoved(message record.Message, queued bool) {
	if message.PromptID != t.promptID || t.accepted == nil {
		return
	}
	was := t.accepted.Steer
	t.accepted.Steer, t.accepted.TurnID = message.Steer, message.TurnID
	switch {
	case t.abandoned || was == message.Steer:
	case message.Steer:
		t.onSteer()
	case message.Held:
		t.onHeld()
	case queued:
		t.view.activity = "queued"
		t.note(term.Dim, "the agent did not read the steer, so it is queued")
	}
}

// own takes what a record means to our turn.
func (t *turn) own(m transcript.Meaning) {
	t.view.work(m)
	_, t.ended = m.Fact.(transcript.TurnEnded)
	if _, noticed := m.Fact.(transcript.Noticed); noticed && m.Remark.Tone != transcript.Urgent {
		t.view.line(term.Dim, "%s", m.Remark.Line)
	}
	text := t.reply.Add(m)
	if !t.streaming {
		return
	}
	if taken, ok := m.Fact.(transcript.Retracted); ok && taken.ReplyBytes > 0 {
		t.retracted(taken)
		t.reply.LineEnded()
	}
	if call, _ := m.Fact.(transcript.Called); call.Begins && t.Out.IsTerminal() {
		t.Out.EndLine()
		t.reply.LineEnded()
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
		_, err := t.respond(ctx, t.chat.SessionID, (&ask.Dialog{PendingPermission: pending}).Deny())
		return err
	default:
		t.asker.add(pending)
	}
	return nil
}
