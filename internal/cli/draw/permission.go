package draw

import (
	"fmt"
	"maps"
	"slices"
	"strings"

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
		lines = p.item(mark(asked.Outcome), term.Dim.Of(asked.Outcome+": "+subject))
		if p.Whole && asked.Outcome != "allowed" && len(asked.Request.Questions) == 0 { // what was allowed shows as its call
			lines = append(lines, indent(p.narrower(2).body(&asked.Tool))...)
		}
		return lines
	case len(asked.Request.Questions) == 0:
		heading := p.item(term.Yellow.Of("? "), term.Bold.Of("Permission needed: "+term.Line(subject)))
		return append(heading, indent(Pen{Width: p.narrower(2).Width, Whole: true}.preview(asked))...)
	}
	lines = p.Reason(asked.Request)
	for i := range asked.Request.Questions {
		lines = append(lines, p.Question(&asked.Request.Questions[i])...)
	}
	return lines
}

// Reason draws why the agent asks, if it says.
func (p Pen) Reason(request messages.PermissionRequest) []term.Spans {
	return p.quote(term.Yellow, "!", request.Reason)
}

// Question draws a question with its numbered choices.
func (p Pen) Question(question *messages.Question) []term.Spans {
	lines := p.item(term.Yellow.Of("? "), term.Bold.Of(term.Line(question.Question)))
	for i, choice := range question.Options {
		number := term.Plain.Of(fmt.Sprintf("  %d. ", i+1))
		inner := p.narrower(len(number.Text))
		label := inner.wrap(term.Plain.Of(term.Line(choice.Label)), term.Dim.Of("  "+term.Line(choice.Description)))
		lines = append(lines, marked(number, append(label, inner.quote(term.Dim, "│", choice.Preview)...))...)
	}
	return lines
}

// preview shows what a tool is about to do, beyond its title. Its pen folds nothing: nobody should allow what they cannot see.
func (p Pen) preview(asked *messages.PermissionRow) []term.Spans {
	tool, lines := &asked.Tool, p.Reason(asked.Request)
	switch {
	case tool.Input == tool.Title && !strings.Contains(tool.Input, "\n"):
	case tool.Kind == "execute":
		lines = append(lines, p.quote(term.Plain, "$", tool.Input)...)
	default:
		lines = append(lines, p.quote(term.Dim, "│", tool.Input)...)
	}
	lines = append(lines, p.proposal(tool)...)
	for _, diff := range tool.Diffs {
		lines = slices.Concat(lines, p.quote(term.Dim, "│", diff.Path), p.diff(diff))
	}
	if tool.Result != nil {
		lines = append(lines, p.quote(term.Dim, "│", tool.Result.Text)...)
	}
	lines = append(lines, p.pictures(tool.Images)...)
	// Yes, always and no say it all for an ordinary request.
	if offers := ask.Offers(asked.Request); tool.Proposal != "" || slices.ContainsFunc(offers, ask.Offer.IsNumbered) {
		for _, offer := range offers {
			lines = append(lines, p.item(term.Yellow.Of("["+offer.Key+"] "), term.Plain.Of(term.Line(offer.Name)))...)
		}
	}
	return lines
}

// quote puts a mark before each line of a text.
func (p Pen) quote(style term.Style, mark, text string) []term.Spans {
	if text == "" {
		return nil
	}
	return hang(style.Of(mark+" "), style.Of(mark+" "), p.narrower(2).wrap(style.Of(strings.TrimSuffix(text, "\n"))))
}
