package transcript

import (
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

var (
	reminderTags  = []string{"system-reminder", "local-command-caveat", "user-prompt-submit-hook"}
	envelopeTags  = []string{"cross-session-message", "agent-message"}
	introductions = []string{"Another Claude session sent a message:", "Another Claude session sent a message while you were working:"}
	attribute     = lazy.Regexp(`^([\pL\p{Nd}_:.\-]+)="([^"]*)"`)
	entity        = lazy.Regexp(`&(?:lt|gt|quot|apos|amp|#[0-9]+|#x[0-9a-fA-F]+);`)
	namedEntities = map[string]string{"&lt;": "<", "&gt;": ">", "&quot;": `"`, "&apos;": "'", "&amp;": "&"}
)

// readAdopted reads a prompt from Claude Code's own transcript, which files what the host wrote under the person's name.
func readAdopted(given, text string, ctx Context) (parts []messages.Part, doubted string) {
	parts = []messages.Part{}
	rest := pastReminders(text)
	for {
		block, after, ok := cutElement(rest, "task-notification")
		if !ok {
			break
		}
		if body := cmp.Or(elementText(block, "summary"), elementText(block, "status")); body != "" {
			parts = append(parts, messages.Part{Kind: Notice, Body: body})
		}
		rest = pastReminders(after)
	}
	if rest == "" {
		return parts, ""
	}
	if from, body, ok := openEnvelope(rest); ok {
		return append(parts, ctx.signed(from, body)), ""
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

// cutElement cuts off the element that opens text.
func cutElement(text, tag string) (content, rest string, ok bool) {
	if text, ok = strings.CutPrefix(text, "<"+tag+">"); ok {
		content, rest, ok = strings.Cut(text, "</"+tag+">")
	}
	return content, trimStart(rest), ok
}

func pastReminders(text string) string {
	for cut := true; cut; {
		cut = false
		for _, tag := range reminderTags {
			if _, rest, ok := cutElement(text, tag); ok {
				text, cut = rest, true
			}
		}
	}
	return text
}

func elementText(block, tag string) string {
	if at := strings.Index(block, "<"+tag+">"); at >= 0 {
		if content, _, ok := cutElement(block[at:], tag); ok {
			return decoded(content)
		}
	}
	return ""
}

func openEnvelope(text string) (from, body string, ok bool) {
	for _, introduction := range introductions {
		if rest, ok := strings.CutPrefix(text, introduction); ok {
			text = pastReminders(trimStart(rest))
			break
		}
	}
	for _, tag := range envelopeTags {
		rest, ok := strings.CutPrefix(text, "<"+tag)
		if !ok {
			continue
		}
		values := map[string]string{}
		for startsWithSpace(rest) {
			rest = trimStart(rest)
			m := attribute().FindStringSubmatch(rest)
			if m == nil {
				return "", "", false
			}
			values[m[1]], rest = cmp.Or(values[m[1]], decoded(m[2])), rest[len(m[0]):]
		}
		from = cmp.Or(values["from-name"], values["name"], values["from"])
		rest, opened := strings.CutPrefix(rest, ">")
		content, _, closed := strings.Cut(rest, "</"+tag+">")
		return from, decoded(content), opened && closed && from != ""
	}
	return "", "", false
}

// decoded replaces XML's entities in one pass, and trims.
func decoded(text string) string {
	return strings.TrimSpace(entity().ReplaceAllStringFunc(text, func(e string) string {
		if s, ok := namedEntities[e]; ok {
			return s
		}
		digits, base := e[2:len(e)-1], 10
		if digits[0] == 'x' {
			digits, base = digits[1:], 16
		}
		if n, err := strconv.ParseInt(digits, base, 32); err == nil && n != 0 && utf8.ValidRune(rune(n)) {
			return string(rune(n))
		}
		return e
	}))
}

// Delivered reports whether a text that Claude Code gave the model is another's message, or news of a task.
func Delivered(text string) bool {
	parts, _ := readAdopted(text, strings.TrimSpace(text), Context{})
	return len(parts) > 0 && parts[0].Kind != Person
}
