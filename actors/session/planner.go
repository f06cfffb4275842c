package session

import (
	"github.com/acpmux-actors/acpmux-actors/internal/chat/quota"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
)

// report passes a chat's news to the planner of its account.
func (s *session) report(reports []quota.Report) {
	for _, r := range reports {
		s.needRules()
		s.ctx.Send(s.planner, &mail.Reported{From: s.ctx.Self(), Account: s.env.Account(r.Harness, s.setup.Env), Report: r})
	}
}

// wishAgain tells a new planner of the turn that waits for leave, if any.
func (s *session) wishAgain() {
	if wish := s.chat.Wish(); wish != nil {
		s.reportInTurn(quota.Report{Wish: wish})
	}
}

// reportInTurn keeps a report behind those that wait for the disk.
func (s *session) reportInTurn(r quota.Report) {
	r.Harness = s.chat.Row.Harness
	d := delivery{}
	d.Quota = []quota.Report{r}
	s.enqueue(d)
}

func (s *session) planned(msg *mail.Planned) {
	switch {
	case s.fault != nil: // the wish is told again once the chat has healed
	case s.chat.Wish() == nil && msg.WaitsFor != "": // a wish that was told twice has crossed its leave
		s.reportInTurn(quota.Report{Over: msg.TurnID})
	default:
		s.commit(s.chat.Planned(msg.Verdict))
	}
}
