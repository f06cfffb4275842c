package chat

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// keptRemoved is how many removed prompts can be brought back.
const keptRemoved = 5

// Removed is a prompt that was taken out of the queue.
type Removed struct {
	Was Waiting `json:"was"`
	// Ahead are the ids of the prompts that were ahead of it.
	Ahead []string `json:"ahead,omitempty"`
}

func (s *State) keepRemoved(promptID string) {
	if i := s.waitingIndex(promptID); i >= 0 {
		s.Removed = append(s.Removed, Removed{Was: s.Queue[i], Ahead: idsOf(s.Queue[:i])})
		s.Removed = slices.Delete(s.Removed, 0, max(len(s.Removed)-keptRemoved, 0))
	}
}

// restore queues a removed prompt where it was. It gets a new id, since the old one has had its ending.
func (c *Chat) restore(from Ticket, caller Caller, promptID string) {
	result := messages.QueueEdited{SessionID: c.id, PromptID: promptID, Op: messages.OpRestore}
	i := len(c.Removed) - 1
	if promptID != "" {
		i = slices.IndexFunc(c.Removed, func(r Removed) bool { return r.Was.PromptID == promptID })
	}
	switch {
	case caller.Chat != nil: // it would run in the name of whoever sent it
		c.refuse(from, rpcerr.Refused("queue.person_only", "only a person can bring back a removed prompt"))
	case i < 0:
		c.reply(from, result)
	case len(c.Queue)+len(c.Steers) >= maxQueued:
		c.refuse(from, rpcerr.Refused("queue_full", "%d prompts already wait in this chat, which is the limit", maxQueued))
	default:
		removed := c.Removed[i]
		message := removed.Was.Message
		message.PromptID, message.TurnID, message.HeldFor = c.newID(), c.newID(), ""
		message.Position = c.placeBehind(func(w *Waiting) bool { return slices.Contains(removed.Ahead, w.PromptID) })
		c.log(record.KindQueueRestored, record.QueueRestored{PromptID: removed.Was.PromptID, As: message.PromptID})
		c.log(record.KindQueued, message)
		result.OK, result.PromptID = true, message.PromptID
		c.reply(from, result)
	}
}

func (s *State) applyRestored(p record.QueueRestored) {
	s.Removed = slices.DeleteFunc(s.Removed, func(r Removed) bool { return r.Was.PromptID == p.PromptID })
	for i := range s.Removed {
		if at := slices.Index(s.Removed[i].Ahead, p.PromptID); at >= 0 {
			s.Removed[i].Ahead[at] = p.As
		}
	}
}
