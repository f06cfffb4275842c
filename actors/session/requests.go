package session

import (
	"cmp"
	"errors"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// request is a call that has no answer yet.
type request struct {
	*mail.Call
	// accepted is set for a prompt that is on disk.
	accepted *messages.PromptAccepted
	// steer is what a withdraw would get back, if that was unread when the request came.
	steer *record.Message
	// repeated is set once a withdraw has outlived a steer queue.
	repeated bool
}

func ticketOf(call *mail.Call) chat.Ticket {
	return chat.Ticket{Conn: call.From.GetId(), Token: call.Token}
}

func (s *session) call(call *mail.Call) {
	if s.naming != nil {
		s.backlog = append(s.backlog, call)
		return
	}
	if call.From != nil {
		s.open[ticketOf(call)] = &request{Call: call}
	}
	switch r := call.Request.(type) {
	case *messages.NewChat:
		if r.Options.Adopt != nil {
			s.adopt(call, r)
		} else {
			s.create(call, r)
		}
		return
	case *mail.Offspring:
		s.fork(call, r)
		return
	case *messages.Kill:
		if r.Purge && s.fault != nil {
			s.enqueue(delivery{Step: chat.Step{Purge: true, Replies: []chat.Reply{{To: ticketOf(call), Result: messages.Killed{SessionID: s.id, Purged: true}}}}})
			return
		}
	}
	if !s.chat.Exists() {
		s.reply(call, nil, cmp.Or(s.fault, rpcerr.NoSession(s.id)))
		return
	}
	// These leave the log as it is, and so are served while it cannot be written.
	switch r := call.Request.(type) {
	case *mail.Look:
		if r.Then != mail.Unchanged {
			s.setAttached(call.From, r.Then != mail.Detached, r.Then == mail.Visible)
		}
		s.reply(call, new(s.chat.Detail()), nil)
	case *messages.GetActors:
		s.reply(call, messages.Actors{Session: s.ctx.Self().Id, SteerQueue: s.steerQueue.GetId(), Harness: s.harnessActor.GetId()}, nil)
	case *messages.Fork:
		forked, seq := s.chat.ForkPoint()
		s.reply(call, &mail.Offspring{Forked: forked, Seq: seq}, nil)
	default:
		s.change(call)
	}
}

// change does the I/O that a request needs first, if any, and has the chat decide.
func (s *session) change(call *mail.Call) {
	if s.fault != nil {
		// The request is set aside, so that it is refused once only, whichever way the healing fails.
		ticket := ticketOf(call)
		pending := s.open[ticket]
		delete(s.open, ticket)
		s.heal()
		if pending != nil {
			s.open[ticket] = pending
		}
		if s.fault != nil {
			s.reply(call, nil, s.fault)
			return
		}
	}
	if s.chat.Rules.StartTimeout == 0 { // they have not been read yet
		_, _ = s.rules(s.chat.Row.Harness) // an unknown harness is reported when the agent is to start
	}
	switch r := call.Request.(type) {
	case *messages.Prompt:
		s.prompt(call, r)
	case *messages.Rename:
		s.claim(call, r.NewName, false, func(string) {
			s.commit(s.chat.Request(ticketOf(call), call.Caller, r))
			s.tellIndex(nil)
		})
	case *messages.TakeOver:
		s.takeOver(call, r)
	case *messages.EditQueue:
		s.edit(call, *r)
	case messages.Request:
		s.commit(s.chat.Request(ticketOf(call), call.Caller, r))
	default:
		s.reply(call, nil, rpcerr.Unrouted("chat", r))
	}
}

func (s *session) prompt(call *mail.Call, r *messages.Prompt) {
	prompt, id := chat.Prompt{Options: r.Options}, r.Options.PromptID
	var err error
	if id != "" && r.Options.Resend && !s.chat.Knows(id) {
		prompt.Earlier, err = s.findEnding(id)
	}
	if err == nil && prompt.Earlier == nil && (id == "" || !s.chat.Knows(id)) {
		prompt.Blocks, err = s.stow(r.Blocks)
	}
	if err != nil {
		s.reply(call, nil, refusalFor(err))
		return
	}
	s.attachMaker(call)
	s.commit(s.chat.Prompt(ticketOf(call), call.Caller, prompt))
}

func (s *session) edit(call *mail.Call, edit messages.EditQueue) {
	var err error
	if edit.Op == messages.OpWithdraw {
		s.withdraw(call, edit.PromptID)
	} else if edit.Prompt, err = s.stow(edit.Prompt); err != nil {
		s.reply(call, nil, refusalFor(err))
	} else {
		s.commit(s.chat.Request(ticketOf(call), call.Caller, &edit))
	}
}

func (s *session) stow(blocks []messages.Block) ([]messages.Block, error) {
	stowed, unsynced, err := s.folder.Stow(blocks)
	s.journal.unsynced = append(s.journal.unsynced, unsynced...)
	return stowed, err
}

// refusalFor tells the client's own mistakes from the disk's.
func refusalFor(err error) *messages.Error {
	if refusal, ok := errors.AsType[*messages.Error](err); ok {
		return refusal
	}
	return rpcerr.Storage(err)
}

// attachMaker attaches a connection that makes or prompts the chat, unless it has chosen how.
func (s *session) attachMaker(call *mail.Call) {
	if h := s.holders[call.From.GetId()]; h != nil && !h.attached {
		s.setAttached(call.From, true, true)
	}
}

func (s *session) findEnding(promptID string) (found *chat.Ending, err error) {
	err = eventlog.Find(s.folder.LogPath(), jsonx.AppendString([]byte(`"promptId":`), promptID), func(r messages.Record) bool {
		if ending, ok := chat.EndingIn(r); ok && ending.PromptID == promptID {
			found = &ending
		}
		return true
	})
	return found, err
}

// reply answers in turn, after the records that the result may tell of.
func (s *session) reply(call *mail.Call, result any, err *messages.Error) {
	s.enqueue(delivery{Step: chat.Step{Replies: []chat.Reply{{To: ticketOf(call), Result: result, Err: err}}}})
}

func (s *session) answer(reply chat.Reply, interim bool) {
	r := s.open[reply.To]
	if r == nil {
		return
	}
	if interim {
		r.accepted, _ = reply.Result.(*messages.PromptAccepted)
	} else {
		delete(s.open, reply.To)
	}
	s.ctx.Send(r.From, &mail.Answer{Token: r.Token, Result: reply.Result, Err: reply.Err, Interim: interim, AfterSeq: s.journal.delivered.Seq})
}

func (s *session) refuseOpen(err *messages.Error) {
	for ticket, r := range s.open {
		if s.naming != nil && r.Call == s.naming.call {
			continue
		}
		refusal := err
		if r.accepted != nil {
			refusal = rpcerr.With(err, jsonx.Object{"promptId": r.accepted.PromptID, "turnId": r.accepted.TurnID})
		}
		s.answer(chat.Reply{To: ticket, Err: refusal}, false)
	}
}
