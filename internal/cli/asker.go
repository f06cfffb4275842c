package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/ask"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// asker puts a chat's pending permissions to the person, one at a time.
// With nobody at a terminal it says how to answer them from a shell.
type asker struct {
	*app
	chat     messages.Summary
	keyboard *term.Keyboard

	waiting []messages.PendingPermission
	// seen keeps a request that was both listed and announced from being asked twice.
	seen map[string]bool
	// answers are those given so far to the questions of waiting[0].
	answers []string
	// shown is set once the question that is open has been shown in full.
	shown bool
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
	k.waiting = append(k.waiting, pending)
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
func (k *asker) decided(decision record.PermissionDecision) {
	k.seen[decision.PermissionID] = true
	i := slices.IndexFunc(k.waiting, func(p messages.PendingPermission) bool { return p.PermissionID == decision.PermissionID })
	if i < 0 {
		return
	}
	if i == 0 {
		k.hush()
		k.answers, k.shown = nil, false
	}
	req := k.waiting[i].Request
	k.waiting = slices.Delete(k.waiting, i, i+1)
	switch {
	case decision.Outcome.OptionID == "":
		k.note(term.Dim, "no longer asked: %s", ask.Subject(req))
	case ask.Allows(req, decision.Outcome.OptionID):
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
func (k *asker) ask() {
	switch {
	case k.keyboard == nil || len(k.waiting) == 0:
	case k.typed == nil:
		k.typed, k.stopTyping = k.keyboard.Listen()
		if !k.shown {
			k.shown = true
			k.show(k.waiting[0].Request)
		}
		k.prompt(k.waiting[0].Request)
	case !k.Err.MidLine():
		k.prompt(k.waiting[0].Request)
	}
}

func (k *asker) show(req messages.PermissionRequest) {
	if len(req.Questions) == 0 {
		k.Err.Println(term.Yellow.Of("? "), term.Bold.Of("Permission needed: "+term.Line(ask.Subject(req))))
		preview(k.Err, req.ToolCall)
		return
	}
	question := req.Questions[len(k.answers)]
	k.Err.Println(term.Yellow.Of("? "), term.Bold.Of(term.Line(question.Question)))
	for i, choice := range question.Options {
		k.Err.Println(term.Plain.Of(fmt.Sprintf("  %d. %s  ", i+1, term.Line(choice.Label))), term.Dim.Of(term.Line(choice.Description)))
	}
}

func (k *asker) prompt(req messages.PermissionRequest) {
	text := "Allow? [y]es, [n]o: "
	switch {
	case len(req.Questions) > 0 && req.Questions[len(k.answers)].MultiSelect:
		text = "Numbers, your own words, or - to decline: "
	case len(req.Questions) > 0:
		text = "A number, your own words, or - to decline: "
	case ask.Option(req, "allow_always") != "":
		text = "Allow? [y]es, [a]lways, [n]o: "
	}
	k.Err.Print(term.Yellow.Of(text))
}

// entered takes what came from typed. A line that is no answer leaves the question open.
func (k *asker) entered(ctx context.Context, line string, ok bool) error {
	if ok {
		k.Err.Entered()
	}
	k.hush()
	pending := k.waiting[0]
	if !ok {
		k.keyboard = nil
		for _, left := range k.waiting {
			k.announce(left.Request)
		}
		return nil
	}
	answer, complete := k.interpret(pending.Request, line)
	if !complete {
		return nil
	}
	answer.SessionID, answer.PermissionID = k.chat.SessionID, pending.PermissionID
	k.answers, k.shown = nil, false
	first, err := k.respond(ctx, answer)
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

func (k *asker) interpret(req messages.PermissionRequest, line string) (answer messages.RespondPermission, complete bool) {
	if len(req.Questions) == 0 {
		switch strings.ToLower(line) {
		case "y", "yes":
			answer.OptionID = ask.Option(req, "allow_once", "allow_always")
		case "a", "always":
			answer.OptionID = ask.Option(req, "allow_always")
		case "n", "no":
			return messages.RespondPermission{OptionID: ask.Denial(req)}, true
		}
		return answer, answer.OptionID != ""
	}
	switch line {
	case "":
		return answer, false
	case "-":
		return messages.RespondPermission{OptionID: ask.Denial(req)}, true
	}
	if k.answers = append(k.answers, line); len(k.answers) < len(req.Questions) {
		k.shown = false
		return answer, false
	}
	return messages.RespondPermission{OptionID: ask.Option(req, "allow_once", "allow_always"), Answers: ask.Answers(req.Questions, k.answers)}, true
}
