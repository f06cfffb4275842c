package composer

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/rivo/uniseg"

	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
)

// The sigils of a command and of a file.
const (
	Command = "/"
	File    = "@"
)

const (
	// maxWord bounds what is looked at on either side of the cursor. The daemon takes no longer query.
	maxWord  = 1024
	menuRows = 5
)

// Query is a word that is being typed.
type Query struct {
	// Sigil is [Command], [File], or the command whose argument this is, such as "/model".
	Sigil string
	// Text is what stands between the sigil and the cursor.
	Text string
}

// Candidate is what a [Query]'s text may become. The name of a folder ends in a slash.
type Candidate struct{ Name, Help string }

// The words are those of web/src/state/mention.ts, and a command's argument. None has a stand-in.
const standInRunes = `\x{2000}\x{2001}\x{100000}-\x{10FFFD}`

var (
	commandWord  = lazy.Regexp(`^/([^\s/` + standInRunes + `]*)$`)
	argumentWord = lazy.Regexp(`^(/[^\s/]+) +([^\s` + standInRunes + `]*)$`)
	fileWord     = lazy.Regexp(`(?:^|[\s\pZ(])(@[^\s"` + standInRunes + `]*|@"[^\n"` + standInRunes + `]*)$`)
	plainRest    = lazy.Regexp(`^[\w./-]*`)
	quotedRest   = lazy.Regexp(`^(?:[^\s"` + standInRunes + `]*")?`)
)

// word is a query, and the part of the code that a candidate replaces.
type word struct {
	Query
	start, end int
}

func wordAt(before, after string) (w word, found bool) {
	near, rest := before[max(len(before)-maxWord, 0):], plainRest()
	if file := fileWord().FindStringSubmatch(near); file != nil {
		text, quoted := strings.CutPrefix(file[1][1:], `"`)
		if quoted {
			rest = quotedRest()
		}
		w = word{Query: Query{File, text}, start: len(before) - len(file[1])}
	} else if len(before) > maxWord {
		return w, false
	} else if command := commandWord().FindStringSubmatch(before); command != nil {
		w = word{Query: Query{Command, command[1]}}
	} else if argument := argumentWord().FindStringSubmatch(before); argument != nil {
		w = word{Query: Query{argument[1], argument[2]}, start: len(before) - len(argument[2])}
	} else {
		return w, false
	}
	w.end = len(before) + len(rest.FindString(after))
	return w, true
}

// menu is the list of completions for one state of the draft. Each edit makes a new one, so an answer to an older one is never taken.
type menu struct {
	word
	// items are those of the same word's last menu until answered is set.
	items    []Candidate
	answered bool
	// active is the item that Tab takes, and chosen is set once an arrow has picked it.
	active int
	chosen bool
	// awaited is set by a Tab that came before the answer.
	awaited bool
}

// suggest opens a menu for the word at the cursor, if there is one.
func (c *Composer) suggest(last *menu) {
	w, found := wordAt(c.field.around())
	c.menu = nil
	if !found || c.complete == nil {
		return
	}
	m := &menu{word: w}
	if last != nil && last.Sigil == w.Sigil && last.start == w.start {
		m.items = last.items
	}
	c.menu = m
	c.complete(w.Query, func(items []Candidate) {
		if c.menu != m {
			return
		}
		active := -1
		if m.chosen {
			active = slices.Index(items, m.items[m.active])
		}
		m.items, m.answered, m.active, m.chosen = items, true, max(active, 0), active >= 0
		if m.awaited {
			c.accept()
		}
	})
}

// Takes reports whether the list of completions wants a key that is otherwise the caller's: Esc, Tab, or Enter after an arrow.
func (c *Composer) Takes(key tea.KeyPressMsg) bool {
	m := c.menu
	switch key.String() {
	case "tab":
		if m == nil {
			_, found := wordAt(c.field.around())
			return found
		}
		return len(m.items) > 0 || !m.answered
	case "enter":
		return m != nil && m.chosen
	case "esc":
		return m != nil && len(m.items) > 0
	}
	return false
}

func (c *Composer) pressInMenu(key tea.KeyPressMsg) (taken bool) {
	switch m, name := c.menu, key.String(); {
	case c.Takes(key) && name == "esc":
		c.menu = nil
	case c.Takes(key):
		if m == nil {
			c.suggest(nil)
		}
		c.accept()
	case m == nil || len(m.items) == 0:
		return false
	case isDown(name):
		m.active, m.chosen = (m.active+1)%len(m.items), true
	case isUp(name), name == "shift+tab":
		m.active, m.chosen = (m.active+len(m.items)-1)%len(m.items), true
	default:
		return false
	}
	return true
}

// accept puts the active item in the word's place, once it is known to match all that was typed.
func (c *Composer) accept() {
	m := c.menu
	if m == nil {
		return
	}
	if m.awaited = !m.answered && !m.chosen; m.awaited || len(m.items) == 0 {
		return
	}
	name, opening, closing := normal(m.items[m.active].Name), "", ""
	if m.Sigil == Command || m.Sigil == File {
		opening = m.Sigil
	}
	if m.Sigil == File && strings.ContainsFunc(name, unicode.IsSpace) {
		opening, closing = File+`"`, `"`
	}
	before, after := c.field.around()
	code := before + after
	head, tail := code[:m.start]+c.field.standIns.encode(opening+name), code[m.end:]
	if strings.HasSuffix(name, "/") { // the cursor stays in the word, so that the folder's files are offered next
		c.field.put(head, closing+tail)
	} else {
		c.field.put(head+closing+" ", strings.TrimPrefix(tail, " "))
	}
	c.cleared.growing = false
	c.suggest(nil)
}

// view draws at most height of the items, among them the active one.
func (m *menu) view(width, height int) (lines []term.Spans) {
	if m == nil || len(m.items) == 0 || height <= 0 {
		return nil
	}
	height = min(height, menuRows, len(m.items))
	first, sigil := max(m.active+1-height, 0), ""
	if m.Sigil == Command {
		sigil = Command
	}
	shown, widest := m.items[first:first+height], 0
	for _, item := range shown {
		widest = max(widest, uniseg.StringWidth(item.Name))
	}
	for i, item := range shown {
		line := term.Spans{term.Plain.Of("  " + sigil + item.Name)}
		if item.Help != "" {
			line = append(line, term.Dim.Of(strings.Repeat(" ", widest+2-uniseg.StringWidth(item.Name))+item.Help))
		}
		if first+i == m.active {
			line[0] = term.Cyan.Of("› " + sigil + item.Name)
			keys := term.Spans{term.Dim.Of(fmt.Sprintf("  Tab · %d/%d", m.active+1, len(m.items)))}
			line = append(line.Fit(width-keys.Width()), keys...)
		}
		lines = append(lines, line.Fit(width))
	}
	return lines
}
