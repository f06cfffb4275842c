package quota

import (
	"cmp"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// bar holds turns back until a time. The zero value holds nothing.
type bar struct {
	// limit is zero for a pause.
	limit messages.Limit
	until int64
}

func untilReset(limit messages.Limit) bar { return bar{limit, limit.ResetsAt + margin} }

func later(a, b bar) bar {
	if b.until > a.until {
		return b
	}
	return a
}

func (b bar) at(now int64) bar {
	if b.until <= now {
		return bar{}
	}
	return b
}

// hold is the limit that the account is thought to be at.
func (m *Memory) hold(now int64) bar {
	return cmp.Or(m.lastOf(now, isRejected), bar{until: m.RetryAt}.at(now))
}

func isRejected(w messages.UsageWindow) bool { return w.Rejected }

// short is the window of which less than the reserve is left.
func (m *Memory) short(now int64, reserve float64) bar {
	const roundingError = 1e-9
	return m.lastOf(now, func(w messages.UsageWindow) bool { return 1-used(w) < reserve-roundingError })
}

// lastOf picks, of the account's windows that bar the way, the one that is reset last.
func (m *Memory) lastOf(now int64, bars func(messages.UsageWindow) bool) (last bar) {
	for _, w := range m.Windows {
		if w.ResetsAt > w.SeenAt && !ofOneModel(w.Window) && bars(w) {
			last = later(last, untilReset(messages.Limit{Window: w.Window, ResetsAt: w.ResetsAt}))
		}
	}
	return last.at(now)
}

// ownHold is a limit that need not bind the other turns.
func (t *turn) ownHold(now int64) bar {
	if t.Limit == nil || t.Limit.ResetsAt <= t.RejectedAt || t.Limit.ResetsAt > now+horizon {
		return bar{until: t.retryAt}.at(now)
	}
	b := untilReset(*t.Limit)
	if !ofOneModel(t.Limit.Window) {
		b.until = min(b.until, t.retryAt)
	}
	return b.at(now)
}
