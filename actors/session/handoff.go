package session

import (
	"cmp"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/adopt"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// departure goes to a goroutine, and comes back with what that found of the conversation.
type departure struct {
	mail.Quiet
	chat.Departure
}

func (s *session) handOff(call *mail.Call, r *messages.HandOff) {
	if s.claudeDir != "" && s.folderIsGone() {
		s.reply(call, nil, rpcerr.Refused("bad_cwd", "the chat's folder %s is gone; give it another first", s.chat.Row.Cwd))
		return
	}
	s.commit(s.chat.HandOff(ticketOf(call), call.Caller, r.Force))
}

// driveHandoff looks at the transcript once the agent has written its last to it.
func (s *session) driveHandoff() {
	if !s.chat.Departing() || s.fault != nil {
		s.departure = nil
		return
	}
	if s.departure != nil {
		return
	}
	found, report := &departure{}, supervision.Mailer(s.ctx)
	keeper, id, cwd := adopt.Keeper{ConfigDir: s.claudeDir, Dir: s.folder.KeptDir()}, s.chat.Resume.ID, s.chat.Row.Cwd
	lookout, since, unusualDir := s.lookoutNow(), cmp.Or(s.chat.Row.LastTurn, &messages.LastTurn{}).EndedAt, s.unusualClaudeDir()
	s.departure = found
	routine.Go(report, func() {
		if found.HandedOff, found.Err = keeper.HandOff(id); found.Err == nil {
			found.Command = adopt.ResumeCommand(cwd, unusualDir, id)
			_, found.Outside = lookout.Look(keeper.ConfigDir, id, since)
		}
		report(found)
	})
}

func (s *session) departed(found *departure) {
	if found == s.departure {
		s.departure = nil
		s.commit(s.chat.Depart(found.Departure))
	}
}
