package session

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/actors/steerqueue"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// steers returns the chat's steer queue, which it spawns if need be.
func (s *session) steers() *actor.PID {
	if s.steerQueue == nil {
		var unread []string
		for i := range s.chat.Steers {
			unread = append(unread, s.chat.Steers[i].PromptID)
		}
		s.steerQueue = s.ctx.SpawnPrefix(steerqueue.Props(s.setup, unread), messages.RoleSteerQueue)
	}
	return s.steerQueue
}

func (s *session) withdraw(call *mail.Call, promptID string) {
	ticket := ticketOf(call)
	if r := s.open[ticket]; r != nil {
		r.withdraws = promptID
		if steer, unread := s.chat.Steer(promptID); unread {
			r.steer = &steer
		}
	}
	// It takes its turn in the outbox, so that it cannot overtake the news of its own steer.
	// The queue is spawned now: one spawned then might not know a steer whose fate is still in the outbox.
	queue := s.steers()
	s.enqueue(delivery{then: func() { s.ctx.Request(queue, &steerqueue.Withdraw{Ticket: ticket, PromptID: promptID}) }})
}

func (s *session) verdict(verdict *steerqueue.Verdict) {
	r := s.open[verdict.Ticket]
	if r == nil {
		return
	}
	result := messages.QueueEdited{SessionID: s.id, PromptID: verdict.PromptID, Op: messages.OpWithdraw, Pending: verdict.Pending}
	if verdict.Withdrawn && r.steer != nil {
		whole, err := s.folder.Unstow(r.steer.Prompt)
		if err != nil {
			s.reply(r.Call, nil, rpcerr.Storage(err))
			return
		}
		result.OK, result.StopReason, result.Prompt = true, "withdrawn", whole
		s.handedBack(verdict.PromptID)
	}
	s.reply(r.Call, result, nil)
}

// handedBack keeps other open withdraws from getting the steer too, which a failed steer queue can no longer see to.
func (s *session) handedBack(promptID string) {
	for _, r := range s.open {
		if r.steer != nil && r.steer.PromptID == promptID {
			r.steer = nil
		}
	}
}

// steerQueueDown takes up the withdraws that a failed steer queue left unanswered.
func (s *session) steerQueueDown() {
	s.steerQueue = nil
	for ticket, r := range s.open {
		if r.withdraws == "" {
			continue
		}
		if _, unread := s.chat.Steer(r.withdraws); unread && !r.repeated {
			r.repeated = true
			s.withdraw(r.Call, r.withdraws)
		} else {
			s.verdict(verdictFrom(&s.chat.State, ticket, r.withdraws))
		}
	}
}

func verdictFrom(state *chat.State, ticket chat.Ticket, promptID string) *steerqueue.Verdict {
	_, unread := state.Steer(promptID)
	return &steerqueue.Verdict{Ticket: ticket, PromptID: promptID, Withdrawn: state.WasWithdrawn(promptID), Pending: unread}
}
