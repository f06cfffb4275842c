package talk

import (
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// unsent is a prompt that the daemon has not accepted yet.
type unsent struct {
	messages.Prompt
	// command is the /word with which it begins, until the agent is known to list that.
	command string
	// handed is set while the link has it, or the question about its command, and sees that through.
	handed bool
	// seq is where its row would have come.
	seq int64
	// release lets the program end.
	release func()
}

// Send sends a text as it is, whatever it begins with.
func (t *Talk) Send(text string) {
	t.composer.Remember(text)
	t.send(text, true, "")
}

// send puts text and the attachments in the outbox. It goes only if the agent lists command, unless that is empty.
func (t *Talk) send(text string, steer bool, command string) {
	blocks := t.attachments
	if strings.TrimSpace(text) != "" {
		blocks = append(messages.Text(text), blocks...)
	}
	if blocks == nil {
		return
	}
	prompt := messages.Prompt{SessionID: t.id, Blocks: blocks, Options: messages.PromptOptions{PromptID: uuid.NewString(), Steer: steer}}
	if before := t.doubted; before != nil && strings.TrimSpace(textOf(before.Blocks)) == strings.TrimSpace(text) {
		prompt.Options.PromptID, prompt.Options.Resend, t.doubted = before.Options.PromptID, true, nil
	}
	t.attachments, t.returned, t.outbox = nil, nil, append(t.outbox, &unsent{Prompt: prompt, command: command, seq: t.newest + 1, release: t.program.Hold()})
	t.deliver()
}

// deliver hands over what was entered, in its order, unless the chat is out of touch.
func (t *Talk) deliver() {
	for _, prompt := range t.outbox {
		switch {
		case !t.online:
			return
		case prompt.command != "":
			t.check(prompt)
			return
		case !prompt.handed:
			t.hand(prompt)
		}
	}
}

func (t *Talk) check(prompt *unsent) {
	if prompt.handed {
		return
	}
	prompt.handed = true
	name := prompt.command[1:]
	follow.Ask(t.program.Link, messages.Complete{SessionID: t.id, Kind: messages.CompleteCommand, Query: name}, func(listed *messages.Completions, _ error) {
		if slices.ContainsFunc(listed.Items, func(item messages.Completion) bool { return item.Name == name }) {
			prompt.command, prompt.handed = "", false
		} else {
			t.refuse(prompt, "unknown command /"+name+"; /help lists them, and //"+name+" sends it to the agent")
		}
		t.deliver()
	})
}

func (t *Talk) hand(prompt *unsent) {
	prompt.handed = true
	link := t.program.Link
	// Once it is accepted, the rows tell how it ends.
	link.Release(follow.Ask(link, prompt.Prompt, func(_ *messages.PromptResult, err error) {
		switch {
		case err == nil || !slices.Contains(t.outbox, prompt):
			t.arrived(prompt.Options.PromptID)
		case follow.Outage(err) == messages.OutageCutOff:
			t.doubted = &prompt.Prompt
			t.refuse(prompt, "it may have arrived, and runs once if you send it again as it is: "+err.Error())
		default:
			t.refuse(prompt, "not sent: "+err.Error())
		}
	}))
}

func (t *Talk) refuse(prompt *unsent, why string) {
	t.giveBack(prompt.Blocks, prompt.seq)
	t.notice = why
	t.arrived(prompt.Options.PromptID)
}

// arrived takes a prompt out of the outbox.
func (t *Talk) arrived(id string) {
	if i := slices.IndexFunc(t.outbox, func(p *unsent) bool { return p.Options.PromptID == id }); i >= 0 {
		t.outbox[i].release()
		t.outbox = slices.Delete(t.outbox, i, i+1)
		t.letGo()
	}
}
