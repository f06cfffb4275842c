package chat

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// The stop reasons of a steer.
const (
	stopSteered   = "steered"
	stopWithdrawn = "withdrawn"
)

// Unread is the Fate in [Step.Steers] of a steer that has just been accepted.
const Unread agent.Fate = "unread"

func (c *Chat) takesSteers() bool {
	return c.Row.Turn != nil && c.Row.Steering && c.Row.WaitsFor == "" && !c.Cancelling && (c.Process.Phase != stopping || !c.Turn.WithAgent)
}

// steer sends a message into the running turn.
func (c *Chat) steer(message record.Message) {
	message.Steer, message.TurnID, message.Position = true, c.Row.Turn.TurnID, 0
	message.Held, message.HeldFor = false, ""
	c.log(record.KindUserMessage, message)
	c.step.Steers = append(c.step.Steers, agent.SteerFate{PromptID: message.PromptID, Fate: Unread})
}

// sendSteers gives the agent the steers that it does not have yet, once it has their turn.
func (c *Chat) sendSteers() {
	for i := range c.Steers {
		if s := &c.Steers[i]; c.Turn.WithAgent && !c.SteersSent[s.PromptID] {
			c.SteersSent[s.PromptID] = true
			c.tell(agent.Steer{PromptID: s.PromptID, Blocks: c.framed(s), FromAgent: s.FromAgent})
		}
	}
}

// Steer returns a steer that is still unread.
func (s *State) Steer(promptID string) (record.Message, bool) {
	i := slices.IndexFunc(s.Steers, func(m record.Message) bool { return m.PromptID == promptID })
	if i < 0 {
		return record.Message{}, false
	}
	return s.Steers[i], true
}

// WasWithdrawn reports whether a steer was taken back lately.
func (s *State) WasWithdrawn(promptID string) bool {
	ending := s.ending(promptID)
	return ending != nil && ending.StopReason == stopWithdrawn
}

// Withdraw tries to take a steer back. Only the agent can say that it is not too late. [Step.Steers] tells the outcome.
func (c *Chat) Withdraw(promptID string) Step {
	switch _, unread := c.Steer(promptID); {
	case !unread:
	case c.SteersSent[promptID]:
		c.tell(agent.Withdraw{PromptID: promptID})
	default:
		c.steerFate(agent.SteerFate{PromptID: promptID, Fate: agent.Withdrawn})
	}
	return c.finish()
}

func (c *Chat) steerFate(fate agent.SteerFate) {
	steer, unread := c.Steer(fate.PromptID)
	if !unread {
		return
	}
	c.step.Steers = append(c.step.Steers, fate)
	switch fate.Fate {
	case agent.Kept:
		return
	case agent.Read:
		if c.Row.Turn == nil { // its own turn ended first
			c.openTurn(record.TurnStarted{Prompt: clip(steer.Text, promptLength), Client: steer.Client})
		}
		c.log(record.KindSteerRead, record.SteerEnd{PromptID: steer.PromptID, TurnID: c.Row.Turn.TurnID})
		c.settle(steer.PromptID, nil, nil)
	case agent.Withdrawn:
		c.log(record.KindSteerWithdrawn, record.SteerEnd{PromptID: steer.PromptID, TurnID: steer.TurnID, Prompt: steer.Prompt})
		c.settle(steer.PromptID, nil, nil)
	default:
		steer.Steer, steer.TurnID = false, c.newID()
		if fate.Fate == agent.Refused && !c.Cancelling && c.Process.Phase == up {
			c.enqueue(steer)
			break
		}
		c.returnSteer(steer)
	}
	delete(c.SteersSent, fate.PromptID)
	if len(c.Steers) == 0 {
		clear(c.Returned)
	}
}

// returnSteer queues an unread steer in the order in which it was due: behind those that came back before it, and ahead of the rest.
// It is held unless the queue goes on, which would pass it.
func (c *Chat) returnSteer(steer record.Message) {
	steer.Position = c.placeBehind(func(w *Waiting) bool { return c.Returned[w.PromptID] })
	behindHeld := steer.Position > 1 && c.Queue[steer.Position-2].Held
	steer.Held = steer.MaybeRead || behindHeld || c.nextWaiting() < 0
	c.Returned[steer.PromptID] = true
	c.log(record.KindQueued, steer)
}

// dropSteers returns to the queue the steers that will not be read: those the process had been sent, or the others.
func (c *Chat) dropSteers(sent bool) {
	for _, steer := range slices.Clone(c.Steers) {
		if c.SteersSent[steer.PromptID] == sent {
			c.steerFate(agent.SteerFate{PromptID: steer.PromptID, Fate: agent.Dropped})
		}
	}
}

// doubtSteers is for when some of the agent's last output may be lost, and with it the news that it read a steer.
func (c *Chat) doubtSteers() {
	for i := range c.Steers {
		c.Steers[i].MaybeRead = true
	}
}

func (s *State) unreadSteers() []messages.UnreadSteer {
	steers := make([]messages.UnreadSteer, len(s.Steers))
	for i := range s.Steers {
		m := &s.Steers[i]
		hurry, asked := s.Hurries[m.PromptID]
		steers[i] = messages.UnreadSteer{
			PromptID: m.PromptID, TurnID: m.TurnID, Prompt: clip(m.Text, promptLength), Attachments: attachmentsOf(m.Prompt),
			Hurried: asked && hurry.Waits == "", Waits: hurry.Waits,
		}
	}
	return steers
}
