package chat

import (
	"cmp"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// maxQueued is the number of prompts that may wait in one chat.
const maxQueued = 1000

// Prompt is a prompt whose images and files have been stowed.
type Prompt struct {
	Blocks  []messages.Block
	Options messages.PromptOptions
	// Earlier is the ending that the log holds for its id, if that was searched.
	Earlier *Ending
}

// Knows reports whether a prompt id waits, runs or ended lately.
func (c *Chat) Knows(promptID string) bool {
	return c.unfinished(promptID) != nil || c.ending(promptID) != nil
}

// KnowsAll reports whether the log holds no prompt that [Chat.Knows] does not.
func (c *Chat) KnowsAll() bool { return len(c.Endings) < keptEndings && c.Row.ParentID == "" }

// Prompt accepts a prompt, unless its id is known.
func (c *Chat) Prompt(from Ticket, caller Caller, prompt Prompt) Step {
	id := prompt.Options.PromptID
	switch ending := cmp.Or(c.ending(id), prompt.Earlier); {
	case c.closing != nil:
		c.refuse(from, c.closing)
	case c.elsewhere():
		c.refuse(from, c.readOnly(messages.Prompt{}))
	case c.unfinished(id) != nil:
		c.accept(from, id, true)
	case ending != nil:
		c.step.Accepted = append(c.step.Accepted, Reply{To: from, Result: &messages.PromptAccepted{
			SessionID: c.id, PromptID: id, TurnID: ending.TurnID, State: "started", Duplicate: true,
		}})
		c.answerPrompt(from, ending, messages.PromptOutcome{Duplicate: true, Status: ending.Status}, nil, nil)
	case c.overBudget() != nil:
		c.refuse(from, c.overBudget())
	case !c.stoppedByPerson() && c.mayWake(caller) != nil: // for the person's stop it is held instead
		c.refuse(from, c.mayWake(caller))
	case prompt.Options.SteerOnly && !c.takesSteers():
		c.refuse(from, rpcerr.Params("steer.unavailable", "the chat has no running turn that takes a steer"))
	case len(c.Queue)+len(c.Steers) >= maxQueued:
		c.refuse(from, rpcerr.Refused("queue_full", "%d prompts already wait in this chat, which is the limit", maxQueued))
	default:
		message := c.message(caller, &prompt)
		switch {
		case c.holds(&message):
		case (prompt.Options.Steer || prompt.Options.SteerOnly) && c.takesSteers():
			c.steer(message)
		case c.working() || c.nextWaiting() >= 0: // the next one may wait for an edit
			c.enqueue(message)
		default:
			c.startTurn(message)
		}
		if !message.FromAgent {
			c.releaseMessages()
		}
		c.accept(from, message.PromptID, false)
		if c.Opening != nil {
			c.Opening.Prompted = true
		}
	}
	return c.finish()
}

func (c *Chat) message(caller Caller, prompt *Prompt) record.Message {
	provenance := prompt.Options.Provenance
	// A sender that is gone or unproven has no name to be shown under.
	if provenance == nil && caller.Chat != nil && caller.Chat.Name != "" && caller.Chat.SessionID != c.id {
		provenance = &messages.Provenance{Kind: "session_message", From: caller.Chat.SessionID, FromName: caller.Chat.Name, To: c.id}
	}
	message := record.Message{
		Text: wordsOf(prompt.Blocks), Prompt: prompt.Blocks, Images: imagesOf(prompt.Blocks), Client: caller.Label,
		PromptID: prompt.Options.PromptID, TurnID: c.newID(), Awaited: prompt.Options.Awaited && caller.Chat != nil,
		FromAgent: provenance != nil || caller.Chat != nil, Meta: record.MessageMeta{Provenance: provenance}, Exchanges: c.exchanges(caller.Chat),
	}
	if message.PromptID == "" {
		message.PromptID = c.newID()
	}
	message.Senders = transcript.Context{Names: []string{c.Row.Name}, Chats: caller.Listed}.Senders(&message)
	return message
}

// unfinished finds a prompt that waits or runs.
func (c *Chat) unfinished(promptID string) *record.Message {
	if c.Current != nil && c.Current.PromptID == promptID {
		return c.Current
	}
	if i := c.waitingIndex(promptID); i >= 0 {
		return &c.Queue[i].Message
	}
	if steer, ok := c.Steer(promptID); ok {
		return &steer
	}
	return nil
}

// accept says where an unfinished prompt stands, and makes the request wait for its ending.
func (c *Chat) accept(to Ticket, promptID string, duplicate bool) {
	message := c.unfinished(promptID)
	accepted := &messages.PromptAccepted{SessionID: c.id, PromptID: promptID, TurnID: message.TurnID, State: "started", Duplicate: duplicate}
	if i := c.waitingIndex(promptID); i >= 0 {
		accepted.State, accepted.Queued, accepted.Position, accepted.Held = "queued", true, i+1, message.Held
		accepted.HeldFor = message.HeldFor
	} else if message.Steer {
		accepted.State, accepted.Steer = stopSteered, true
	}
	c.step.Accepted = append(c.step.Accepted, Reply{To: to, Result: accepted})
	c.waiters[promptID] = append(c.waiters[promptID], waiter{to, duplicate})
}
