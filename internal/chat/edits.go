package chat

import (
	"slices"
	"time"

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

// editPatience is how long the queue waits for an edit of which it hears no more.
const editPatience = 2 * time.Minute

// editQueue handles every op but withdraw. The blocks of an update have been stowed.
func (c *Chat) editQueue(from Ticket, caller Caller, edit *messages.EditQueue) {
	at := c.waitingIndex(edit.PromptID)
	result := messages.QueueEdited{SessionID: c.id, PromptID: edit.PromptID, Op: edit.Op, OK: at >= 0}
	_, unread := c.Steer(edit.PromptID)
	switch starts := edit.Op == messages.OpResume || edit.Op == messages.OpSendNow || edit.Op == messages.OpInterrupt; {
	case starts && c.mayRelease(caller) != nil:
		c.refuse(from, c.mayRelease(caller))
		return
	case starts && c.exhausted():
		c.refuse(from, c.overBudget())
		return
	case edit.Op == messages.OpResume:
		if result.OK = slices.ContainsFunc(c.Queue, func(w Waiting) bool { return w.Held }); result.OK {
			c.log(record.KindQueueResumed, record.QueueResumed{Queued: len(c.Queue)})
		}
	case edit.Op == messages.OpRestore:
		c.restore(from, caller, edit.PromptID)
		return
	case edit.Op == messages.OpSendNow && unread:
		c.hurry(from, edit.PromptID)
		return
	case at < 0:
	case edit.Op == messages.OpBeginEdit, edit.Op == messages.OpEndEdit:
		c.setEditing(edit.PromptID, edit.Op == messages.OpBeginEdit)
	case edit.Op == messages.OpUpdate:
		if err := c.update(caller, c.Queue[at].Message, edit); err != nil {
			c.refuse(from, err)
			return
		}
		c.setEditing(edit.PromptID, false)
	case edit.Op == messages.OpMove:
		c.move(at, *edit.Index, false)
	case edit.Op == messages.OpSendNow && c.takesSteers() && !c.Queue[at].MaybeRead: // as a steer it could be called withdrawn
		message := c.Queue[at].Message
		c.log(record.KindDequeued, record.Left{PromptID: message.PromptID, TurnID: message.TurnID, Queued: len(c.Queue) - 1})
		c.steer(message)
		c.hurry(from, message.PromptID)
		return
	case edit.Op == messages.OpInterrupt && c.working():
		c.putFirst(at)
		c.cancel()
		result.Sent = new(sentInterrupt)
	default:
		c.putFirst(at)
		result.Sent = new(sentNext)
	}
	c.reply(from, result)
}

// setEditing starts the wait for an edit anew, or ends it.
func (c *Chat) setEditing(promptID string, editing bool) {
	if editing {
		c.setAlarm(alarmEdit, promptID, editPatience)
	} else {
		c.setAlarm(alarmEdit, promptID, 0)
	}
	if i := c.waitingIndex(promptID); i >= 0 && c.Queue[i].Editing != editing {
		c.log(record.KindQueueEditing, record.QueueEditing{PromptID: promptID, Editing: editing})
	}
}

func (s *State) awaitsEdit() bool {
	return slices.ContainsFunc(s.Queue, func(w Waiting) bool { return w.Editing })
}

func (c *Chat) endEdits() {
	for i := range c.Queue {
		if c.Queue[i].Editing {
			c.setEditing(c.Queue[i].PromptID, false)
		}
	}
}

// putFirst has a prompt run next, even ahead of the steers that a cancel sends back.
func (c *Chat) putFirst(at int) {
	promptID := c.Queue[at].PromptID
	c.move(at, 0, true)
	c.setEditing(promptID, false)
	if len(c.Steers) > 0 {
		c.Returned[promptID] = true
	}
}

func (c *Chat) move(from, to int, next bool) {
	order := idsOf(c.Queue)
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
