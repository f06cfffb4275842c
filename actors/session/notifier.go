package session

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/chat/alert"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// scene is the chat as the notifier needs it, after these records.
func (s *session) scene(row *messages.Summary, records []messages.Record) *mail.Scene {
	c := s.chat
	return &mail.Scene{Scene: alert.Scene{
		Row: *row, Records: records, Pending: slices.Clone(c.Pending), Subagents: len(c.Subagents), Imported: c.Source != nil, Looking: c.Visible,
	}}
}
