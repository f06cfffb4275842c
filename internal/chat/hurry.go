package chat

import (
	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// hurry makes the agent read an unread steer at once, if it can.
func (c *Chat) hurry(from Ticket, promptID string) {
	if c.Process.Phase != up || !c.Turn.WithAgent && !c.SteersSent[promptID] {
		c.reply(from, c.notHurried(promptID, "the agent was not ready for it"))
		return
	}
	c.sendSteers()
	c.log(record.KindSteerHurried, record.Hurry{PromptID: promptID})
	key := c.newID()
	c.ask(from, key, "", agent.SendNow{Key: key, PromptID: promptID})
}

// hurried is the result of a [Chat.hurry] that the agent has answered.
func (c *Chat) hurried(promptID string, err *messages.Error) messages.QueueEdited {
	result := messages.QueueEdited{SessionID: c.id, PromptID: promptID, Op: messages.OpSendNow}
	_, unread := c.Steer(promptID)
	switch ending := c.ending(promptID); {
	case c.waitingIndex(promptID) >= 0:
		result.Reason = "the agent did not read it, so it is in the queue"
	case err == nil, ending != nil && ending.StopReason == stopSteered:
		result.OK, result.Sent = true, new(sentNow)
	case unread:
		return c.notHurried(promptID, clip(err.Message, promptLength))
	}
	return result
}

func (c *Chat) notHurried(promptID, why string) messages.QueueEdited {
	c.log(record.KindSteerHurried, record.Hurry{PromptID: promptID, Waits: why})
	return messages.QueueEdited{SessionID: c.id, PromptID: promptID, Op: messages.OpSendNow, OK: true, Sent: new(sentSteer), Reason: why}
}

func (s *State) applyHurry(hurry record.Hurry) {
	if s.Hurries == nil {
		s.Hurries = map[string]record.Hurry{}
	}
	s.Hurries[hurry.PromptID] = hurry
}
