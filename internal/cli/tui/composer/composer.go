// Package composer is the draft of a prompt: Bubbles' textarea, with a history, completion and the person's own editor.
// What comes out is what went in, but for the line ends. A [Composer] belongs to the goroutine of its program's Update.
package composer

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
)

// maxDraft bounds what can be typed, pasted or edited into a draft.
const maxDraft = 16 << 20

// Options say whose draft it is.
type Options struct {
	// Home is the daemon's folder, and SessionID the chat. Without them nothing lasts beyond the run.
	Home, SessionID string
	// Complete finds what the word at the cursor may become. It may answer later, again or never, on Update's goroutine.
	Complete func(query Query, answer func([]Candidate))
}

// Composer is one chat's draft.
type Composer struct {
	field    field
	folder   folder
	history  history
	cleared  cleared
	complete func(Query, func([]Candidate))
	// menu is nil unless a word is being completed.
	menu   *menu
	notice string
}

// New returns an empty composer, which offers the draft that the last run left.
func New(options Options) *Composer {
	c := &Composer{field: newField(), folder: folderOf(options.Home, options.SessionID), complete: options.Complete}
	c.inherit()
	return c
}

// Text is the whole draft.
func (c *Composer) Text() string { return c.field.text() }

// Empty reports whether there is no draft. It is quicker than [Composer.Text].
func (c *Composer) Empty() bool { return c.field.empty() }

// Set replaces the draft, whatever the size of the text, and puts the cursor at its end.
func (c *Composer) Set(text string) {
	c.menu, c.notice, c.cleared.growing = nil, "", false
	if draft := c.history.endWalk(); draft != "" {
		c.setAside(draft, "Ctrl-Y brings back the draft that you had begun")
		c.cleared.displaced = true
	}
	c.field.set(normal(text))
}

// Notice is what the last key calls for, or "". It is harmless to a terminal.
func (c *Composer) Notice() string { return term.Line(c.notice) }

// Update applies a key or a paste. The command must be run.
func (c *Composer) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.PasteMsg:
		c.menu, c.notice, c.cleared.growing = nil, "", false
		if c.insert(msg.Content) && large(msg.Content) {
			c.notice = "the paste is folded, and is sent whole; Ctrl-G opens it in your editor"
		}
	case tea.KeyPressMsg:
		c.notice = ""
		if !c.pressInMenu(msg) {
			return c.press(msg)
		}
	}
	return nil
}

func (c *Composer) press(key tea.KeyPressMsg) tea.Cmd {
	open, growing := c.menu, c.cleared.growing
	c.menu, c.cleared.growing = nil, false
	switch name := key.String(); {
	case key.Text != "":
		c.insert(key.Text)
		c.suggest(open)
	case name == "ctrl+j", name == "alt+enter", name == "shift+enter":
		c.insert("\n")
	case name == "ctrl+g":
		return tea.Exec(&editing{composer: c}, func(error) tea.Msg { return edited{} })
	case name == "ctrl+y":
		c.bringBack()
	case isUp(name) && c.field.onFirstRow():
		c.recall(1)
	case isDown(name) && c.field.onLastRow():
		c.recall(-1)
	default:
		behind, ahead := c.field.press(key)
		switch deleted := behind + ahead; {
		case deleted == "":
		case name == "ctrl+u", name == "ctrl+k", large(deleted):
			c.cut(behind, ahead, growing)
		default:
			c.suggest(open)
		}
	}
	return nil
}

func isUp(key string) bool { return key == "up" || key == "ctrl+p" }

func isDown(key string) bool { return key == "down" || key == "ctrl+n" }

// insert adds text at the cursor, unless there is no room for all of it.
func (c *Composer) insert(text string) bool {
	text = normal(text)
	if c.field.size()+len(text) > maxDraft {
		c.notice = fmt.Sprintf("nothing was added: a draft holds at most %d MiB; /attach takes a file", maxDraft>>20)
		return false
	}
	c.field.insert(text)
	return true
}

// normal is text as a prompt can carry it, with one kind of line end.
func normal(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n"), "\uFFFD")
}

// View draws the draft and below it the completions, in at most height lines.
func (c *Composer) View(width, height int) (lines []term.Spans, cursor tea.Position) {
	const margin = 2
	list := c.menu.view(width, height-1)
	rows, cursor, above, below := c.field.view(max(width-margin, 3), max(height-len(list), 1))
	for i, row := range rows {
		mark := term.Plain.Of("  ")
		switch {
		case i == 0 && above:
			mark = term.Dim.Of("↑ ")
		case i == 0:
			mark = term.Green.Of("> ")
		case i == len(rows)-1 && below:
			mark = term.Dim.Of("↓ ")
		}
		lines = append(lines, term.Spans{mark, term.Plain.Of(row)})
	}
	cursor.X += margin
	return append(lines, list...), cursor
}
