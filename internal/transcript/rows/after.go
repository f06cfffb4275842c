package rows

import (
	"iter"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// After yields, whole and in order, the rows that begin after a seq. It holds a stretch of the log at a time, and draws only what is taken.
func (l Log) After(seq int64) iter.Seq2[messages.Row, error] {
	return func(yield func(messages.Row, error) bool) {
		for after := min(seq, l.LastSeq); ; {
			g := &gathering{log: l, limit: readRecords}
			if err := g.after(after); err != nil {
				yield(messages.Row{}, err)
				return
			}
			for _, e := range g.entries {
				if row, shows := e.draw(l.Context, true); shows && !yield(row, nil) {
					return
				}
				after = e.row.Seq
			}
			if !g.newer {
				return
			}
		}
	}
}
