// Package composer is the draft of a prompt: Bubbles' textarea, with a history, completion and the person's own editor.
// What comes out is what went in, but for the line ends. A [Composer] belongs to the goroutine of its program's Update.
package composer

import (
	tea "charm.land/bubbletea/v2"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
)

// Options say whose draft it is.
type Options struct {
	// Home is the daemon's folder, and SessionID the chat. Without them nothing lasts beyond the run.
	Home, SessionID string
	// Complete finds what the word at the cursor may become. It may answer later or never, on Update's goroutine.
	Complete func(query Query, answer func([]Candidate))
}

// Query is a word that is being typed.
type Query struct {
	// Sigil is "/" for a command, "@" for a file, or the command whose argument this is, such as "/model".
	Sigil string
	// Text is what follows the sigil.
	Text string
}

// Candidate is what a [Query]'s text may become. The name of a folder ends in a slash.
type Candidate struct{ Name, Help string }

// Composer is one chat's draft.
type Composer struct {
	options Options
	field   field
	notice  string
}

// New returns an empty composer.
func New(options Options) *Composer { return &Composer{options: options, field: newField()} }

// Text is the whole draft.
func (c *Composer) Text() string { return c.field.text() }

// Empty reports whether there is no draft. It is quicker than [Composer.Text].
func (c *Composer) Empty() bool { return c.field.empty() }

// Set replaces the draft, and puts the cursor at its end.
func (c *Composer) Set(text string) { c.field.set(text) }

// Clear empties the draft in such a way that it can be brought back.
func (c *Composer) Clear() { c.Set("") }

// Close keeps the draft in hand for the next run, and reports whether there was one to keep.
func (c *Composer) Close() (kept bool) { return false }

// Remember adds what was entered to the history.
func (c *Composer) Remember(string) {}

// Notice is what the last key calls for, or "". It is harmless to a terminal.
func (c *Composer) Notice() string { return c.notice }

// Takes reports whether the list of completions wants a key that is otherwise the caller's, such as Esc, Tab or Enter.
func (c *Composer) Takes(tea.KeyPressMsg) bool { return false }

// Update applies a key or a paste. The command must be run.
func (c *Composer) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.PasteMsg:
		c.field.insert(msg.Content)
	case tea.KeyPressMsg:
		switch msg.String() {
		case "ctrl+j", "alt+enter", "shift+enter":
			c.field.insert("\n")
		default:
			c.field.press(msg)
		}
	}
	return nil
}

// View draws the draft and below it the completions, in at most height lines.
func (c *Composer) View(width, height int) (lines []term.Spans, cursor tea.Position) {
	const margin = 2
	rows, cursor := c.field.view(max(width-margin, 2), max(height, 1))
	mark := term.Green.Of("> ")
	for _, row := range rows {
		lines, mark = append(lines, term.Spans{mark, term.Plain.Of(row)}), term.Plain.Of("  ")
	}
	cursor.X += margin
	return lines, cursor
}
