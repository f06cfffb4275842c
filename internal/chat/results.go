package chat

import (
	"bytes"
	"maps"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// maxTaken is the most results that one request takes.
	maxTaken = 10
	// keptRead is how many turns a lead remembers as read before their results have come.
	keptRead = 2 * messages.MaxMarked
)

// Inbox is what a lead knows of its helpers' results, beside those in its queue.
type Inbox struct {
	// Latest holds the last result of each helper, by its id. A helper delivers in order, so that tells a repeat for good.
	Latest map[string]Arrival `json:"latest,omitempty"`
	// Read are the ids of turns whose replies it has read, oldest first.
	Read []string `json:"read,omitempty"`
}

// Arrival places a result among its helper's. The time counts too, since a chat that is made again can have the same id.
type Arrival struct {
	TurnSeq int64 `json:"turnSeq"`
	EndedAt int64 `json:"endedAt"`
}

// senderOf is the id of the chat that is proven to have sent a message, if any.
func senderOf(m *record.Message) string {
	if p := m.Meta.Provenance; p != nil && p.Kind == "session_message" {
		return p.From
	}
	return ""
}

// resultID is the prompt id of a turn's result.
func resultID(turnID string) string { return "result:" + turnID }

// receive queues a result, even beyond the queue's bound and the budget: its helper has nowhere else to put it.
func (c *Chat) receive(from Ticket, caller Caller, r *messages.DeliverResult) {
	if caller.Chat == nil || caller.Chat.LeadID != c.id {
		c.refuse(from, rpcerr.Refused("result.not_a_helper", "only a helper of %s can give it a result", c.Row.Name))
		return
	}
	c.reply(from, messages.Empty{})
	if latest, known := c.Inbox.Latest[caller.Chat.SessionID]; known && r.TurnSeq <= latest.TurnSeq && r.EndedAt <= latest.EndedAt {
		return
	}
	message := c.message(caller, &Prompt{Blocks: messages.Text(r.Text), Options: messages.PromptOptions{PromptID: resultID(r.TurnID)}})
	message.Result = &record.Result{TurnID: r.TurnID, TurnSeq: r.TurnSeq, EndedAt: r.EndedAt, Status: r.Status}
	switch {
	case slices.Contains(c.Inbox.Read, r.TurnID):
		c.logRead(message)
	case c.holds(&message):
	case c.stopped(): // by an agent, which has no more use for its work
		message.Held, message.Position = true, len(c.Queue)+1
		c.log(record.KindQueued, message)
	default:
		c.enqueue(message)
	}
}

// logRead shows a result that the model has got by other means as a steer that was read, and sends nothing.
func (c *Chat) logRead(message record.Message) {
	if c.waitingIndex(message.PromptID) >= 0 {
		c.log(record.KindDequeued, record.Left{PromptID: message.PromptID, TurnID: message.TurnID, Queued: len(c.Queue) - 1})
	}
	result := *message.Result
	result.Read = true
	message.Result, message.Steer, message.Position, message.Held, message.HeldFor = &result, true, 0, false, ""
	message.Exchanges = nil // a lead that asks and waits many times in one turn is in no loop
	if c.Row.Turn != nil {
		message.TurnID = c.Row.Turn.TurnID
	}
	c.log(record.KindUserMessage, message)
	c.log(record.KindSteerRead, record.SteerEnd{PromptID: message.PromptID, TurnID: message.TurnID})
	c.settle(message.PromptID, nil, nil)
	delete(c.Taken, message.PromptID)
}

// readQueued logs as read the queued results that are picked.
func (c *Chat) readQueued(picked func(*Waiting) bool) {
	for _, w := range slices.Clone(c.Queue) {
		if w.Result != nil && picked(&w) {
			c.logRead(w.Message)
		}
	}
}

// fromInside refuses a request for the lead's results that is not its agent's.
func (c *Chat) fromInside(from Ticket, caller Caller) bool {
	inside := caller.Chat != nil && caller.Chat.SessionID == c.id
	if !inside {
		c.refuse(from, rpcerr.Refused("result.not_the_lead", "only a connection from inside %s can read results for it", c.Row.Name))
	}
	return inside
}

// takeResults leaves them in the queue until they are settled. So if the agent is lost, and with it the note of what it took, they still wait.
func (c *Chat) takeResults(from Ticket, caller Caller, r *messages.TakeResults) {
	if !c.fromInside(from, caller) {
		return
	}
	taken := messages.Results{Results: []messages.HelperResult{}}
	repeat := slices.Contains(slices.Collect(maps.Values(c.Taken)), r.RequestID)
	for i := range c.Queue {
		w := &c.Queue[i]
		switch by := c.Taken[w.PromptID]; {
		case w.Result == nil, w.HeldFor != "", by != "" && by != r.RequestID, len(r.From) > 0 && !slices.Contains(r.From, senderOf(&w.Message)):
		case by == "" && (repeat || len(taken.Results) == maxTaken):
			taken.More++
		default:
			c.Taken[w.PromptID] = r.RequestID
			taken.Results = append(taken.Results, messages.HelperResult{
				SessionID: senderOf(&w.Message), Name: w.Meta.Provenance.FromName, TurnID: w.Result.TurnID, Status: w.Result.Status, Text: w.Text,
			})
		}
	}
	c.reply(from, taken)
}

func (c *Chat) settleResults(from Ticket, caller Caller, r *messages.SettleResults) {
	if !c.fromInside(from, caller) {
		return
	}
	if r.Read {
		c.readQueued(func(w *Waiting) bool { return c.Taken[w.PromptID] == r.RequestID })
	}
	maps.DeleteFunc(c.Taken, func(_, by string) bool { return by == r.RequestID })
	c.reply(from, messages.Empty{})
}

// noteResults finds the taken results that the agent shows as a tool's output, so that their cards follow that call.
func (c *Chat) noteResults(update *agent.Update) {
	if len(c.Taken) > 0 && update.Kind == record.KindToolCallUpdate {
		c.readQueued(func(w *Waiting) bool {
			return c.Taken[w.PromptID] != "" && bytes.Contains(update.Body, []byte(agent.ResultOpening+w.Meta.Provenance.FromName+" "))
		})
	}
}

// reviewResults comes before the end of a turn. If that has completed, the model has read what it took,
// and is fit again for the results that a failure or a stop has held.
func (c *Chat) reviewResults(completed bool) {
	if completed && len(c.Taken) > 0 {
		c.readQueued(func(w *Waiting) bool { return c.Taken[w.PromptID] != "" })
	}
	clear(c.Taken)
	for i := 0; completed && c.Process.Phase == up && i < len(c.Queue); i++ {
		if w := &c.Queue[i]; w.Result != nil && w.Held && w.HeldFor == "" && !w.MaybeRead {
			c.move(i, i, true)
		}
	}
}

// keepUnsent comes before the end of a turn. A result that no model has seen waits again, since nobody would send it anew.
func (c *Chat) keepUnsent() bool {
	unsent := c.Current != nil && c.Current.Result != nil && !c.Turn.WithAgent && c.leftOff().Reached == record.ReachedNothing
	if unsent {
		message, result := *c.Current, *c.Current.Result
		result.Again = true
		message.Result, message.PromptID, message.TurnID = &result, c.newID(), c.newID() // the old ones are about to have their ending
		c.putBack(message)
	}
	return unsent
}

func (c *Chat) markRead(from Ticket, caller Caller, turnIDs []string) {
	if !c.fromInside(from, caller) {
		return
	}
	c.readQueued(func(w *Waiting) bool { return slices.Contains(turnIDs, w.Result.TurnID) })
	toCome := slices.DeleteFunc(slices.Clone(turnIDs), func(id string) bool { return c.Knows(resultID(id)) || slices.Contains(c.Inbox.Read, id) })
	if len(toCome) > 0 {
		c.log(record.KindResultRead, record.ResultRead{TurnIDs: toCome})
	}
	c.reply(from, messages.Empty{})
}

func (s *State) applyInbox(payload any) {
	in := &s.Inbox
	switch p := payload.(type) {
	case record.ResultRead:
		in.Read = append(in.Read, p.TurnIDs...)
		in.Read = slices.Delete(in.Read, 0, max(len(in.Read)-keptRead, 0))
	case record.Message:
		if p.Result == nil {
			return
		}
		if in.Latest == nil {
			in.Latest = map[string]Arrival{}
		}
		latest := in.Latest[senderOf(&p)]
		in.Latest[senderOf(&p)] = Arrival{TurnSeq: max(latest.TurnSeq, p.Result.TurnSeq), EndedAt: max(latest.EndedAt, p.Result.EndedAt)}
		in.Read = slices.DeleteFunc(in.Read, func(id string) bool { return id == p.Result.TurnID })
	}
}
