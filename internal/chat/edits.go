package chat

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// How a prompt was hurried.
const (
	sentNow       = "now"
	sentSteer     = "steer"
	sentNext      = "next"
	sentInterrupt = "interrupt"
)

// editQueue handles every op but withdraw. The blocks of an update have been stowed.
func (c *Chat) editQueue(from Ticket, caller Caller, edit *messages.EditQueue) {
	at := c.waitingIndex(edit.PromptID)
	result := messages.QueueEdited{SessionID: c.id, PromptID: edit.PromptID, Op: edit.Op, OK: at >= 0}
	_, unread := c.Steer(edit.PromptID)
	switch {
	case edit.Op == messages.OpResume:
		if result.OK = slices.ContainsFunc(c.Queue, func(w Waiting) bool { return w.Held }); result.OK {
			c.log(record.KindQueueResumed, record.QueueResumed{Queued: len(c.Queue)})
		}
	case edit.Op == messages.OpSendNow && unread:
		c.hurry(from, result)
		return
	case at < 0:
	case edit.Op == messages.OpUpdate:
		if err := c.update(caller, c.Queue[at].Message, edit); err != nil {
			c.refuse(from, err)
			return
		}
	case edit.Op == messages.OpMove:
		c.move(at, *edit.Index, false)
	case edit.Op == messages.OpSendNow && c.takesSteers() && !c.Queue[at].MaybeRead: // as a steer it could be called withdrawn
		message := c.Queue[at].Message
		c.log(record.KindDequeued, record.Left{PromptID: message.PromptID, TurnID: message.TurnID, Queued: len(c.Queue) - 1})
		c.steer(message)
		result.Sent = new(sentSteer)
	case edit.Op == messages.OpInterrupt && c.working():
		c.move(at, 0, true)
		c.cancel()
		result.Sent = new(sentInterrupt)
	default:
		c.move(at, 0, true)
		result.Sent = new(sentNext)
	}
	c.reply(from, result)
}

// hurry makes the agent read an unread steer at once, if it can.
func (c *Chat) hurry(from Ticket, result messages.QueueEdited) {
	result.OK, result.Sent = true, new(sentSteer)
	if !c.SteersSent[result.PromptID] || c.Process.Phase != up {
		c.reply(from, result)
		return
	}
	key := c.newID()
	c.ask(from, key, "", agent.SendNow{Key: key, PromptID: result.PromptID})
}

// hurried is the result of a [Chat.hurry] that the agent has answered.
func (c *Chat) hurried(promptID string, err *messages.Error) messages.QueueEdited {
	result := messages.QueueEdited{SessionID: c.id, PromptID: promptID, Op: messages.OpSendNow}
	_, unread := c.Steer(promptID)
	if err == nil {
		result.OK, result.Sent = true, new(sentNow)
	} else if unread {
		result.OK, result.Sent = true, new(sentSteer)
	}
	return result
}

func (c *Chat) move(from, to int, next bool) {
	order := make([]string, len(c.Queue))
	for i := range c.Queue {
		order[i] = c.Queue[i].PromptID
	}
	id := order[from]
	order = slices.Delete(order, from, from+1)
	order = slices.Insert(order, min(max(to, 0), len(order)), id)
	c.log(record.KindQueueOrder, record.QueueOrder{PromptID: id, Order: order, Next: next})
}

// update rewrites a queued prompt, which is from then on its editor's.
func (c *Chat) update(caller Caller, old record.Message, edit *messages.EditQueue) *messages.Error {
	blocks := edit.Prompt
	if blocks == nil {
		blocks = slices.DeleteFunc(slices.Clone(old.Prompt), func(b messages.Block) bool {
			return b.Type == "text" || (b.Type == "image" && edit.Images != nil && !slices.Contains(edit.Images, b.BlobID))
		})
		if transcript.OneLine(*edit.Text, 1) != "" {
			blocks = append(messages.Text(*edit.Text), blocks...)
		}
	}
	if len(blocks) == 0 {
		return rpcerr.Params("invalid_params", "the edit would leave the prompt empty; remove it instead")
	}
	message := c.message(caller, &Prompt{Blocks: blocks, Options: messages.PromptOptions{PromptID: old.PromptID}})
	message.TurnID, message.MaybeRead = old.TurnID, old.MaybeRead
	c.log(record.KindQueueUpdated, message)
	return nil
}
