package cli

import (
	"context"
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/ask"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/rows"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// asker puts a chat's pending permissions to the person, one at a time.
// With nobody at a terminal it says how to answer them from a shell.
type asker struct {
	*app
	chat     messages.Summary
	keyboard *term.Keyboard

	waiting []*ask.Dialog
	// seen keeps a request that was both listed and announced from being asked twice.
	seen map[string]bool
	// shown is the [ask.Dialog.Step] that was last shown in full, and shownAt when.
	shown   string
	shownAt time.Time
	// typed is set while waiting[0] is being asked.
	typed      <-chan string
	stopTyping func()
}

func (a *app) newAsker(chat messages.Summary) *asker {
	k := &asker{app: a, chat: chat, seen: map[string]bool{}}
	if a.Err.IsTerminal() && !a.json {
		k.keyboard = term.NewKeyboard(a.stdin)
	}
	return k
}

func (k *asker) add(pending messages.PendingPermission) {
	if k.seen[pending.PermissionID] {
		return
	}
	k.seen[pending.PermissionID] = true
	k.waiting = append(k.waiting, &ask.Dialog{PendingPermission: pending})
	if k.keyboard != nil && k.keyboard.InBackground() {
		k.keyboard = nil
	}
	if k.keyboard == nil {
		k.announce(pending.Request)
	}
}

func (k *asker) announce(req messages.PermissionRequest) {
	what := "permission"
	if len(req.Questions) > 0 {
		what = "an answer"
	}
	k.note(term.Yellow, "waiting for %s: %s", what, describeRequest(req))
	k.note(term.Dim, "answer with: %s", answerCommands(k.chat.Name, req))
}

// decided drops a request that was answered elsewhere, or cancelled.
func (k *asker) decided(decision transcript.Decided) {
	k.seen[decision.PermissionID] = true
	i := slices.IndexFunc(k.waiting, func(d *ask.Dialog) bool { return d.PermissionID == decision.PermissionID })
	if i < 0 {
		return
	}
	if i == 0 {
		k.hush()
	}
	req := k.waiting[i].Request
	k.waiting = slices.Delete(k.waiting, i, i+1)
	switch {
	case decision.Outcome.OptionID == "":
		k.note(term.Dim, "no longer asked: %s", ask.Subject(req))
	case transcript.Allows(req, decision.Outcome.OptionID):
		k.note(term.Dim, "allowed by another client: %s", ask.Subject(req))
	default:
		k.note(term.Dim, "denied by another client: %s", ask.Subject(req))
	}
}

// hush stops listening to the keyboard.
func (k *asker) hush() {
	if k.typed != nil {
		k.stopTyping()
		k.typed = nil
		k.Err.EndLine()
	}
}

// ask shows the next question, unless it is on the screen's last line already.
// It takes an answer only after a glance, for which the pulse calls it again.
func (k *asker) ask() {
	switch {
	case k.keyboard == nil || len(k.waiting) == 0:
	case k.shown != k.waiting[0].Step():
		k.show(k.waiting[0])
		k.shown, k.shownAt = k.waiting[0].Step(), time.Now()
	case time.Since(k.shownAt) < ask.Glance:
	case k.typed == nil:
		k.typed, k.stopTyping = k.keyboard.Listen()
		k.prompt(k.waiting[0])
	case !k.Err.MidLine():
		k.prompt(k.waiting[0])
	}
}

func (k *asker) show(dialog *ask.Dialog) {
	var pen draw.Pen
	var lines []term.Spans
	if question := dialog.Question(); question != nil {
		lines = append(pen.Reason(dialog.Request), pen.Question(question)...)
	} else {
		lines = pen.Row(rows.Asked(dialog.PendingPermission))
	}
	for _, line := range lines {
		k.Err.Println(line...)
	}
}

func (k *asker) prompt(dialog *ask.Dialog) {
	switch choices := dialog.Choices(); {
	case dialog.Question() == nil:
		k.Err.Print(term.Yellow.Of("Allow? " + choices + ": "))
	case choices == "":
		k.Err.Print(term.Yellow.Of("Your answer, or - to decline: "))
	default:
		k.Err.Print(term.Yellow.Of(choices + ", your own words, or - to decline: "))
	}
}

// entered takes what came from typed. A line that is no answer leaves the question open.
func (k *asker) entered(ctx context.Context, line string, ok bool) error {
	if ok {
		k.Err.Entered()
	}
	k.hush()
	if !ok {
		k.keyboard = nil
		for _, left := range k.waiting {
			k.announce(left.Request)
		}
		return nil
	}
	answer, _ := replyTo(k.waiting[0], line)
	if answer == nil {
		return nil
	}
	first, err := k.respond(ctx, k.chat.SessionID, answer)
	switch {
	case hasReason(err, "permission.person_required"):
		k.note(term.Yellow, "%v", err)
		return nil
	case err == nil && !first:
		k.note(term.Yellow, "too late: another client answered first")
	}
	k.waiting = k.waiting[1:]
	return err
}

// replyTo takes any words as a question's answer, since here they can be nothing else.
func replyTo(dialog *ask.Dialog, line string) (*messages.RespondPermission, error) {
	switch {
	case dialog.Question() == nil || line == "":
		return dialog.Pick(line)
	case line == "-":
		return dialog.Deny(), nil
	}
	return dialog.Answer(line)
}
