package draw

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/ask"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (p Pen) permission(asked *messages.PermissionRow) (lines []term.Spans) {
	subject := ask.Subject(asked.Request)
	switch {
	case len(asked.Answers) > 0:
		for _, question := range slices.Sorted(maps.Keys(asked.Answers)) {
			lines = append(lines, p.item(mark(asked.Outcome), term.Dim.Of(question+" "), term.Plain.Of(asked.Answers[question]))...)
		}
		return lines
	case asked.Outcome != "pending":
		return p.item(mark(asked.Outcome), term.Dim.Of(asked.Outcome+": "+subject))
	case len(asked.Request.Questions) == 0:
		inner := p.narrower(2)
		return append(p.item(term.Yellow.Of("? "), term.Bold.Of("Permission needed: "+term.Line(subject))),
			indent(append(inner.quote(term.Yellow, "!", asked.Request.Reason), inner.preview(asked)...))...)
	}
	for i := range asked.Request.Questions {
		lines = append(lines, p.Question(&asked.Request.Questions[i])...)
	}
	return lines
}

// Question draws a question with its numbered choices.
func (p Pen) Question(question *messages.Question) []term.Spans {
	lines := p.item(term.Yellow.Of("? "), term.Bold.Of(term.Line(question.Question)))
	for i, choice := range question.Options {
		lines = append(lines, p.item(term.Plain.Of(fmt.Sprintf("  %d. ", i+1)), term.Plain.Of(term.Line(choice.Label)), term.Dim.Of("  "+term.Line(choice.Description)))...)
	}
	return lines
}

// preview shows what a tool is about to do, beyond its title. It never folds a command or an input:
// nobody should allow what they cannot see.
func (p Pen) preview(asked *messages.PermissionRow) (lines []term.Spans) {
	input := jsonx.Lenient[struct {
		Command string `json:"command"`
		Plan    string `json:"plan"`
	}](asked.Request.ToolCall.RawInput)
	switch tool := asked.Tool; {
	case tool.Kind == "execute" && input.Command != "" && len(tool.Diffs) == 0:
		if input.Command != tool.Title || strings.Contains(input.Command, "\n") {
			lines = p.quote(term.Plain, "$", input.Command)
		}
	case tool.Kind == "switch_mode" && input.Plan != "":
		lines = p.quote(term.Plain, "│", input.Plan)
	default:
		if tool.Result != nil {
			lines = p.fold(p.quote(term.Dim, "│", tool.Result.Text), diffLines, 0)
		}
		for _, diff := range tool.Diffs {
			lines = append(lines, p.change(diff)...)
		}
		lines = append(lines, p.quote(term.Dim, "│", tool.Input)...)
	}
	return lines
}

func (p Pen) change(diff messages.FileDiff) []term.Spans {
	var changes []term.Spans
	for _, line := range diff.Lines {
		sign, text := line[:min(len(line), 1)], line[min(len(line), 1):]
		changes = append(changes, p.item(diffStyle(line).Of(sign+" "), diffStyle(line).Of(text))...)
	}
	return append(p.quote(term.Dim, "│", diff.Path), p.fold(changes, diffLines, diff.Cut)...)
}

// quote puts a mark before each line of a text.
func (p Pen) quote(style term.Style, mark, text string) []term.Spans {
	if text == "" {
		return nil
	}
	return hang(style.Of(mark+" "), style.Of(mark+" "), p.narrower(2).wrap(style.Of(strings.TrimSuffix(text, "\n"))))
}
