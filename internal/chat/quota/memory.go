package quota

import (
	"cmp"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Times are in milliseconds.
const (
	second = 1000
	day    = 24 * 3600 * second

	// margin follows each reset, which is told in whole seconds.
	margin = second
	// The pause after a rejection that names no reset to come doubles from firstPause to longestPause.
	firstPause, longestPause = 5 * second, 15 * 60 * second
	// horizon is the furthest reset that is believed, and how long a window is remembered.
	horizon = 35 * day

	maxWindows, maxWindowName = 16, 64
)

// Memory is what agents have said of an account. It outlasts the planner.
type Memory struct {
	Windows []messages.UsageWindow `json:"windows,omitempty"`
	// RejectedAt is the time of the latest rejection, and ServedAt the start of the call that showed a rejection to be over.
	RejectedAt int64 `json:"rejectedAt,omitzero"`
	ServedAt   int64 `json:"servedAt,omitzero"`
	// Pauses counts the rejections in a row that named no reset to come. The pause for the latest lasts until RetryAt.
	Pauses  int   `json:"pauses,omitzero"`
	RetryAt int64 `json:"retryAt,omitzero"`
}

func pause(earlier int) int64 { return min(int64(firstPause)<<min(max(earlier, 0), 16), longestPause) }

// ofOneModel reports whether a window leaves the account's other models free.
func ofOneModel(window string) bool { return strings.HasPrefix(window, messages.WindowSevenDay+"_") }

// doubted reports whether no call has been served since the latest rejection.
func (m *Memory) doubted() bool { return m.RejectedAt > m.ServedAt }

// see takes in a window that a call which began no sooner than began has told of.
func (m *Memory) see(w messages.UsageWindow, began, now int64) {
	w.SeenAt = now
	if w.ResetsAt < 0 || w.ResetsAt > now+horizon {
		w.ResetsAt = 0
	}
	if w.Utilization != nil {
		w.Utilization = new(min(max(*w.Utilization, 0), 1))
	}
	if w.Rejected {
		m.rejected(w, now)
	}
	switch i := m.find(w.Window); {
	case i >= 0 && supersedes(w, m.Windows[i], began):
		if known := m.Windows[i]; w.Rejected && known.Rejected {
			w.Utilization = cmp.Or(w.Utilization, known.Utilization)
		}
		m.Windows[i] = w
	case i < 0 && (w.Window != "" || w.ResetsAt > now) && len(m.Windows) < maxWindows && len(w.Window) <= maxWindowName:
		m.Windows = append(m.Windows, w)
	case i < 0 && w.Rejected:
		m.rest(now)
	}
}

func (m *Memory) find(window string) int {
	return slices.IndexFunc(m.Windows, func(w messages.UsageWindow) bool { return w.Window == window })
}

// supersedes takes bad news at once, and good news only from a call that began after the bad was known.
func supersedes(w, known messages.UsageWindow, began int64) bool {
	switch {
	case began >= known.SeenAt || known.ResetsAt <= w.SeenAt:
		return true
	case w.ResetsAt <= w.SeenAt:
		return false
	case w.Rejected || known.Rejected:
		return w.Rejected
	}
	return used(w) >= used(known)
}

func used(w messages.UsageWindow) float64 {
	switch {
	case w.Rejected:
		return 1
	case w.Utilization == nil:
		return 0
	}
	return *w.Utilization
}

// met takes in a limit that a call has met.
func (m *Memory) met(limit messages.Limit, at int64) {
	m.see(messages.UsageWindow{Window: limit.Window, ResetsAt: limit.ResetsAt, Rejected: true}, 0, at)
}

// recall takes in a limit that was met some time ago, unless there is later news.
func (m *Memory) recall(limit messages.Limit, at int64) {
	if i := m.find(limit.Window); at > m.ServedAt && (i < 0 || m.Windows[i].SeenAt < at) {
		m.met(limit, at)
	}
}

func (m *Memory) rejected(w messages.UsageWindow, at int64) {
	switch {
	case w.ResetsAt <= at:
		m.rest(at)
	case ofOneModel(w.Window):
		return
	default:
		m.Pauses, m.RetryAt = 0, 0
	}
	m.RejectedAt = max(m.RejectedAt, at, m.ServedAt+1)
}

// rest begins a pause, unless the account is held already: chats that are rejected together count once.
func (m *Memory) rest(at int64) {
	if m.hold(at).until == 0 {
		m.RetryAt = at + pause(m.Pauses)
		m.Pauses++
	}
}

// served ends a hold, unless the call may have begun before the rejection. A hold until a known reset ends only
// for a retry, or once its window is said to have room: another chat may have another model, or be paid for otherwise.
func (m *Memory) served(r *Report, now int64) {
	if !m.doubted() || r.Began < m.RejectedAt || !r.Retried && m.lastOf(now, isRejected).until != 0 {
		return
	}
	m.ServedAt, m.Pauses, m.RetryAt = r.Began, 0, 0
	for i := range m.Windows {
		if w := &m.Windows[i]; w.Rejected && !ofOneModel(w.Window) {
			w.Rejected, w.Utilization = false, nil
		}
	}
}

// tidy forgets what is old, and takes back times that lie ahead since the clock was set back.
func (m *Memory) tidy(now int64) {
	m.Windows = slices.DeleteFunc(m.Windows, func(w messages.UsageWindow) bool { return w.SeenAt < now-horizon || w.ResetsAt > now+2*horizon })
	if m.RejectedAt < now-horizon {
		m.RejectedAt, m.ServedAt, m.Pauses, m.RetryAt = 0, 0, 0, 0
	}
	if ahead := max(m.RejectedAt, m.ServedAt) - now; ahead > margin {
		m.RejectedAt, m.ServedAt, m.RetryAt = m.RejectedAt-ahead, m.ServedAt-ahead, max(m.RetryAt-ahead, 0)
	}
	m.RetryAt = min(m.RetryAt, now+longestPause)
}

// Gauges are the windows as they may be shown. Of one that has been reset, nothing is known.
func (m *Memory) Gauges(harness string, now int64) []messages.UsageWindow {
	gauges := slices.Clone(m.Windows)
	for i := range gauges {
		w := &gauges[i]
		w.Harness = harness
		if w.ResetsAt != 0 && w.ResetsAt <= now {
			w.Utilization, w.ResetsAt, w.Rejected = nil, 0, false
		}
	}
	slices.SortFunc(gauges, func(a, b messages.UsageWindow) int { return cmp.Compare(a.Window, b.Window) })
	return gauges
}
