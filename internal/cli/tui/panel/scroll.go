package panel

import (
	"fmt"
	"math"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
)

// far is a move past either end.
const far = math.MaxInt32

// window is the part of a long text or list that is drawn. Only that part is ever laid out.
type window struct{ top, height, length int }

// fit takes the sizes of this frame, and returns the bounds of what it shows.
func (w *window) fit(length, height int) (from, to int) {
	w.length, w.height = length, height
	w.move(0)
	return w.top, min(w.top+height, length)
}

func (w *window) move(by int) { w.top = max(min(w.top+by, w.length-w.height), 0) }

func (w *window) page() int { return max(w.height-1, 1) }

func (w *window) overflows() bool { return w.length > w.height }

// scroll draws a text. If that is too long, the last line says which part this is.
func (w *window) scroll(lines []term.Spans, height int) []term.Spans {
	if len(lines) <= height || height < 2 {
		from, to := w.fit(len(lines), height)
		return lines[from:to]
	}
	from, to := w.fit(len(lines), height-1)
	return append(lines[from:to:to], term.Spans{term.Dim.Of(fmt.Sprintf("lines %d-%d of %d", from+1, to, len(lines)))})
}

// picker is a window that keeps one chosen item in sight.
type picker struct {
	window
	at int
}

func (p *picker) pick(at, length int) { p.at = max(min(at, length-1), 0) }

// show draws the items in sight, with a mark beside the chosen one.
func (p *picker) show(length, height int, draw func(from, to int) []term.Spans) []term.Spans {
	p.top = min(max(p.top, p.at+1-height), p.at)
	from, to := p.fit(length, height)
	lines := draw(from, to)
	for i, line := range lines {
		lines[i] = beside(from+i == p.at, line)
	}
	return lines
}

// markWidth is what [beside] takes from a line.
const markWidth = 2

func beside(chosen bool, line term.Spans) term.Spans {
	mark := term.Plain.Of("  ")
	if chosen {
		mark = term.Cyan.Of("▌ ")
	}
	return append(term.Spans{mark}, line...)
}

// arrows are the keys that move through a window even while text is typed.
func arrows(w *window, move func(by int), what string) []action {
	return []action{
		on(func() { move(-1) }, "up", "ctrl+p").labelled("↑↓", what),
		on(func() { move(1) }, "down", "ctrl+n"),
		on(func() { move(-w.page()) }, "pgup"),
		on(func() { move(w.page()) }, "pgdown"),
	}
}

// moves are [arrows] with the letters of a pager.
func moves(w *window, move func(by int), what string) []action {
	return append(arrows(w, move, what),
		on(func() { move(-1) }, "k"), on(func() { move(1) }, "j"),
		on(func() { move(w.page()) }, "space"),
		on(func() { move(-far) }, "home", "g"), on(func() { move(far) }, "end", "G"))
}

// only makes rows apply under one condition.
func only(applies func() bool, actions []action) []action {
	for i := range actions {
		actions[i].applies = applies
	}
	return actions
}
