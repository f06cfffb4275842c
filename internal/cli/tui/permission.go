package tui

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/ask"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/rows"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// asking keeps an answer to what the person has seen.
type asking struct {
	// dialog is that of the request that was last asked about.
	dialog ask.Dialog
	// step is the [ask.Dialog.Step] on the screen, and stepAt when it came, or when the last one went.
	step   string
	stepAt time.Time
	// shownAsk is step once it has been there for a glance, and aimedAt what that was when the draft began.
	shownAsk, aimedAt string
}

// showAsk notes what the frame that is being drawn asks.
func (c *chat) showAsk() {
	step := ""
	if len(c.detail.Pending) > 0 {
		step = c.asked().Step()
	}
	if step != c.step {
		c.step, c.stepAt, c.shownAsk = step, time.Now(), ""
	}
	if time.Since(c.stepAt) >= ask.Glance {
		c.shownAsk = step
	}
}

// recallAsks prints the waiting requests whose rows are older than a page.
func (c *chat) recallAsks(page *messages.Transcript) {
	for _, pending := range page.Session.Pending {
		if slices.ContainsFunc(page.Rows, func(row messages.Row) bool {
			return row.Permission != nil && row.Permission.PermissionID == pending.PermissionID
		}) {
			continue
		}
		for _, line := range c.pen().Row(rows.Asked(pending)) {
			c.rows.say(line.String())
		}
	}
}

// asked is the dialog of the oldest request, of which there must be one.
func (c *chat) asked() *ask.Dialog {
	if pending := c.detail.Pending[0]; c.dialog.PermissionID != pending.PermissionID {
		c.dialog = ask.Dialog{PendingPermission: pending}
	}
	return &c.dialog
}

func (c *chat) question() string {
	dialog := c.asked()
	if c.shownAsk == "" {
		return "…"
	}
	if question := dialog.Question(); question != nil {
		return term.Line(question.Question) + " " + strings.TrimPrefix(dialog.Choices()+", /answer WORDS or /deny", ", ")
	}
	return "Allow " + term.Fit(term.Line(ask.Subject(dialog.Request)), 60) + "? " + dialog.Choices() + ", then Enter"
}

// shortAnswer takes a letter or a number as the answer to what is asked. Any other words are a steer.
func (c *chat) shortAnswer(text string) bool {
	trial := c.dialog
	if len(c.detail.Pending) > 0 {
		trial = *c.asked()
	} else if c.step == "" && time.Since(c.stepAt) >= ask.Glance { // any sooner, it is a doubled answer
		return false
	}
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
	case c.asked().Step() != c.aimedAt:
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
