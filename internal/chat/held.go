package chat

import (
	"cmp"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// holds queues an agent's message as held, if it must wait for the person.
func (c *Chat) holds(message *record.Message) bool {
	var held record.MessagesHeld
	switch limit := c.Rules.Loop.Messages; {
	case !message.FromAgent:
		return false
	case c.stoppedByPerson():
		held.For = messages.HeldForStop
	case limit > 0 && len(message.Exchanges) > limit:
		held = record.MessagesHeld{For: messages.HeldForLoop, Exchanges: limit}
	default:
		return false
	}
	if c.heldFor() != held.For {
		c.log(record.KindMessagesHeld, held)
	}
	message.Held, message.HeldFor, message.Position = true, held.For, len(c.Queue)+1
	c.log(record.KindQueued, *message)
	return true
}

// stopped is true from the request that stops the chat until a prompt is accepted that will start it again.
func (c *Chat) stopped() bool {
	return c.Process.Phase != up && c.Process.Phase != starting && cmp.Or(c.Process.Leaves, c.Row.Status) == messages.StatusClosed &&
		c.nextWaiting() < 0 && !c.unsent()
}

func (c *Chat) stoppedByPerson() bool { return c.stopped() && c.StoppedBy == "" }

// noteStopper comes before a stop. An agent cannot make the person's stop its own.
func (c *Chat) noteStopper(caller Caller) {
	by := ""
	if caller.Chat != nil {
		by = caller.Chat.SessionID
	}
	if by != c.StoppedBy && !c.stoppedByPerson() {
		c.log(record.KindStoppedBy, record.StoppedBy{ChatID: by})
	}
}

// heldFor is why the newest of the messages that wait for the person does.
func (s *State) heldFor() string {
	for _, w := range slices.Backward(s.Queue) {
		if w.HeldFor != "" {
			return w.HeldFor
		}
	}
	return ""
}

// releaseMessages follows a prompt of the person's.
func (c *Chat) releaseMessages() {
	if c.heldFor() != "" {
		c.log(record.KindMessagesReleased, record.MessagesReleased{})
	}
}

// mayWake keeps an agent from starting a chat that the person has stopped, or a helper that has lost its place.
func (c *Chat) mayWake(caller Caller) *messages.Error {
	switch {
	case caller.Chat == nil || !c.stopped():
		return nil
	case c.stoppedByPerson():
		return personRequired("wake a chat that they have stopped")
	}
	return caller.NoPlace
}

// mayRelease also keeps it from starting what waits for the person.
func (c *Chat) mayRelease(caller Caller) *messages.Error {
	refusal := c.mayWake(caller)
	if refusal == nil && caller.Chat != nil && c.heldFor() != "" {
		return personRequired("release the messages that are held for them")
	}
	return refusal
}

// maySet refuses a setting that only a running agent can take, if the caller may not start one.
func (c *Chat) maySet(caller Caller, request messages.Request) *messages.Error {
	switch request.(type) {
	case *messages.SetMode, *messages.SetModel, *messages.SetConfigOption:
		return c.mayWake(caller)
	}
	return nil
}

// applyHeld comes before the queue has taken in the record.
func (s *State) applyHeld(at int64, kind string, payload any) {
	switch p := payload.(type) {
	case record.StoppedBy:
		s.StoppedBy = p.ChatID
	case record.MessagesReleased, record.QueueResumed:
		for i := range s.Queue {
			s.release(i, at)
		}
	case record.QueueOrder:
		if i := s.waitingIndex(p.PromptID); i >= 0 && p.Next {
			s.release(i, at)
		}
	case record.Message:
		if i := s.waitingIndex(p.PromptID); i >= 0 && kind == record.KindUserMessage && (p.Result == nil || !p.Result.Read) {
			s.release(i, at)
		}
		s.applyExchange(at, kind, &p)
	}
}

func (s *State) release(i int, at int64) {
	if w := &s.Queue[i]; w.HeldFor != "" {
		w.Held, w.HeldFor, s.listed = false, "", nil
		s.personSpoke(at)
	}
}
