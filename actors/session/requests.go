package session

import (
	"cmp"
	"errors"

	"github.com/acpmux-actors/acpmux-actors/internal/base/atomicfile"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// request is a call that has no answer yet.
type request struct {
	*mail.Call
	// accepted is set for a prompt that is on disk.
	accepted *messages.PromptAccepted
	// withdraws is the id of the prompt that it asks back, if any.
	withdraws string
	// steer is what a withdraw would get back, if that was unread when the request came.
	steer *record.Message
	// repeated is set once a withdraw has outlived a steer queue.
	repeated bool
	// refused tells work that was under way for it to stop.
	refused bool
	// warnings go with a new chat.
	warnings []string
}

func ticketOf(call *mail.Call) chat.Ticket {
	return chat.Ticket{Conn: call.From.GetId(), Token: call.Token}
}

func (s *session) call(call *mail.Call) {
	if s.naming != nil {
		s.backlog = append(s.backlog, call)
		s.interruptSiting(call)
		return
	}
	if later, searching := s.searching[call.From.GetId()]; searching {
		s.searching[call.From.GetId()] = append(later, call)
		return
	}
	if s.awaitsLands(call) || s.awaitsFunds(call) {
		return
	}
	if s.shortage && s.fault != nil {
		s.heal()
	}
	if call.From != nil {
		s.open[ticketOf(call)] = &request{Call: call}
	}
	switch r := call.Request.(type) {
	case *messages.NewChat:
		switch {
		case r.Options.Adopt != nil:
			s.adopt(call, r)
		case s.chat.Exists() || s.fault != nil:
			s.createAgain(call)
		case r.Options.LikeLead:
			s.createLikeLead(call, *r)
		default:
			s.create(call, r)
		}
		return
	case *mail.ListConversations:
		s.listConversations(call, r)
		return
	case *mail.Offspring:
		s.fork(call, r)
		return
	case *messages.Kill:
		if r.Purge && s.fault != nil {
			s.enqueue(delivery{Step: chat.Step{Purge: true, Replies: []chat.Reply{{To: ticketOf(call), Result: messages.Killed{SessionID: s.id, Purged: true, Name: s.chat.Row.Name}}}}})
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
			s.look(call.From, r.Then)
		}
		s.reply(call, s.detail(), nil)
	case *messages.GetActors:
		s.reply(call, messages.Actors{Session: s.ctx.Self().Id, SteerQueue: s.steerQueue.GetId(), Harness: s.harnessActor.GetId()}, nil)
	case *messages.Fork:
		forked, seq := s.chat.ForkPoint()
		s.reply(call, &mail.Offspring{Forked: forked, Seq: seq, Parent: s.chat.Row, Options: r.Options}, nil)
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
	s.needRules()
	switch r := call.Request.(type) {
	case *messages.Prompt:
		if id := r.Options.PromptID; id != "" && r.Options.Resend && !s.chat.Knows(id) && !s.chat.KnowsAll() {
			s.searchLog(call, r)
		} else {
			s.prompt(call, r, nil)
		}
	case *searchedPrompt:
		s.prompt(call, r.prompt, r.earlier)
	case *messages.Rename:
		s.claim(call, r.NewName, false, func(string) {
			s.giveUpName()
			s.commit(s.chat.Request(ticketOf(call), call.Caller, r))
			s.tellIndex(nil)
		})
	case *messages.Land:
		s.land(call, r)
	case *messages.Prune:
		s.prune(call, *r)
	case *messages.SetCwd:
		s.setCwd(call, r.Cwd)
	case *messages.HandOff:
		s.handOff(call, r)
	case *messages.TakeOver:
		s.takeOver(call, r)
	case *messages.EditQueue:
		s.edit(call, *r)
	case *messages.WithdrawSteer:
		s.withdraw(call, r.PromptID)
	case messages.Request:
		s.commit(s.chat.Request(ticketOf(call), call.Caller, r))
	default:
		s.reply(call, nil, rpcerr.Unrouted("chat", r))
	}
}

func (s *session) prompt(call *mail.Call, r *messages.Prompt, earlier *chat.Ending) {
	if s.folderIsGone() {
		s.chat.LoseFolder()
	}
	prompt := chat.Prompt{Options: r.Options, Earlier: earlier}
	if id := r.Options.PromptID; earlier == nil && (id == "" || !s.chat.Knows(id)) {
		var err error
		if prompt.Blocks, err = s.stow(r.Blocks); err != nil {
			s.reply(call, nil, refusalFor(err))
			return
		}
	}
	s.attachMaker(call)
	s.noteLead(call)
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

// stow waits for the disk, or a power cut could keep a prompt's record and not its attachments.
func (s *session) stow(blocks []messages.Block) ([]messages.Block, error) {
	stowed, unsynced, err := s.folder.Stow(blocks)
	if err != nil {
		return nil, err
	}
	return stowed, atomicfile.SyncPaths(unsynced)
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
		r.Call = &mail.Call{From: r.From, Token: r.Token} // the log has the rest
	} else {
		delete(s.open, reply.To)
	}
	if opened, ok := reply.Result.(messages.Opened); ok {
		opened.Chat.Warnings = r.warnings
		reply.Result = opened
	}
	s.ctx.Send(r.From, &mail.Answer{Token: r.Token, Result: reply.Result, Err: reply.Err, Interim: interim, AfterSeq: s.journal.delivered.Seq})
}

func (s *session) refuseOpen(err *messages.Error) {
	for ticket, r := range s.open {
		if s.naming != nil && r.Call == s.naming.call {
			continue
		}
		r.refused = true
		refusal := err
		if r.accepted != nil {
			refusal = rpcerr.With(err, jsonx.Object{"promptId": r.accepted.PromptID, "turnId": r.accepted.TurnID})
		}
		s.answer(chat.Reply{To: ticket, Err: refusal}, false)
	}
}
