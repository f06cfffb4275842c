package transcript

import (
	"cmp"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

var (
	// reminderTags wrap what Claude Code, a hook or an editor tells the model.
	reminderTags = []string{
		"system-reminder", "local-command-caveat", "command-contents", "skill-format", "fork-boilerplate",
		"user-prompt-submit-hook", "post-tool-use-hook", "session-start-hook", "mcp-resource", "mcp-resource-update", "mcp-polling-update",
		"ide_opened_file", "ide_selection", "ide_diagnostics", "new-diagnostics",
	}
	envelopeTags  = []string{"cross-session-message", "agent-message", "teammate-message", "channel"}
	senderKeys    = []string{"from-name", "name", "from", "teammate_id", "source"}
	introductions = []string{"Another Claude session sent a message:", "Another Claude session sent a message while you were working:"}
)

// readAdopted reads a prompt from Claude Code's own transcript, which files what the host wrote under the person's name.
func readAdopted(given, text string, ctx Context) (parts []messages.Part, doubted string) {
	parts, rest := []messages.Part{}, pastReminders(text)
	for {
		news, after, ok := cutElement(rest, "task-notification")
		if !ok {
			break
		}
		if body := cmp.Or(news.child("summary"), news.child("status")); body != "" {
			parts = append(parts, messages.Part{Kind: Notice, Body: body})
		}
		rest = pastReminders(after)
	}
	if rest == "" {
		return parts, ""
	}
	if delivered := openEnvelopes(rest, ctx); delivered != nil {
		return append(parts, delivered...), ""
	}
	if command, ok := ReadCommand(rest); ok {
		return append(parts, command.parts()...), ""
	}
	if l, ok := leadOf(rest); ok && l.to != "" {
		if ctx.accepts(l) {
			return append(parts, ctx.agent(l.name, l.body)), ""
		}
		doubted = l.name
	}
	if len(rest) == len(text) {
		rest = given
	}
	return append(parts, messages.Part{Kind: Person, Body: rest}), doubted
}

// Delivered reports whether a text that Claude Code gave the model is another's message, or news of a task.
func Delivered(text string) bool {
	rest := pastReminders(trimStart(text))
	_, _, news := cutElement(rest, "task-notification")
	return news || openEnvelopes(rest, Context{}) != nil
}

// OnlyReminds reports whether a text holds nothing but what a host tells the model.
func OnlyReminds(text string) bool { return pastReminders(trimStart(text)) == "" }

// TaskNews is the end of a task that ran in the background. Call is the id of the call that started it.
type TaskNews struct{ Task, Call, Status string }

// ReadTaskNews reads the notifications that open a text.
func ReadTaskNews(text string) (all []TaskNews) {
	for {
		news, rest, ok := cutElement(pastReminders(trimStart(text)), "task-notification")
		if !ok {
			return all
		}
		all, text = append(all, TaskNews{news.child("task-id"), news.child("tool-use-id"), news.child("status")}), rest
	}
}

func pastReminders(text string) string {
	for {
		_, rest, ok := cutElement(text, reminderTags...)
		if !ok {
			return text
		}
		text = rest
	}
}

// openEnvelopes gives the messages that open a text. What follows them is advice to the model.
func openEnvelopes(text string, ctx Context) (parts []messages.Part) {
	for _, introduction := range introductions {
		if rest, ok := strings.CutPrefix(text, introduction); ok {
			text = pastReminders(trimStart(rest))
			break
		}
	}
	for {
		envelope, rest, ok := cutElement(text, envelopeTags...)
		from := envelope.attribute(senderKeys...)
		if !ok || from == "" {
			return parts
		}
		parts, text = append(parts, ctx.signed(from, decoded(envelope.content))), rest
	}
}
