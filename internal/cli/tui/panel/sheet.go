package panel

import (
	"errors"
	"slices"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const daemonAway = "waiting for the daemon"

// sheet is what every panel has: a table of keys, and an end after which nothing more happens to it.
type sheet struct {
	Host
	actions []action
	closed  bool
}

// action is a row of a panel's table of keys. The first row that has a key and applies takes it.
type action struct {
	key.Binding
	applies func() bool
	do      func()
}

// on makes a row, which the footer does not show until it has a label.
func on(do func(), keys ...string) action {
	return action{key.NewBinding(key.WithKeys(keys...)), func() bool { return true }, do}
}

func (a action) labelled(keys, what string) action {
	a.SetHelp(keys, what)
	return a
}

func (a action) when(applies func() bool) action {
	a.applies = applies
	return a
}

// closing is the last row of a table. Where nothing is typed, it is given q too.
func (s *sheet) closing(more ...string) action {
	return on(func() { s.close(Outcome{}) }, append(more, "esc", "ctrl+c")...).labelled("Esc", "close")
}

// Keys implements [Panel]. The way out comes first, since a narrow footer drops the last.
func (s *sheet) Keys() (keys []key.Binding) {
	for _, a := range s.actions {
		label := a.Help().Key
		switch {
		case label == "" || !a.applies() || slices.ContainsFunc(keys, func(k key.Binding) bool { return k.Help().Key == label }):
		case label == "Esc":
			keys = slices.Insert(keys, 0, a.Binding)
		default:
			keys = append(keys, a.Binding)
		}
	}
	return keys
}

// Update implements [Panel].
func (s *sheet) Update(msg tea.Msg) { s.press(msg) }

// Hear implements [Panel].
func (*sheet) Hear(messages.Event) {}

// press reports whether the table has taken a message.
func (s *sheet) press(msg tea.Msg) bool {
	pressed, ok := msg.(tea.KeyPressMsg)
	i := slices.IndexFunc(s.actions, func(a action) bool { return ok && key.Matches(pressed, a.Binding) && a.applies() })
	if i >= 0 {
		s.actions[i].do()
	}
	return i >= 0
}

func (s *sheet) close(outcome Outcome) {
	if !s.closed {
		s.closed = true
		s.Close(outcome)
	}
}

// every does something now, and again after each gap while the panel is open.
func (s *sheet) every(gap time.Duration, do func()) {
	if !s.closed {
		do()
		s.After(gap, func() { s.every(gap, do) })
	}
}

// reading is a question that a panel asks again and again. One request is on its way at a time, and only the latest waits.
type reading[Result any] struct {
	// err is that of the last answer.
	err  error
	busy bool
	next func()
}

// ask calls then with an answer that is no error, unless the panel has closed.
func (r *reading[Result]) ask(s *sheet, request messages.Request, then func(*Result)) {
	if r.busy {
		r.next = func() { r.ask(s, request, then) }
		return
	}
	r.busy = true
	follow.Ask(s.Link, request, func(result *Result, err error) {
		if s.closed {
			return
		}
		next := r.next
		r.err, r.busy, r.next = err, false, nil
		if next != nil {
			next()
		}
		if err == nil {
			then(result)
		}
	})
}

// trouble says why what is shown may not be current.
func (r *reading[Result]) trouble(s *sheet, width int) []term.Spans {
	switch {
	case r.busy && s.Link.Daemon() == nil:
		return say(term.Yellow, daemonAway, width)
	case r.err != nil:
		return say(term.Red, explain(r.err), width)
	}
	return nil
}

func explain(err error) string {
	if refusal, ok := errors.AsType[*messages.Error](err); ok {
		return refusal.Message
	}
	return err.Error()
}

// say wraps a remark, which never takes more than a few lines from the rest. An empty one takes none.
func say(style term.Style, text string, width int) []term.Spans {
	const most = 3
	if text == "" {
		return nil
	}
	lines := term.Wrap(width, style.Of(term.Fit(term.Line(text), most*width)))
	return lines[:min(len(lines), most)]
}

// stack puts top and foot at the edges of a height, and gives the rest to body.
func stack(height int, top []term.Spans, body func(height int) []term.Spans, foot []term.Spans) []term.Spans {
	room := max(height-len(top)-len(foot), 1)
	middle := make([]term.Spans, room)
	copy(middle, body(room))
	lines := slices.Concat(top, middle, foot)
	return lines[:min(len(lines), max(height, 0))]
}
