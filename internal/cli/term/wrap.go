package term

import (
	"strings"

	"github.com/rivo/uniseg"
)

// Spans are one line of text.
type Spans []Span

// String is the line without its styles.
func (line Spans) String() string {
	var text strings.Builder
	for _, span := range line {
		text.WriteString(span.Text)
	}
	return text.String()
}

// Width counts columns.
func (line Spans) Width() (width int) {
	for _, span := range line {
		width += uniseg.StringWidth(span.Text)
	}
	return width
}

// Fit cuts the line to a number of columns.
func (line Spans) Fit(columns int) (cut Spans) {
	for _, span := range line {
		if columns > 0 && span.Text != "" {
			span.Text = Fit(Line(span.Text), columns)
			columns -= uniseg.StringWidth(span.Text)
			cut = append(cut, span)
		}
	}
	return cut
}

// measurable is [marked] for text whose width must be known.
func measurable(text string) string { return strings.ReplaceAll(marked(text), "\t", "    ") }

// Wrap breaks text at its newlines and, if width is positive, between words. A word too long for a line is broken too.
func Wrap(width int, text ...Span) []Spans {
	w := wrapper{width: width, lines: []Spans{nil}}
	for _, span := range text {
		first := true
		for line := range strings.SplitSeq(measurable(span.Text), "\n") {
			if !first {
				w.newLine()
			}
			first = false
			if width <= 0 {
				w.put(span.Style.Of(line), 0)
				continue
			}
			for word := range strings.SplitAfterSeq(line, " ") {
				w.word(span.Style, word)
			}
		}
	}
	return w.lines
}

type wrapper struct {
	width, used int
	lines       []Spans
}

func (w *wrapper) newLine() { w.lines, w.used = append(w.lines, nil), 0 }

func (w *wrapper) word(style Style, word string) {
	word, spaced := strings.CutSuffix(word, " ")
	if width := uniseg.StringWidth(word); width <= w.width {
		if w.used+width > w.width {
			w.newLine()
		}
		w.put(style.Of(word), width)
	} else {
		for characters := uniseg.NewGraphemes(word); characters.Next(); {
			if w.used > 0 && w.used+characters.Width() > w.width {
				w.newLine()
			}
			w.put(style.Of(characters.Str()), characters.Width())
		}
	}
	if spaced && w.used < w.width {
		w.put(style.Of(" "), 1)
	}
}

func (w *wrapper) put(span Span, width int) {
	w.used += width
	switch line := &w.lines[len(w.lines)-1]; {
	case span.Text == "":
	case len(*line) > 0 && (*line)[len(*line)-1].Style == span.Style:
		(*line)[len(*line)-1].Text += span.Text
	default:
		*line = append(*line, span)
	}
}
