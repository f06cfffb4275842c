package tui

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

type command struct {
	name, argument, help string
	run                  func(c *chat, arg string)
}

func commands() []command {
	return []command{
		{"/withdraw", "", "take the last unread steer back into the composer (Ctrl-X)", (*chat).withdraw},
		{"/now", "[N]", "have that steer, or queued prompt N, read now (Ctrl-S)", (*chat).sendNow},
		{"/cancel", "", "cancel the turn (Esc)", (*chat).cancel},
		{"/queue", "TEXT", "send after this turn, not into it", func(c *chat, text string) { c.send(text, false) }},
		{"/remove", "N", "remove queued prompt N", (*chat).remove},
		{"/restore", "", "bring back the prompt that was removed last", func(c *chat, _ string) { c.edit(messages.OpRestore, "", "no removed prompt is kept") }},
		{"/resume", "", "go on with a turn that was cut off, and run the held prompts", (*chat).resume},
		{"/allow", "", "allow what is asked (y)", func(c *chat, _ string) { c.allow(false) }},
		{"/always", "", "allow it from now on (a)", func(c *chat, _ string) { c.allow(true) }},
		{"/deny", "", "deny it (n)", (*chat).deny},
		{"/answer", "TEXT", "answer a question", (*chat).answer},
		{"/attach", "FILE", "add an image or a file to the next prompt", (*chat).attach},
		{"/model", "MODEL", "change the model", func(c *chat, id string) { c.do(messages.SetModel{SessionID: c.SessionID, ModelID: id}) }},
		{"/mode", "MODE", "change the mode", func(c *chat, id string) { c.do(messages.SetMode{SessionID: c.SessionID, ModeID: id}) }},
		{"/policy", "POLICY", "change what is allowed without asking", func(c *chat, policy string) {
			c.do(messages.SetPolicy{SessionID: c.SessionID, Policy: messages.Policy(policy)})
		}},
		{"/watch", "", "go on with a paused watch", func(c *chat, _ string) { c.do(messages.ResumeWatch{SessionID: c.SessionID}) }},
		{"/take-over", "[fork|open]", "make a watched chat take prompts", func(c *chat, ifLive string) {
			c.do(messages.TakeOver{SessionID: c.SessionID, IfLive: ifLive})
		}},
		{"/help", "", "list the commands", (*chat).help},
		{"/quit", "", "leave the chat running (Ctrl-C)", func(c *chat, _ string) { c.leave(nil) }},
	}
}

func (cmd command) usage() string { return strings.TrimSpace(cmd.name + " " + cmd.argument) }

func (cmd command) needsArgument() bool { return cmd.argument != "" && cmd.argument[0] != '[' }

// completions are the commands that begin with what was typed.
func completions(typed string) []command {
	return slices.DeleteFunc(commands(), func(cmd command) bool { return typed == "" || !strings.HasPrefix(cmd.name, typed) })
}

func (c *chat) help(string) {
	c.rows.say("")
	for _, cmd := range commands() {
		c.rows.say(fmt.Sprintf("%-15s %s", cmd.usage(), cmd.help))
	}
	c.rows.say("Ctrl-J or Alt-Enter adds a line. // sends a slash to the agent.")
}

// do makes a request whose effect shows in the chat.
func (c *chat) do(req messages.Request) {
	request(c, req, func(_ *jsonx.Raw, err error) {
		if err != nil {
			c.notice = err.Error()
		}
		c.refresh()
	})
}

func (c *chat) cancel(string) { c.do(messages.Cancel{SessionID: c.SessionID}) }

func (c *chat) resume(string) {
	if d := &c.detail; d.CutOff != "" || d.WaitsFor != "" {
		c.do(messages.ResumeChat{SessionID: c.SessionID, Now: d.WaitsFor != ""})
	} else {
		c.edit(messages.OpResume, "", "nothing is held")
	}
}

func (c *chat) edit(op, promptID, tooLate string) {
	seq := c.rows.seqOf(promptID) // its row goes before the answer comes
	request(c, messages.EditQueue{SessionID: c.SessionID, Op: op, PromptID: promptID}, func(edited *messages.QueueEdited, err error) {
		switch {
		case err != nil:
			c.notice = err.Error()
		case edited.Pending:
			c.notice = "the agent has not answered yet; if the steer goes, Up brings back what you typed"
		case edited.Reason != "":
			c.notice = "it has to wait: " + edited.Reason
		case !edited.OK:
			c.notice = tooLate
		case op == messages.OpWithdraw:
			c.giveBack(edited.Prompt, seq)
			c.notice = "taken back: the agent never saw it"
		}
	})
}

func (c *chat) editSteer(op, tooLate string) {
	for _, row := range slices.Backward(c.rows.open) {
		if isUnread(row) {
			c.edit(op, row.Prompt.PromptID, tooLate)
			return
		}
	}
	c.notice = "there is no unread steer"
}

func (c *chat) withdraw(string) {
	c.editSteer(messages.OpWithdraw, "not taken back: the agent has read the steer, or will")
}

func (c *chat) sendNow(place string) {
	if place == "" {
		c.editSteer(messages.OpSendNow, "the steer could not be hurried")
	} else if id, ok := c.queued(place); ok {
		c.edit(messages.OpSendNow, id, "that prompt has left the queue")
	}
}

func (c *chat) remove(place string) {
	if id, ok := c.queued(place); ok {
		request(c, messages.RemoveQueued{SessionID: c.SessionID, PromptID: id}, func(removed *messages.QueueRemoved, err error) {
			switch {
			case err != nil:
				c.notice = err.Error()
			case removed.Removed:
				c.notice = "removed; /restore brings it back"
			default:
				c.notice = "that prompt has left the queue"
			}
		})
	}
}

func (c *chat) queued(place string) (promptID string, ok bool) {
	n, err := strconv.Atoi(place)
	if err != nil || n < 1 || n > len(c.detail.Queue) {
		c.notice = "the queue has no place " + place
		return "", false
	}
	return c.detail.Queue[n-1].PromptID, true
}

func (c *chat) attach(path string) {
	if block, err := c.Attachment(c.ctx, path); err != nil {
		c.notice = "cannot attach it: " + err.Error()
	} else {
		c.attachments = append(c.attachments, block)
	}
}
