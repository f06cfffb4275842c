package inline

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui/talk"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/rows"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// ledger decides what goes to the scrollback, where nothing can be changed any more.
type ledger struct {
	// open holds the rows that are still to be printed, in order.
	open []messages.Row
	// printed has the phase in which each row was printed. A row in a new phase is printed again.
	printed map[int64]string
	// last was printed last, and newest is the highest seq so far.
	last   messages.Row
	newest int64
	notes  []string
	loaded bool
}

// phase is what of a row is worth printing it again for.
func phase(row messages.Row) string {
	switch {
	case row.Work != nil:
		return row.Work.State
	case row.Tool != nil:
		return row.Tool.Status
	case row.Permission != nil:
		return row.Permission.Outcome
	}
	return fmt.Sprint(len(row.Text), row.Plan)
}

func (l *ledger) put(row messages.Row) {
	l.newest = max(l.newest, row.Seq)
	i, isOpen := slices.BinarySearchFunc(l.open, row.Seq, func(r messages.Row, seq int64) int { return cmp.Compare(r.Seq, seq) })
	if isOpen {
		l.open[i] = row
	} else if was, ok := l.printed[row.Seq]; !ok || was != phase(row) {
		l.open = slices.Insert(l.open, i, row)
	}
}

// Change implements [talk.Rows].
func (l *ledger) Change(changed *messages.RowsChanged) {
	l.open = slices.DeleteFunc(l.open, func(row messages.Row) bool { return slices.Contains(changed.Removed, row.Seq) })
	for _, row := range changed.Rows {
		l.put(row)
	}
}

// Since implements [talk.Rows].
func (l *ledger) Since() int64 {
	switch {
	case !l.loaded:
		return 0
	case len(l.open) > 0:
		return l.open[0].Seq
	}
	return max(l.newest, 1)
}

// Load implements [talk.Rows].
func (l *ledger) Load(page *messages.Transcript) {
	if !l.loaded && page.HasOlder {
		l.Say("earlier rows: acpmux-actors show " + page.Session.Name)
		l.recallAsks(page)
	}
	from := l.Since()
	l.open, l.loaded = nil, true
	for _, row := range page.Rows {
		if _, known := l.printed[row.Seq]; known || row.Seq >= from {
			l.put(row)
		}
	}
}

// recallAsks prints the waiting requests whose rows are older than a page.
func (l *ledger) recallAsks(page *messages.Transcript) {
	for _, pending := range page.Session.Pending {
		if slices.ContainsFunc(page.Rows, func(row messages.Row) bool {
			return row.Permission != nil && row.Permission.PermissionID == pending.PermissionID
		}) {
			continue
		}
		for _, line := range (draw.Pen{}).Row(rows.Asked(pending)) {
			l.Say(line.String())
		}
	}
}

// Say implements [talk.Rows].
func (l *ledger) Say(lines ...string) { l.notes = append(l.notes, lines...) }

// settled reports whether the open row i has stopped changing.
func (l *ledger) settled(i int, idle bool) bool {
	switch row := l.open[i]; {
	case talk.IsUnread(row):
		return false
	case idle, row.Work != nil && row.Work.State == messages.WorkRunning: // its start is printed ahead of what it does
		return true
	case row.Tool != nil:
		return row.Tool.Status != "pending" && row.Tool.Status != "in_progress"
	case row.Kind == messages.RowReply || row.Kind == messages.RowThought:
		// Only a later row of the same speaker shows that the words are over.
		return slices.ContainsFunc(l.open[i+1:], func(later messages.Row) bool {
			return !talk.IsUnread(later) && later.Kind != messages.RowNotice && (later.Subagent == "" || later.Subagent == row.Subagent)
		})
	}
	return true
}

// flush returns the lines of the open rows that are ready, which count as printed from now on.
func (l *ledger) flush(pen draw.Pen, ready func(i int) bool) (lines []term.Spans) {
	for _, note := range l.notes {
		lines = append(lines, term.Wrap(pen.Width, term.Dim.Of(note))...)
	}
	var kept []messages.Row
	for i, row := range l.open {
		if !ready(i) {
			kept = append(kept, row)
			continue
		}
		lines, l.last = appendRow(lines, pen, l.last, row)
		l.printed[row.Seq] = phase(row)
	}
	l.open, l.notes = kept, nil
	return lines
}

// live draws the open rows, with the unread steers last.
func (l *ledger) live(pen draw.Pen) (lines []term.Spans) {
	last := l.last
	for _, unread := range []bool{false, true} {
		for _, row := range l.open {
			if talk.IsUnread(row) == unread {
				lines, last = appendRow(lines, pen, last, row)
			}
		}
	}
	return lines
}

func appendRow(lines []term.Spans, pen draw.Pen, last, row messages.Row) ([]term.Spans, messages.Row) {
	drawn := pen.Row(row)
	if len(drawn) == 0 {
		return lines, last
	}
	if draw.Apart(last, row) {
		lines = append(lines, nil)
	}
	return append(lines, drawn...), row
}
