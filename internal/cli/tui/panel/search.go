package panel

import (
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	mostHits      = 200
	longestSearch = 1000
	// typingGap lets a word be typed before every log is read for its first letter.
	typingGap = 80 * time.Millisecond
	// A search that has to read logs says how far it is after firstWait, and then after each laterWait.
	firstWait, laterWait = 300 * time.Millisecond, time.Second
)

type search struct {
	sheet
	reading *reading[messages.Searched]
	field   tui.Field
	// found is the answer to foundFor. It stays in sight while the next is awaited.
	found    messages.Searched
	foundFor string
	picker   picker
	// entered is set by an Enter that came before the answer, and waits for it.
	entered bool
	// inherited is set while the text is still the last search's, which the first that is typed replaces.
	inherited bool
}

// Search looks through every chat as the person types, at first for text.
func Search(host Host, text string) Panel {
	s := &search{sheet: sheet{Host: host}, reading: new(reading[messages.Searched]), field: tui.NewField(text, longestSearch), inherited: true}
	s.actions = slices.Concat([]action{
		on(s.enter, "enter").labelled("Enter", "open"),
		on(s.field.Reset, "ctrl+u").labelled("Ctrl-U", "clear").when(func() bool { return s.field.Value() != "" }),
	}, arrows(&s.picker.window, func(by int) { s.picker.pick(s.picker.at+by, len(s.found.Matches)) }, "select"), []action{s.closing()})
	s.load()
	return s
}

func (*search) Title() string { return "Search all chats" }

// text is what to look for. Spaces alone would match everything.
func (s *search) text() string {
	if strings.TrimSpace(s.field.Value()) == "" {
		return ""
	}
	return s.field.Value()
}

func (s *search) Update(msg tea.Msg) {
	before := s.text()
	if !s.press(msg) {
		s.edit(msg)
	}
	if typed := s.text(); typed != before {
		s.entered = false
		s.After(typingGap, func() {
			if typed == s.text() && !s.closed {
				s.load()
			}
		})
	}
}

func (s *search) edit(msg tea.Msg) {
	if pressed, isKey := msg.(tea.KeyPressMsg); s.inherited && (!isKey || pressed.Text != "") {
		s.field.Reset()
	}
	s.inherited = false
	s.field.Edit(msg)
}

func (s *search) load() {
	s.reading.next = nil
	if s.Link.Daemon() != nil { // it ends the search before, whose outcome is no longer of interest
		s.reading = new(reading[messages.Searched])
	}
	if s.text() == "" {
		s.found, s.foundFor = messages.Searched{}, ""
		return
	}
	s.ask(firstWait)
}

func (s *search) ask(wait time.Duration) {
	text, asker := s.text(), s.reading
	request := messages.Search{Text: text, Limit: mostHits, WaitMs: new(wait.Milliseconds()), Typing: true}
	s.reading.ask(&s.sheet, request, func(found *messages.Searched) {
		if text == s.text() && asker == s.reading {
			s.take(text, found)
		}
	})
}

func (s *search) take(text string, found *messages.Searched) {
	at := 0
	if text == s.foundFor && s.picker.at > 0 { // more logs have been read, and the chosen hit has moved
		chosen := s.found.Matches[s.picker.at]
		at = slices.IndexFunc(found.Matches, func(hit messages.Hit) bool { return hit.SessionID == chosen.SessionID && hit.Seq == chosen.Seq })
	}
	s.found, s.foundFor = *found, text
	s.picker.pick(at, len(found.Matches))
	switch {
	case found.Progress != nil:
		s.ask(laterWait)
	case s.entered:
		s.enter()
	}
}

func (s *search) enter() {
	current := s.foundFor == s.text()
	s.entered = !current || s.found.Progress != nil
	if current && len(s.found.Matches) > 0 {
		hit := s.found.Matches[s.picker.at]
		s.close(Outcome{SessionID: hit.SessionID, Seq: hit.Seq, Text: s.foundFor})
	} else if s.reading.err != nil {
		s.load()
	}
}

func (s *search) View(width, height int) ([]term.Spans, *tea.Position) {
	typed, cursor := s.field.Draw(width-markWidth, "a word, or part of one")
	top := []term.Spans{{term.Green.Of("/ "), typed}, {s.status()}}
	foot := slices.Concat(say(term.Yellow, s.gaps(), width), s.reading.trouble(&s.sheet, width))
	return stack(height, top, func(height int) []term.Spans {
		return s.picker.show(len(s.found.Matches), height, func(from, to int) []term.Spans {
			return s.hitLines(from, to, width-markWidth)
		})
	}, foot), &tea.Position{X: markWidth + cursor}
}

// gaps says where the search could not look.
func (s *search) gaps() string {
	gaps := []string{draw.Missing("chats", s.found.Unreachable), draw.Outdated("chats", s.found.Outdated)}
	for _, damaged := range s.found.Damaged {
		gaps = append(gaps, damaged.Name+" may have more: "+damaged.Error)
	}
	return strings.Join(slices.DeleteFunc(gaps, func(gap string) bool { return gap == "" }), "; ")
}

func (s *search) status() term.Span {
	hits := draw.Count(s.found.Total, "hit")
	switch progress := s.found.Progress; {
	case s.text() == "", s.reading.err != nil && !s.reading.busy:
		return term.Span{}
	case progress != nil:
		return term.Yellow.Of(fmt.Sprintf("reading the logs, %d%%; %s so far", 100*progress.Done/max(progress.Total, 1), hits))
	case s.foundFor != s.text():
		return term.Dim.Of("searching…")
	case s.found.Total == 0:
		return term.Dim.Of("nothing matches")
	case s.found.Total > len(s.found.Matches):
		return term.Dim.Of(fmt.Sprintf("the newest %d of %s", len(s.found.Matches), hits))
	}
	return term.Dim.Of(hits + ", newest first")
}

// hitLines keeps each match in sight, by cutting the start of what comes before it.
func (s *search) hitLines(from, to, width int) (lines []term.Spans) {
	const ageWidth, kindWidth = 5, 7
	nameWidth := 0
	for _, hit := range s.found.Matches {
		nameWidth = max(nameWidth, min(len(hit.Name), width/5))
	}
	for _, hit := range s.found.Matches[from:to] {
		name := term.Bold.Of(term.Fit(term.Line(hit.Name), nameWidth))
		about := fmt.Sprintf("%*s  %-*s ", ageWidth+nameWidth-term.Spans{name}.Width(), draw.Lapse(time.Since(time.UnixMilli(hit.At))), kindWidth, hit.Kind)
		if hit.Archived {
			about += "(archived) "
		}
		if !s.Out.Coloured() {
			hit.Text = "«" + hit.Text + "»"
		}
		line := term.Spans{name, term.Dim.Of(about)}
		before := tui.Tail(hit.Before, (width-line.Width())/3)
		lines = append(lines, append(line, term.Plain.Of(before), term.Yellow.Of(hit.Text), term.Plain.Of(hit.After)))
	}
	return lines
}
