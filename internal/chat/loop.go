package chat

import (
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// No actor sees all that agents say to one another. So each message carries its exchanges: the times of the messages
// that led up to it. The many messages of one turn each add one to the same row, and only answers to answers add up.

// LoopRules say when agents' messages are a loop: so many answers in a row, within a time. Messages of 0 is never.
type LoopRules struct {
	Messages int
	Window   time.Duration
}

// Dialogue is what a chat remembers of who has been talking to it.
type Dialogue struct {
	// PersonAt is the time of the person's last word, before which no exchange counts.
	PersonAt int64 `json:"personAt,omitzero"`
	// Partners are the chats that wrote last, oldest first.
	Partners []Partner `json:"partners,omitempty"`
}

// Partner is a chat, with the exchanges of its last message.
type Partner struct {
	ID        string  `json:"id"`
	Exchanges []int64 `json:"exchanges"`
}

const keptPartners = 16

func (d *Dialogue) heard(from Partner) {
	d.Partners = append(slices.DeleteFunc(d.Partners, func(p Partner) bool { return p.ID == from.ID }), from)
	d.Partners = d.Partners[max(0, len(d.Partners)-keptPartners):]
}

// exchanges are those of a new message.
func (c *Chat) exchanges(sender *messages.Summary) []int64 {
	rules := c.Rules.Loop
	switch {
	case sender == nil || rules.Messages == 0:
		return nil
	case sender.SessionID == c.id: // it answers nobody, and ends no loop either
		return c.Row.Exchanges[max(0, len(c.Row.Exchanges)-rules.Messages):]
	}
	now := c.now()
	row := since(slices.Concat(sender.Exchanges, c.Dialogue.otherBranch(sender)), max(c.Dialogue.PersonAt, now-rules.Window.Milliseconds()))
	slices.Sort(row)
	if row = slices.Compact(row); len(row) > 0 {
		now = max(now, row[len(row)-1]+1) // each has a time of its own
	}
	return append(row[max(0, len(row)-rules.Messages):], now)
}

// otherBranch is what led to the same sender's message before. Agents that answer each message twice
// make a tree, whose rows stay short while its turns double. A question and its answer alone are no branch.
func (d *Dialogue) otherBranch(sender *messages.Summary) []int64 {
	const questionAndAnswer = 2
	i := slices.IndexFunc(d.Partners, func(p Partner) bool { return p.ID == sender.SessionID })
	if i < 0 || len(sender.Exchanges) < questionAndAnswer {
		return nil
	}
	before := d.Partners[i].Exchanges
	return before[:max(0, len(before)-questionAndAnswer)]
}

func since(times []int64, from int64) []int64 {
	return slices.DeleteFunc(slices.Clone(times), func(at int64) bool { return at < from })
}

// applyExchange comes before the queue has taken in the record.
func (s *State) applyExchange(at int64, kind string, m *record.Message) {
	switch _, wasSteer := s.Steer(m.PromptID); {
	case wasSteer || s.waitingIndex(m.PromptID) >= 0: // it only moves
	case !m.FromAgent:
		s.personSpoke(at)
	case m.Exchanges != nil && m.Meta.Provenance != nil:
		s.Dialogue.heard(Partner{m.Meta.Provenance.From, m.Exchanges})
	}
	if kind != record.KindUserMessage {
		return
	}
	// A steer joins a turn, which goes on answering what it has read before.
	if read := since(m.Exchanges, s.Dialogue.PersonAt); !m.Steer || len(read) > len(s.Row.Exchanges) {
		s.Row.Exchanges = read
	}
}

func (s *State) personSpoke(at int64) { s.Dialogue, s.Row.Exchanges = Dialogue{PersonAt: at}, nil }
