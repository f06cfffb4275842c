package session

import (
	"github.com/acpmux-actors/acpmux-actors/internal/chat/quota"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
)

// report passes a chat's news to the planner of its account.
func (s *session) report([]quota.Report) {}

// wishAgain tells a new planner of the turn that waits for leave, if any.
func (s *session) wishAgain() {}

func (s *session) planned(msg *mail.Planned) { s.commit(s.chat.Planned(msg.Verdict)) }
