package chat

import "github.com/acpmux-actors/acpmux-actors/internal/store/record"

// enqueue places a prompt ahead of held ones and, if it is the person's, of agents' messages.
func (c *Chat) enqueue(message record.Message) {
	message.Position = 1
	for i := range c.Queue {
		if w := &c.Queue[i]; !w.Held && (message.FromAgent || !w.FromAgent) {
			message.Position = i + 2
		}
	}
	c.logDurably(record.KindQueued, message)
}

// putBack returns a prompt that the agent never read to the head of the queue, held.
func (c *Chat) putBack(message record.Message) {
	message.Position, message.Held = 1, true
	c.logDurably(record.KindQueued, message)
}

// holdQueue keeps what waits from running until someone has looked.
func (c *Chat) holdQueue(turnID string) {
	if c.nextWaiting() < 0 {
		return
	}
	held := make([]string, len(c.Queue))
	for i := range c.Queue {
		held[i] = c.Queue[i].PromptID
	}
	c.logDurably(record.KindQueuePaused, record.QueuePaused{TurnID: turnID, Held: held})
}

func (c *Chat) removeQueued(promptID string) bool {
	i := c.waitingIndex(promptID)
	if i < 0 {
		return false
	}
	c.logDurably(record.KindQueueRemoved, record.Left{
		PromptID: promptID, TurnID: c.Queue[i].TurnID, Queued: len(c.Queue) - 1, MaybeRead: c.Queue[i].MaybeRead,
	})
	c.settle(promptID, nil, nil)
	return true
}
