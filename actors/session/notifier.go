package session

import (
	"slices"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/chat/alert"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// scene is the chat as the notifier needs it, after these records.
func (s *session) scene(row *messages.Summary, records []messages.Record) *mail.Scene {
	c := s.chat
	return &mail.Scene{Scene: alert.Scene{
		Row: *row, Records: records, Pending: slices.Clone(c.Pending), Subagents: len(c.Subagents), Imported: c.Source != nil, Looking: s.lookedAt(),
	}}
}

// lookedAt does not count a client that has only made or prompted the chat: that may be a script, or about to leave.
func (s *session) lookedAt() bool {
	for _, h := range s.holders {
		if h.looking && h.visible {
			return true
		}
	}
	return false
}

// look changes how a connection follows the chat, at its own request.
func (s *session) look(conn *actor.PID, how mail.Attachment) {
	looking, visible := how == mail.Visible, how == mail.Visible || how == mail.Unattended
	if h := s.holders[conn.GetId()]; h != nil && h.looking != looking {
		h.looking = looking
		if h.visible && visible { // which setAttached takes for no change
			s.enqueue(delivery{publish: true})
		}
	}
	s.setAttached(conn, how != mail.Detached, visible)
}
