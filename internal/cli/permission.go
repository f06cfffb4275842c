package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/ask"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// describeQuestions lists questions with their numbered choices, on one line.
func describeQuestions(questions []messages.Question) string {
	var parts []string
	for _, question := range questions {
		parts = append(parts, question.Question)
		for i, choice := range question.Options {
			parts = append(parts, fmt.Sprintf("(%d) %s", i+1, choice.Label))
		}
	}
	return strings.Join(parts, " ")
}

func describeRequest(req messages.PermissionRequest) string {
	return cmp.Or(describeQuestions(req.Questions), ask.Subject(req))
}

// answerCommands says how to answer a request from a shell.
func answerCommands(name string, req messages.PermissionRequest) string {
	return fmt.Sprintf("%s session allow %s%s, or session deny %[2]s", program, name, strings.Repeat(" --answer ANSWER", len(req.Questions)))
}

// respond answers a request. It reports false if another client was first.
func (a *app) respond(ctx context.Context, answer messages.RespondPermission) (bool, error) {
	_, err := call[messages.Empty](ctx, a, answer)
	if refusal, ok := errors.AsType[*messages.Error](err); ok && refusal.Code == messages.CodeNotFound && !isNoSession(err) {
		return false, nil
	}
	return err == nil, err
}

// previewLines bounds a change shown before asking. A command is always shown whole.
const previewLines = 40

// preview shows what a tool is about to do, beyond its title.
func preview(to *term.Stream, call messages.ToolCall) {
	quote := func(style term.Style, mark, text string, limit int) {
		if text == "" {
			return
		}
		lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
		for _, line := range lines[:min(len(lines), limit)] {
			to.Println(style.Of("  " + mark + " " + line))
		}
		if len(lines) > limit {
			to.Println(term.Dim.Of("  " + mark + " … " + count(len(lines)-limit, "more line")))
		}
	}
	input := jsonx.Lenient[struct {
		Command string `json:"command"`
		Plan    string `json:"plan"`
	}](call.RawInput)
	parts := jsonx.Lenient[[]toolContent](call.Content)
	switch {
	case input.Command != "":
		if input.Command != call.Title || strings.Contains(input.Command, "\n") {
			quote(term.Plain, "$", input.Command, many)
		}
	case input.Plan != "":
		quote(term.Plain, "│", input.Plan, many)
	case len(parts) == 0 && len(call.RawInput) > len("{}"):
		quote(term.Dim, "│", term.Fit(string(call.RawInput), 2000), previewLines)
	default:
		for _, part := range parts {
			quote(term.Dim, "│", part.Path+part.Content.Text, previewLines)
			quote(term.Red, "-", part.OldText, previewLines)
			quote(term.Green, "+", part.NewText, previewLines)
		}
	}
}
