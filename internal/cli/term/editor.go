package term

import (
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// Editor is text being typed, with the usual keys of a shell. The zero value is empty.
type Editor struct{ before, after string }

// Text is all that was typed.
func (e *Editor) Text() string { return e.before + e.after }

// Set replaces the text, and puts the cursor at its end.
func (e *Editor) Set(text string) { e.before, e.after = text, "" }

// Press applies a key. One that it does not know does nothing.
func (e *Editor) Press(key Key) {
	lineStart := strings.LastIndexByte(e.before, '\n') + 1
	toLineEnd, _, _ := strings.Cut(e.after, "\n")
	next, _, _, _ := uniseg.FirstGraphemeClusterInString(e.after, -1)
	switch key.Name {
	case "":
		e.before += key.Text
	case "ctrl+j":
		e.before += "\n"
	case "left", "ctrl+b":
		e.moveTo(lastCharacter(e.before))
	case "right", "ctrl+f":
		e.moveTo(len(e.before) + len(next))
	case "home", "ctrl+a":
		e.moveTo(lineStart)
	case "end", "ctrl+e":
		e.moveTo(len(e.before) + len(toLineEnd))
	case "word-left":
		e.moveTo(lastWord(e.before))
	case "word-right":
		e.moveTo(len(e.Text()) - len(strings.TrimLeftFunc(strings.TrimLeftFunc(e.after, unicode.IsSpace), inWord)))
	case "backspace":
		e.before = e.before[:lastCharacter(e.before)]
	case "delete", "ctrl+d":
		e.after = e.after[len(next):]
	case "ctrl+w":
		e.before = e.before[:lastWord(e.before)]
	case "ctrl+u":
		e.before = e.before[:lineStart]
	case "ctrl+k":
		e.after = e.after[len(toLineEnd):]
	}
}

func (e *Editor) moveTo(at int) {
	text := e.Text()
	e.before, e.after = text[:at], text[at:]
}

func inWord(r rune) bool { return !unicode.IsSpace(r) }

func lastWord(text string) int {
	return len(strings.TrimRightFunc(strings.TrimRightFunc(text, unicode.IsSpace), inWord))
}

func lastCharacter(text string) (start int) {
	for characters := uniseg.NewGraphemes(text); characters.Next(); {
		start, _ = characters.Positions()
	}
	return start
}

// Layout breaks the text into lines of a width, and finds the cursor in them.
func (e *Editor) Layout(width int) (lines []string, cursor Cursor) {
	var line strings.Builder
	used := 0
	add := func(text string) {
		for characters := uniseg.NewGraphemes(measurable(text)); characters.Next(); {
			newline := characters.Str() == "\n"
			if newline || used+characters.Width() > width {
				lines, used = append(lines, line.String()), 0
				line.Reset()
			}
			if !newline {
				line.WriteString(characters.Str())
				used += characters.Width()
			}
		}
	}
	add(e.before)
	cursor = Cursor{len(lines), used}
	add(e.after)
	return append(lines, line.String()), cursor
}
