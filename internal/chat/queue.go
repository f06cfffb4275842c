package chat

import (
	"cmp"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// enqueue places a prompt ahead of held ones and, if it is the person's, of agents' messages.
func (c *Chat) enqueue(message record.Message) {
	message.Position = c.placeBehind(func(w *Waiting) bool { return !w.Held && (message.FromAgent || !w.FromAgent) })
	c.log(record.KindQueued, message)
}

// placeBehind is the first position, counted from 1, behind all the prompts that go ahead.
func (s *State) placeBehind(goesAhead func(*Waiting) bool) int {
	for i := len(s.Queue); i > 0; i-- {
		if goesAhead(&s.Queue[i-1]) {
			return i + 1
		}
	}
	return 1
}

func idsOf(queue []Waiting) []string {
	ids := make([]string, len(queue))
	for i := range queue {
		ids[i] = queue[i].PromptID
	}
	return ids
}

// attachmentsOf names a prompt's images and files.
func attachmentsOf(blocks []messages.Block) string {
	var names []string
	for i := range blocks {
		if b := &blocks[i]; b.Type != "text" {
			names = append(names, transcript.AttachmentName(b))
		}
	}
	return clip(strings.Join(names, ", "), promptLength)
}

// putBack returns a prompt that the agent never read to the head of the queue, held.
func (c *Chat) putBack(message record.Message) {
	message.Position, message.Held = 1, true
	c.log(record.KindQueued, message)
}

// holdQueue keeps what waits from running until someone has looked.
func (c *Chat) holdQueue(turnID string) {
	if c.nextWaiting() >= 0 {
		c.log(record.KindQueuePaused, record.QueuePaused{TurnID: turnID, Held: idsOf(c.Queue)})
	}
}

func (c *Chat) removeQueued(promptID string) bool {
	i := c.waitingIndex(promptID)
	if i < 0 {
		return false
	}
	c.log(record.KindQueueRemoved, record.Left{
		PromptID: promptID, TurnID: c.Queue[i].TurnID, Queued: len(c.Queue) - 1, MaybeRead: c.Queue[i].MaybeRead,
	})
	c.settle(promptID, nil, nil)
	return true
}

// applyQueue ignores "dequeued": a prompt leaves only with the record that
// holds it next, so a write that is cut short between the two loses nothing.
func (s *State) applyQueue(at int64, kind string, payload any) {
	switch p := payload.(type) {
	case record.Message:
		s.applyMessage(at, kind, p)
	case record.Left:
		if kind == record.KindQueueRemoved {
			s.keepRemoved(p.PromptID)
			s.unqueue(p.PromptID)
			s.remember(payload)
		}
	case record.SteerEnd:
		if steer, unread := s.Steer(p.PromptID); unread && kind == record.KindSteerRead {
			s.ReadLine = cmp.Or(s.lineOf(&steer), s.ReadLine)
		}
		s.unqueue(p.PromptID)
		s.remember(payload)
		s.Row.StateSeq++
	case record.QueueRestored:
		s.applyRestored(p)
	case record.Hurry:
		s.applyHurry(p)
	case record.QueueEditing:
		if i := s.waitingIndex(p.PromptID); i >= 0 {
			s.Queue[i].Editing, s.listed = p.Editing, nil
		}
	case record.QueueOrder:
		s.listed = nil
		places := make(map[string]int, len(p.Order))
		for place, id := range p.Order {
			places[id] = place
		}
		slices.SortStableFunc(s.Queue, func(a, b Waiting) int { return places[a.PromptID] - places[b.PromptID] })
		if i := s.waitingIndex(p.PromptID); i >= 0 && p.Next {
			s.Queue[i].Held = false
		}
	case record.QueuePaused, record.QueueResumed:
		s.listed = nil
		for i := range s.Queue {
			s.Queue[i].Held = kind == record.KindQueuePaused
		}
		for i := range s.Removed {
			s.Removed[i].Was.Held = kind == record.KindQueuePaused
		}
	}
}

func (s *State) applyMessage(at int64, kind string, m record.Message) {
	if kind == record.KindQueueUpdated {
		if i := s.waitingIndex(m.PromptID); i >= 0 {
			m.Held, m.HeldFor = s.Queue[i].Held, s.Queue[i].HeldFor
			s.Queue[i].Message, s.listed = m, nil
		}
		return
	}
	s.unqueue(m.PromptID)
	if kind == record.KindQueued {
		if s.Current != nil && s.Current.PromptID == m.PromptID {
			s.Current = nil
		}
		place := min(max(m.Position-1, 0), len(s.Queue))
		s.Queue = slices.Insert(s.Queue, place, Waiting{Message: m, QueuedAt: at})
		if place < len(s.listed) {
			s.listed = nil
		}
		return
	}
	if m.Steer {
		s.Steers = append(s.Steers, m)
	} else {
		s.Current = &m
		s.ReadLine = cmp.Or(s.lineOf(&m), s.ReadLine)
	}
	s.showLastPrompt()
}

func (s *State) lineOf(m *record.Message) string {
	return transcript.PromptLine(transcript.PromptOf(m), transcript.Context{Names: []string{s.Row.Name}})
}

// showLastPrompt lets a steer stand for the chat only as long as it has a row in the transcript.
func (s *State) showLastPrompt() {
	s.Row.LastPrompt = s.ReadLine
	if n := len(s.Steers); n > 0 {
		s.Row.LastPrompt = cmp.Or(s.lineOf(&s.Steers[n-1]), s.ReadLine)
	}
}

// unqueue takes a prompt from wherever it waits.
func (s *State) unqueue(promptID string) {
	if i := s.waitingIndex(promptID); i == 0 {
		s.Queue[0] = Waiting{}
		s.Queue, s.listed = s.Queue[1:], s.listed[min(1, len(s.listed)):]
	} else if i > 0 {
		s.Queue, s.listed = slices.Delete(s.Queue, i, i+1), nil
	}
	s.Steers = slices.DeleteFunc(s.Steers, func(m record.Message) bool { return m.PromptID == promptID })
	delete(s.Hurries, promptID)
	s.showLastPrompt()
}
