// Package transcript holds the readers that decide what a chat shows: what a record means, who sent a prompt, and
// what a tool's result says. They are pure and take time linear in their input. docs/transcripts.md has the rules.
package transcript

import (
	"strings"
	"unicode"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// The kinds of [messages.Part].
const (
	Person = "person"
	Agent  = "agent"
	Notice = "notice"
)

// The clients of prompts that Claude Code itself reports, in its own wrappings.
const (
	ClientAdopt = "adopt"
	ClientWatch = "watch"
	// ClientAgent is for a message that another session delivered to a running agent.
	ClientAgent = "agent"
)

// Prompt is a prompt as it was recorded.
type Prompt struct {
	Text, Client string
	Provenance   jsonx.Raw
	// logged is its record, which settles who sent it.
	logged *record.Message
}

// PromptOf is a logged message as the readers take it.
func PromptOf(m *record.Message) Prompt {
	prompt := Prompt{Text: m.Text, Client: m.Client, logged: m}
	if m.Meta.Provenance != nil {
		prompt.Provenance = jsonx.Must(m.Meta.Provenance)
	}
	return prompt
}

// FromShell reports whether a client is the command line, here or on another host. Its prompts may name their sender.
func FromShell(client string) bool {
	return strings.HasPrefix(client, "acpmux-cli#") || strings.HasPrefix(client, "acpmux-peer#")
}

// ReadPrompt splits a prompt by who said what. A name in it that might be a sender's, but is taken for none, is doubted.
func ReadPrompt(p Prompt, ctx Context) (parts []messages.Part, doubted string) {
	if p.logged != nil {
		ctx = ctx.asLogged(p.logged)
	}
	text := strings.TrimSpace(strings.ReplaceAll(p.Text, "\r\n", "\n"))
	switch source := fieldsOf(p.Provenance); {
	case source != nil:
		parts = source.read(text, ctx)
		if m := p.logged; m != nil && m.Result != nil && len(parts) == 1 {
			parts[0].Result, parts[0].Body, parts[0].Signed = m.Result.Status, text, ""
		}
	case p.Client == ClientAdopt || p.Client == ClientWatch || p.Client == ClientAgent:
		return readAdopted(p.Text, text, ctx)
	case FromShell(p.Client):
		if l, ok := leadOf(text); ok && ctx.accepts(l) {
			parts = append(parts, ctx.agent(l.name, l.body))
		} else {
			doubted = l.name
		}
	}
	if parts == nil {
		parts = append(parts, messages.Part{Kind: Person, Body: p.Text})
	}
	return parts, doubted
}

const lineLength = 200

// PromptLine is the line that stands for a prompt in a list of chats. When it is empty, the earlier line stays.
func PromptLine(p Prompt, ctx Context) string {
	parts, _ := ReadPrompt(p, ctx)
	if len(parts) == 0 {
		return ""
	}
	if source := fieldsOf(p.Provenance); len(parts) > 1 && source != nil {
		return OneLine(source.digestLine(parts), lineLength)
	}
	last := parts[len(parts)-1]
	switch {
	case last.Kind != Agent:
		return OneLine(last.Body, lineLength)
	case last.Body == "":
		return OneLine(last.From, lineLength)
	}
	first, _, _ := strings.Cut(last.Body, "\n")
	return OneLine(last.From+": "+first, lineLength)
}

// OneLine makes each run of white space one space, and keeps the first n characters.
func OneLine(s string, n int) string {
	line := make([]rune, 0, min(len(s), n+1))
	gap := false
	for _, r := range s {
		if len(line) >= n {
			break
		}
		if unicode.IsSpace(r) {
			gap = len(line) > 0
			continue
		}
		if gap {
			line, gap = append(line, ' '), false
		}
		line = append(line, r)
	}
	return string(line[:min(len(line), n)])
}
