package draw

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const diffLines = 40

var signStyles = map[string]term.Style{"+": term.Green, "-": term.Red}

// diff draws a change, but not its path.
func (p Pen) diff(diff messages.FileDiff) []term.Spans {
	var last messages.LineNumbers
	for _, numbers := range diff.Numbers {
		last = messages.LineNumbers{Old: max(last.Old, numbers.Old), New: max(last.New, numbers.New)}
	}
	var lines []term.Spans
	for i, line := range diff.Lines {
		place := ""
		if i < len(diff.Numbers) {
			place = column(diff.Numbers[i].Old, last.Old) + column(diff.Numbers[i].New, last.New)
		}
		lines = append(lines, marked(term.Dim.Of(place), p.narrower(len(place)).change(line))...)
	}
	return append(p.quote(term.Dim, "·", diff.Note), p.fold(lines, diffLines, diff.Cut)...)
}

// column pads a line's number to the width of the last. A file with no lines has no column.
func column(number, last int) string {
	if last == 0 {
		return ""
	}
	width := len(strconv.Itoa(last))
	if number == 0 {
		return strings.Repeat(" ", width+1)
	}
	return fmt.Sprintf("%*d ", width, number)
}

func (p Pen) change(line string) []term.Spans {
	if line == "" || line[0] == '@' {
		return p.item(term.Dim.Of("⋯ "), term.Dim.Of(strings.TrimLeft(line, "@ ")))
	}
	style := cmp.Or(signStyles[line[:1]], term.Dim)
	return p.item(style.Of(line[:1]+" "), style.Of(line[1:]))
}
