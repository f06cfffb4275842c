package session

import (
	"context"
	"fmt"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// prune has git look at the chat's worktree, if that can matter, and only then lets the chat decide.
func (s *session) prune(call *mail.Call, r messages.Prune) {
	decide := func(obstacle string) {
		switch {
		case s.open[ticketOf(call)] == nil: // it has been refused, or its client has left
		case s.fault != nil:
			s.reply(call, nil, s.fault)
		case len(s.lands.jobs) > 0:
			s.commit(s.chat.Prune(ticketOf(call), call.Caller, &r, "is being landed"))
		default:
			s.commit(s.chat.Prune(ticketOf(call), call.Caller, &r, obstacle))
		}
	}
	if s.chat.Row.Worktree == nil || s.chat.Spared(call.Caller, r.IdleSince) != "" {
		decide("")
		return
	}
	r.IdleSince = s.chat.Row.UpdatedAt   // git's word is of the chat as it is now
	env, _ := s.folder.LoadEnvironment() // or else the daemon's serves
	folder, guest, worktree := s.worktrees(), s.guest(env), *s.chat.Row.Worktree
	s.runJob(mail.RepoQueue{Repository: worktree.Repository}, within(worktreeLimit, func(ctx context.Context) func() {
		obstacle := ""
		if unlanded, err := folder.HasUnlanded(ctx, guest, worktree); err != nil {
			obstacle = fmt.Sprintf("may have unlanded changes (%.300v)", err)
		} else if unlanded {
			obstacle = "has unlanded changes"
		}
		return func() { decide(obstacle) }
	}))
}
