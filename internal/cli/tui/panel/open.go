package panel

import (
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Workflows lists those of every chat.
func Workflows(host Host) Panel { return &blank{host, "Workflows"} }

// Changes shows what a chat has changed.
func Changes(host Host, chat messages.Summary) Panel { return &blank{host, "Changes of " + chat.Name} }

// Usage shows what the chats have spent.
func Usage(host Host) Panel { return &blank{host, "Usage"} }

// Search looks through every chat, at first for text.
func Search(host Host, text string) Panel { return &blank{host, "Search" + text} }

// NewChat is the form that makes a chat.
func NewChat(host Host) Panel { return &blank{host, "New chat"} }

type blank struct {
	Host
	title string
}

func (b *blank) Title() string                               { return b.title }
func (b *blank) Keys() []key.Binding                         { return nil }
func (b *blank) Update(tea.Msg)                              { b.Close(Outcome{}) }
func (b *blank) Hear(messages.Event)                         {}
func (b *blank) View(int, int) ([]term.Spans, *tea.Position) { return nil, nil }
