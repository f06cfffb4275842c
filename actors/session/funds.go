package session

import (
	"reflect"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/purse"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// funding is the chat's talk with the ledger about its budgets.
type funding struct {
	// asker is the chat for which the last question was asked. Reading the log makes another.
	asker           *chat.Chat
	asked, answered uint64
	// staked is what the ledger has been told, and kept what it has stored.
	staked, kept purse.Stake
	// putOff are the calls that wait for the answer, and funded the one that has had it.
	putOff []*mail.Call
	funded *mail.Call
	// config is the version of the file that the chat's rules come from.
	config config.Version
}

// askFunds asks the ledger about the chat's budgets, once it has woken and whenever that is replaced.
func (s *session) askFunds() {
	if f := &s.funding; s.chat.Exists() || len(f.putOff) > 0 {
		f.asker = s.chat
		f.asked++
		s.chat.ExpectFunds()
		s.stake()
	}
}

func (s *session) stake() {
	f := &s.funding
	if s.fault == nil { // or else the chat knows less than the ledger
		f.staked = s.chat.Stake()
	}
	s.ctx.Send(s.ledger, &mail.Staked{From: s.ctx.Self(), ID: s.id, Stake: f.staked, Unsure: s.fault != nil || !s.chat.Exists(), Question: f.asked})
}

// tellBudget keeps the ledger up to date as records reach clients, and asks it whenever the chat needs its word.
func (s *session) tellBudget(records []messages.Record) {
	switch {
	case s.funding.asker != s.chat || s.chat.NeedsFunds():
		s.askFunds()
	case !slices.ContainsFunc(records, func(r messages.Record) bool { return r.Dir == record.DirMux }):
	case !s.funding.staked.Equal(s.chat.Stake()):
		s.stake()
	}
}

func (s *session) funded(msg *mail.Funded) {
	f := &s.funding
	if msg.Question != f.asked {
		return
	}
	f.answered, f.kept = msg.Question, msg.Kept
	if f.asker == s.chat && s.fault == nil && s.chat.Exists() {
		shown := s.chat.TightestBudget()
		s.commit(s.chat.Funded(msg.Funds))
		if !reflect.DeepEqual(shown, s.chat.TightestBudget()) {
			s.publish()
		}
		if s.chat.NeedsFunds() {
			s.askFunds()
		}
	}
	calls := f.putOff
	f.putOff = nil
	for _, call := range calls {
		f.funded = call
		s.call(call)
	}
	f.funded = nil
}

// awaitsFunds reports whether a call has been put off until the ledger has answered. Those behind it wait too, in order.
func (s *session) awaitsFunds(call *mail.Call) bool {
	f := &s.funding
	if call == f.funded {
		return false
	}
	needs := s.needsFunds(call)
	if !needs && len(f.putOff) == 0 {
		return false
	}
	f.putOff = append(f.putOff, call)
	if needs && len(f.putOff) == 1 {
		s.askFunds()
	}
	return true
}

func (s *session) needsFunds(call *mail.Call) bool {
	if s.fault != nil || s.draining || !s.chat.Exists() {
		return false
	}
	switch call.Request.(type) {
	case *messages.SetBudget:
		return true
	case *messages.Prompt, *messages.EditQueue, *messages.ResumeChat, *messages.DeliverResult:
		s.needRules()
		return s.chat.Budgeted()
	case *mail.Look: // just after waking, it would show a budget without what others have taken from it
		if s.funding.answered == 0 {
			s.needRules()
			return s.chat.Budgeted()
		}
	}
	return false
}

// unfunded reports whether the chat has to stay awake for the ledger: to hear that its stake is stored, or that its timers may go on.
func (s *session) unfunded() bool {
	f := &s.funding
	return len(f.putOff) > 0 || s.fault == nil && s.chat.Exists() && (f.staked.Name != "" && !f.kept.Equal(f.staked) || s.chat.TimersAwaitFunds())
}
