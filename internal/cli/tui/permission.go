package tui

import (
	"errors"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/ask"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// asked is the dialog of the oldest request, of which there must be one.
func (c *chat) asked() *ask.Dialog {
	if pending := c.detail.Pending[0]; c.dialog.PermissionID != pending.PermissionID {
		c.dialog = ask.Dialog{PendingPermission: pending}
	}
	return &c.dialog
}

func (c *chat) question() string {
	dialog := c.asked()
	if question := dialog.Question(); question != nil {
		return term.Line(question.Question) + " " + dialog.Choices() + ", /answer WORDS or /deny"
	}
	return "Allow " + term.Fit(term.Line(ask.Subject(dialog.Request)), 60) + "? " + dialog.Choices() + ", then Enter"
}

// shortAnswer takes a letter or a number as the answer to what is asked. Any other words are a steer.
func (c *chat) shortAnswer(text string) bool {
	if len(c.detail.Pending) == 0 {
		return false
	}
	trial := *c.asked()
	if _, err := trial.Pick(text); errors.Is(err, ask.ErrNotAnAnswer) {
		return false
	}
	c.respond(func(d *ask.Dialog) (*messages.RespondPermission, error) { return d.Pick(text) })
	return true
}

func (c *chat) allow(always bool) {
	c.respond(func(d *ask.Dialog) (*messages.RespondPermission, error) { return d.Allow(always) })
}

func (c *chat) deny(string) {
	c.respond(func(d *ask.Dialog) (*messages.RespondPermission, error) { return d.Deny(), nil })
}

func (c *chat) answer(text string) {
	c.respond(func(d *ask.Dialog) (*messages.RespondPermission, error) { return d.Answer(text) })
}

// respond acts only on the request that the person saw when they began to type.
func (c *chat) respond(act func(*ask.Dialog) (*messages.RespondPermission, error)) {
	switch {
	case len(c.detail.Pending) == 0:
		c.notice = "nothing is asked"
		return
	case c.detail.Pending[0].PermissionID != c.aimedAt:
		c.notice = "what is asked changed while you typed, so answer again"
		return
	}
	if response, err := act(c.asked()); err != nil {
		c.notice = err.Error()
	} else if response != nil {
		response.SessionID = c.SessionID
		c.do(response)
	}
}
