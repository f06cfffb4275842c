package talk

import (
	"errors"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/ask"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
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

// Shown notes that the frame which is being drawn shows what the chat asks. Nothing else can be answered.
func (t *Talk) Shown() {
	step := ""
	if len(t.detail.Pending) > 0 {
		step = t.asked().Step()
	}
	t.show(step)
}

// Hidden notes that the frame does not.
func (t *Talk) Hidden() { t.show("") }

func (t *Talk) show(step string) {
	if step != t.step {
		t.step, t.stepAt, t.shownAsk = step, time.Now(), ""
	}
	if time.Since(t.stepAt) >= ask.Glance {
		t.shownAsk = step
	}
}

// asked is the dialog of the oldest request, of which there must be one.
func (t *Talk) asked() *ask.Dialog {
	if pending := t.detail.Pending[0]; t.dialog.PermissionID != pending.PermissionID {
		t.dialog = ask.Dialog{PendingPermission: pending}
	}
	return &t.dialog
}

// Answerable reports whether what is asked has been on the screen long enough for a key to answer it.
func (t *Talk) Answerable() bool { return len(t.detail.Pending) > 0 && t.shownAsk == t.asked().Step() }

// Question says what is asked and what answers it, or is "".
func (t *Talk) Question() string {
	if len(t.detail.Pending) == 0 {
		return ""
	}
	if !t.Answerable() {
		return "…"
	}
	dialog := t.asked()
	if question := dialog.Question(); question != nil {
		return term.Line(question.Question) + " " + strings.TrimPrefix(dialog.Choices()+", /answer WORDS or /deny", ", ")
	}
	return "Allow " + term.Fit(term.Line(ask.Subject(dialog.Request)), 60) + "? " + dialog.Choices() + ", then Enter"
}

// shortAnswer takes a letter or a number as the answer to what is asked. Any other words are a steer.
func (t *Talk) shortAnswer(text string) bool {
	trial := t.dialog
	if len(t.detail.Pending) > 0 {
		trial = *t.asked()
	} else if t.step == "" && time.Since(t.stepAt) >= ask.Glance { // any sooner, it is a doubled answer
		return false
	}
	if _, err := trial.Pick(text); errors.Is(err, ask.ErrNotAnAnswer) {
		return false
	}
	t.respond(func(d *ask.Dialog) (*messages.RespondPermission, error) { return d.Pick(text) })
	return true
}

// Pick answers by a single key, such as y or 2, which leaves the draft alone.
func (t *Talk) Pick(key string) {
	aimedAt := t.aimedAt
	t.aimedAt, t.notice = t.shownAsk, ""
	t.respond(func(d *ask.Dialog) (*messages.RespondPermission, error) { return d.Pick(key) })
	t.aimedAt = aimedAt
}

func (t *Talk) allow(always bool) {
	t.respond(func(d *ask.Dialog) (*messages.RespondPermission, error) { return d.Allow(always) })
}

func (t *Talk) deny(string) {
	t.respond(func(d *ask.Dialog) (*messages.RespondPermission, error) { return d.Deny(), nil })
}

func (t *Talk) answer(text string) {
	t.respond(func(d *ask.Dialog) (*messages.RespondPermission, error) { return d.Answer(text) })
}

// respond acts only on the request that the person saw when they began to type.
func (t *Talk) respond(act func(*ask.Dialog) (*messages.RespondPermission, error)) {
	switch {
	case len(t.detail.Pending) == 0:
		t.notice = "nothing is asked"
		return
	case t.asked().Step() != t.aimedAt:
		t.notice = "what is asked changed while you typed, so answer again"
		return
	}
	if response, err := act(t.asked()); err != nil {
		t.notice = err.Error()
	} else if response != nil {
		response.SessionID = t.id
		t.do(response)
	}
}
