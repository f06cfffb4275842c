package board

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/help"
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
)

const (
	// Below sideBySide columns the list and the chat take turns, and below leastWidth or leastHeight only the header shows.
	sideBySide  = 60
	leastWidth  = 16
	leastHeight = 8
	// The list has a third of the width, within these bounds.
	leastList, mostList = 28, 44
	// ageGap is how often the ages are brought up to date.
	ageGap = 20 * time.Second
	// backTime is how long the header says that the daemon is back. A restart is over too soon to be seen otherwise.
	backTime = 5 * time.Second
)

// frame is one picture in the making.
type frame struct {
	// cursor counts from the corner of the boxes.
	cursor *tea.Position
	again  time.Duration
	// seen is set if it shows whatever the open chat asks.
	seen bool
}

// Draw implements [tui.View].
func (b *board) Draw() (tea.View, time.Duration) {
	f, lines := &frame{again: ageGap}, []string{b.Paint([]term.Spans{b.header()}, b.width)}
	if b.width >= leastWidth && b.height >= leastHeight {
		lines = append(append(lines, b.boxes(f, b.height-2)...), b.footer())
	}
	if left := backTime - time.Since(b.backAt); left > 0 {
		f.again = min(f.again, left)
	}
	if b.open != nil && !f.seen {
		b.open.Hidden()
	}
	view := tea.NewView(strings.Join(lines, "\n"))
	view.AltScreen, view.ReportFocus, view.WindowTitle = true, true, "acpmux · "+b.title()
	if f.cursor != nil {
		view.Cursor = tea.NewCursor(min(f.cursor.X, b.width-1), min(f.cursor.Y+1, b.height-1))
	}
	return view, f.again
}

func (b *board) boxes(f *frame, height int) []string {
	switch {
	case b.panel != nil:
		lines, cursor := b.panel.View(b.width-4, height-2)
		if cursor != nil {
			f.cursor = &tea.Position{X: cursor.X + 2, Y: cursor.Y + 1}
		}
		return b.cover(b.panel.Title(), lines, height)
	case b.width < sideBySide && b.focus == onDraft:
		return b.chatBox(f, 0, height)
	case b.width < sideBySide:
		return b.listBox(f, b.width, height)
	}
	split := min(max(b.width/3, leastList), mostList)
	lines := b.listBox(f, split, height)
	for i, line := range b.chatBox(f, split, height) {
		lines[i] += line
	}
	return lines
}

// cover is a box in place of both the list and the chat.
func (b *board) cover(title string, lines []term.Spans, height int) []string {
	x := b.newBox(b.width, true)
	x.top(term.Spans{term.Bold.Of(title)}, nil)
	x.body(inset(lines), height-2)
	x.bottom(nil, nil)
	return x.lines
}

func (b *board) listBox(f *frame, width, height int) []string {
	x, shown := b.newBox(width, b.focus != onDraft), b.list.entries()
	title, lines := term.Spans{term.Bold.Of("Chats")}, b.list.draw(width-2, height-2, b.focus != onDraft, b.drafted)
	if b.focus == onFilter || isFiltered(b) {
		const lead = "Filter: "
		typed, cursor := b.filter.Draw(width-6-len(lead), "")
		title = term.Spans{term.Bold.Of(lead), typed}
		if b.focus == onFilter {
			f.cursor = &tea.Position{X: 3 + len(lead) + cursor}
		}
	}
	var position term.Spans
	switch {
	case len(shown) > 0:
		position = term.Spans{term.Dim.Of(fmt.Sprintf("%d of %d", b.list.placeOf(b.list.current())+1, len(shown)))}
	case isFiltered(b):
		lines[0] = term.Spans{term.Dim.Of(" No chat fits.")}
	case b.list.loaded && len(b.list.unreachable) == 0:
		lines[0] = term.Spans{term.Dim.Of(" None yet.")}
	}
	x.top(title, nil)
	x.body(lines, height-2)
	x.bottom(nil, position)
	return x.lines
}

// header counts the chats, after whatever keeps those counts from being whole.
func (b *board) header() term.Spans {
	line := term.Spans{bold(term.Cyan).Of(" acpmux")}
	if b.away {
		return append(line, bold(term.Yellow).Of("   waiting for the daemon"), term.Dim.Of(" · this is how things last stood"))
	}
	gap := term.Plain.Of("   ")
	add := func(part term.Span) { line, gap = append(line, gap, part), term.Dim.Of(" · ") }
	if time.Since(b.backAt) < backTime {
		add(term.Green.Of("the daemon is back"))
	}
	if len(b.list.unreachable) > 0 {
		add(term.Red.Of("unreachable: " + strings.Join(b.list.unreachable, ", ")))
	}
	for g, kind := range groups {
		if n := b.list.count(group(g)); n > 0 {
			add(kind.style.Of(fmt.Sprintf("%d %s", n, kind.counted)))
		}
	}
	return line
}

// title has none of an agent's words, since some terminals type their title back.
func (b *board) title() string {
	switch {
	case b.away:
		return "offline"
	case b.list.count(waiting) > 0:
		return fmt.Sprintf("needs you (%d)", b.list.count(waiting))
	case b.list.count(working) > 0:
		return fmt.Sprintf("working (%d)", b.list.count(working))
	}
	return "ready"
}

// footer offers the keys that matter. If they do not fit, the last two stay: those of help and the way out.
func (b *board) footer() string {
	var lead term.Spans
	switch {
	case b.focus == onStop:
		lead = term.Spans{bold(term.Yellow).Of(" Stop " + term.Fit(term.Line(b.list.current().Name), b.width/3) + "? ")}
	case b.notice != "":
		return b.Paint([]term.Spans{{term.Yellow.Of(" " + b.notice)}}, b.width)
	}
	keys, room := b.offered(), b.width-lead.Width()-1
	line := help.Model{ShortSeparator: "  "}
	for len(keys) > 0 && widthOf(keys) > room {
		last := len(keys) - 1
		if b.focus == onList && b.panel == nil && last >= 2 {
			last -= 2
		}
		keys = slices.Delete(slices.Clone(keys), last, last+1)
	}
	if b.Out.Coloured() {
		line.Styles = help.Styles{ShortKey: lipgloss.NewStyle().Foreground(lipgloss.Cyan), ShortDesc: lipgloss.NewStyle().Faint(true)}
	}
	return b.Paint([]term.Spans{lead}, b.width-1) + " " + line.ShortHelpView(keys)
}

func widthOf(keys []key.Binding) (width int) {
	for _, k := range keys {
		width += lipgloss.Width(k.Help().Key) + lipgloss.Width(k.Help().Desc) + 3
	}
	return width - 2
}
