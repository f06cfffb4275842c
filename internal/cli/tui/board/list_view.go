package board

import (
	"fmt"
	"strconv"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
)

const (
	// barStyle is that of the selected chat while the list has the focus. Reverse video reads in every theme.
	barStyle term.Style = "1;7"
	// roomyList is the width from which a line has room for both a word and an age.
	roomyList = 34
	// listMargin is how many lines stay in sight beyond the selection.
	listMargin = 2
)

// section is a group's share of the listed chats. It begins at line with its heading, and ends with a blank line.
type section struct {
	group
	entries []*entry
	line    int
}

func (l *list) sections() (sections []section, lines int) {
	for rest := l.entries(); len(rest) > 0; {
		size := startOf(rest[0].group+1, rest)
		sections, lines, rest = append(sections, section{rest[0].group, rest[:size], lines}), lines+size+2, rest[size:]
	}
	return sections, lines - 1
}

// draw draws only the lines that fit, around the selection. drafted says which chats hold the person's words.
func (l *list) draw(width, height int, focused bool, drafted func(id string) bool) []term.Spans {
	sections, total := l.sections()
	current, now := l.current(), time.Now()
	for i, s := range sections {
		if current != nil && current.group == s.group {
			line, margin := l.placeOf(current)+2*i+1, min(listMargin, (height-1)/2)
			l.top = min(max(l.top, line+margin+1-height), line-margin)
		}
	}
	l.top = max(min(l.top, total-height), 0)
	lines := make([]term.Spans, height)
	for _, s := range sections {
		for line := max(s.line, l.top); line <= s.line+len(s.entries) && line < l.top+height; line++ {
			if line == s.line {
				heading := groups[s.group]
				lines[line-l.top] = term.Spans{bold(heading.style).Of(" " + heading.heading), term.Dim.Of(" " + strconv.Itoa(len(s.entries)))}
				continue
			}
			e := s.entries[line-s.line-1]
			lines[line-l.top] = e.draw(width, now, drafted(e.SessionID))
			if e == current {
				markSelected(lines[line-l.top], focused)
			}
		}
	}
	return lines
}

func (e *entry) draw(width int, now time.Time, drafted bool) term.Spans {
	word, since := term.Dim.Of(e.word), age(now.Sub(time.UnixMilli(e.at)))
	if e.group <= flagged {
		word.Style = e.sign.Style
	}
	if drafted && e.group != waiting {
		word = term.Italic.Of("draft")
	}
	right := term.Spans{term.Plain.Of(" "), word, term.Dim.Of(fmt.Sprintf("%5s ", since))}
	switch {
	case word.Text == "" || word.Text == "working":
		right = right[2:]
	case width < roomyList:
		right[2].Text = " "
	}
	return spread(term.Spans{term.Plain.Of(" "), e.sign, term.Plain.Of(" " + e.Name)}, right, width, term.Plain.Of(" "))
}

func markSelected(line term.Spans, focused bool) {
	for i := range line {
		switch {
		case i == 0:
			line[i] = term.Cyan.Of("▌")
		case focused:
			line[i].Style = barStyle
		case i == 2:
			line[i].Style = term.Bold
		}
	}
}
