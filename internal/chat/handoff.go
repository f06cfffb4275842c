package chat

import (
	"cmp"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Departure is what was found of a conversation that is being handed off.
type Departure struct {
	record.HandedOff
	// Command goes on with it.
	Command string
	// Outside is as in [Findings].
	Outside []string
	Err     *messages.Error
}

// HandOff ends the agent. The answer waits for [Chat.Depart].
func (c *Chat) HandOff(from Ticket, caller Caller, force bool) Step {
	if refusal := cmp.Or(c.closing, c.mayHandOff(caller, force)); refusal != nil {
		c.refuse(from, refusal)
		return c.finish()
	}
	if !c.elsewhere() {
		c.kill(Ticket{}, false)
	}
	c.adoption.handers = append(c.adoption.handers, from)
	return c.finish()
}

func (c *Chat) mayHandOff(caller Caller, force bool) *messages.Error {
	name := c.Row.Name
	switch {
	case caller.Chat != nil:
		return personRequired("hand a chat off")
	case !c.Rules.SharesConversation:
		return rpcerr.Refused("handoff.unsupported", "only a chat on Claude Code can be handed off, and %s is on the harness %s", name, c.Row.Harness)
	case c.Reading() == ReadRest:
		return c.stillReading()
	case c.elsewhere():
	case !force && c.unfinishedWork() != "":
		return rpcerr.Refused("handoff.busy", "%s has %s; wait for that, or force the handoff, which ends its work and holds the prompts that wait", name, c.unfinishedWork())
	case c.Resume.ID == "":
		return rpcerr.Refused("handoff.no_conversation", "%s has no conversation yet; send it a prompt first", name)
	case c.Resume.Copy:
		return rpcerr.Refused("handoff.no_conversation", "%s is a copy that gets a conversation of its own with its first turn; send it a prompt first", name)
	}
	return nil
}

// unfinishedWork names what the end of the agent would cut off.
func (c *Chat) unfinishedWork() string {
	switch {
	case c.working():
		return "a turn under way"
	case c.nextWaiting() >= 0:
		return "queued prompts"
	case c.occupied():
		return "work in the background"
	}
	return ""
}

// elsewhere reports whether the conversation is out of the chat's hands, or on its way out.
func (c *Chat) elsewhere() bool { return c.Source != nil || len(c.adoption.handers) > 0 }

func (c *Chat) handingOff() *messages.Error {
	if len(c.adoption.handers) == 0 {
		return nil
	}
	return rpcerr.Refused("watch.read_only", "the chat %s is being handed off; take it over once that is done", c.Row.Name)
}

// Departing reports whether a handoff waits for nothing but a [Departure]: the agent will write no more.
func (c *Chat) Departing() bool { return len(c.adoption.handers) > 0 && c.Process.Phase == absent }

// Depart makes a departing chat a watched one, and answers those who asked.
func (c *Chat) Depart(found Departure) Step {
	if found.Err == nil {
		c.unpause()
		c.logStatus() // first, or a torn write would leave the watch paused
	}
	if found.Err == nil && c.Source == nil {
		c.noteOutside(found.Outside)
		c.log(record.KindHandedOff, found.HandedOff)
	}
	for _, ticket := range c.adoption.handers {
		if found.Err != nil {
			c.refuse(ticket, found.Err)
		} else {
			c.reply(ticket, messages.HandedOff{Summary: c.Summary(), Command: found.Command})
		}
	}
	c.adoption.handers = nil
	return c.finish()
}
