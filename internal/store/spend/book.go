package spend

import (
	"maps"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Line is one thing to note in a [Book]. Each names its chat in full, so that none depends on another.
type Line struct {
	Chat string `json:"chat"`
	Name string `json:"name"`
	// Serial is that of the chat's last record of spend which the book has with this line.
	Serial  int64                 `json:"serial"`
	At      int64                 `json:"at,omitzero"`
	Harness string                `json:"harness,omitzero"`
	Models  []messages.ModelSpend `json:"models,omitempty"`
}

// Book is what all chats have spent. The zero value is an empty one.
type Book struct {
	accounts map[string]*account
	entries  []entry
	// priced holds the harnesses that have reported a cost.
	priced map[string]bool
	// running is the last answer of [Book.CostSince], kept up to date.
	running struct {
		since int64
		usd   float64
	}
}

type account struct {
	id, name string
	serial   int64
	usd      float64
	deleted  bool
}

// entry is one record's spend on one model or, once folded, that of several. at is then the time of the last.
type entry struct {
	source
	at int64
	messages.Spend
}

type source struct {
	chat           *account
	harness, model string
}

// Note takes a line in. It is for the caller to pass over those up to [Book.Serial].
func (b *Book) Note(line Line) {
	if b.accounts == nil {
		b.accounts, b.priced = map[string]*account{}, map[string]bool{}
	}
	chat := b.accounts[line.Chat]
	if chat == nil {
		chat = &account{id: line.Chat}
		b.accounts[line.Chat] = chat
	}
	chat.name, chat.serial, chat.deleted = line.Name, max(chat.serial, line.Serial), false
	for _, m := range line.Models {
		b.entries = append(b.entries, entry{source{chat, line.Harness, m.Model}, line.At, m.Spend})
		if m.CostUSD == nil {
			continue
		}
		chat.usd, b.priced[line.Harness] = round(chat.usd+*m.CostUSD), true
		if line.At >= b.running.since {
			b.running.usd = round(b.running.usd + *m.CostUSD)
		}
	}
}

// Delete marks a chat as deleted. What it has spent still counts.
func (b *Book) Delete(chatID string) {
	if chat := b.accounts[chatID]; chat != nil {
		chat.deleted = true
	}
}

// DeleteAllBut marks the chats that no longer exist.
func (b *Book) DeleteAllBut(exists func(chatID string) bool) {
	for id, chat := range b.accounts {
		chat.deleted = !exists(id)
	}
}

func (b *Book) of(chatID string) account {
	if chat := b.accounts[chatID]; chat != nil {
		return *chat
	}
	return account{}
}

// Serial is that of the last of a chat's records which the book has.
func (b *Book) Serial(chatID string) int64 { return b.of(chatID).serial }

// Name is the last that a chat had.
func (b *Book) Name(chatID string) string { return b.of(chatID).name }

// CostOf is the known cost of all that a chat has spent.
func (b *Book) CostOf(chatID string) float64 { return b.of(chatID).usd }

// Priced lists the harnesses that have ever reported a cost, in order.
func (b *Book) Priced() []string { return slices.Sorted(maps.Keys(b.priced)) }

// CostSince is the known cost of all chats from a time on. It is cheap to ask again for the same time.
func (b *Book) CostSince(since int64) float64 {
	if since != b.running.since {
		b.running.since, b.running.usd = since, 0
		for i := range b.entries {
			if e := &b.entries[i]; e.at >= since {
				b.running.usd = round(b.running.usd + Cost(e.Spend))
			}
		}
	}
	return b.running.usd
}

// Lines are those from which [Book.Note] makes the same book. They share nothing that changes.
func (b *Book) Lines() []Line {
	lines := make([]Line, len(b.entries))
	for i := range b.entries {
		e := &b.entries[i]
		lines[i] = Line{e.chat.id, e.chat.name, e.chat.serial, e.at, e.harness, []messages.ModelSpend{{Model: e.model, Spend: e.Spend}}}
	}
	return lines
}
