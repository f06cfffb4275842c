package tui

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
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

func (l *ledger) remove(seqs []int64) {
	l.open = slices.DeleteFunc(l.open, func(row messages.Row) bool { return slices.Contains(seqs, row.Seq) })
}

// resumeAt is the seq from which a new connection must read.
func (l *ledger) resumeAt() int64 {
	if len(l.open) > 0 {
		return l.open[0].Seq
	}
	return max(l.newest, 1)
}

// reload takes the rows of a new connection, which reach back to resumeAt.
func (l *ledger) reload(rows []messages.Row) {
	from := l.resumeAt()
	l.open = nil
	for _, row := range rows {
		if _, known := l.printed[row.Seq]; known || row.Seq >= from {
			l.put(row)
		}
	}
}

// say adds lines of the chat's own to the scrollback.
func (l *ledger) say(lines ...string) { l.notes = append(l.notes, lines...) }

func isUnread(row messages.Row) bool { return row.Prompt != nil && row.Prompt.Steer == "unread" }

// seqOf finds the row of an unread steer, or is 0.
func (l *ledger) seqOf(promptID string) int64 {
	for _, row := range l.open {
		if isUnread(row) && row.Prompt.PromptID == promptID {
			return row.Seq
		}
	}
	return 0
}

// settled reports whether the open row i has stopped changing.
func (l *ledger) settled(i int, idle bool) bool {
	switch row := l.open[i]; {
	case isUnread(row):
		return false
	case idle, row.Work != nil && row.Work.State == messages.WorkRunning: // its start is printed ahead of what it does
		return true
	case row.Tool != nil:
		return row.Tool.Status != "pending" && row.Tool.Status != "in_progress"
	case row.Kind == messages.RowReply || row.Kind == messages.RowThought:
		// Only a later row of the same speaker shows that the words are over.
		return slices.ContainsFunc(l.open[i+1:], func(later messages.Row) bool {
			return !isUnread(later) && later.Kind != messages.RowNotice && (later.Subagent == "" || later.Subagent == row.Subagent)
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
			if isUnread(row) == unread {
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
