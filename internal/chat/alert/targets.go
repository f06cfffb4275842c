package alert

import (
	"maps"
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// gather is how long an alert waits for an answer, and for others like it.
	gather = 2 * time.Second
	// pace is the least time between two messages of one event to one target.
	pace = 3 * time.Second
	// Stale is the age at which an alert that is still owed is given up.
	Stale = 24 * time.Hour
)

// pauses precede the further tries of a message that surely did not arrive.
var pauses = []time.Duration{5 * time.Second, 30 * time.Second, 2 * time.Minute}

// target is what need not outlast the tracker.
type target struct {
	on []string
	// calm has, for each event, the time before which it is not sent again.
	calm map[string]int64
	// out is the message that is on its way.
	out *parcel
	// failures counts the tries in a row that did not arrive. The entries up to tried then wait until retryAt.
	failures       int
	tried, retryAt int64
}

// parcel is where a message began, so that it can be owed again.
type parcel struct {
	event string
	after int64
	// early is set if a new alert has cut a pause short, so that it counts as no try.
	early bool
}

// Aim names the targets by key, each with the events that it takes. A new one is owed what was raised since the last Aim.
func (t *Tracker) Aim(targets map[string][]string) {
	maps.DeleteFunc(t.targets, func(key string, _ *target) bool { return targets[key] == nil })
	for _, key := range slices.Sorted(maps.Keys(t.cursors)) {
		if targets[key] == nil {
			t.change(Change{Cursor: &Cursor{Target: key}})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(targets)) {
		if t.targets[key] == nil {
			t.targets[key] = &target{on: targets[key], calm: map[string]int64{}}
		}
		if t.cursors[key] == nil {
			after := map[string]int64{}
			for _, event := range targets[key] {
				after[event] = t.aimedAt
			}
			t.change(Change{Cursor: &Cursor{Target: key, After: after}})
		}
	}
	t.aimedAt = t.last
}

// prune drops those of a chat's open alerts that nobody is owed any more.
func (t *Tracker) prune(chatID string) {
	t.open[chatID] = slices.DeleteFunc(t.open[chatID], func(e *Entry) bool { return !t.owed(e) })
	if len(t.open[chatID]) == 0 {
		delete(t.open, chatID)
	}
}

func (e *Entry) wanted() bool { return e.Event != "" && !e.Seen && !e.Withdrawn }

// owed reports whether a target, or one that the config may name by now, is still to get an alert.
func (t *Tracker) owed(e *Entry) bool {
	if !e.wanted() {
		return false
	}
	for key, after := range t.cursors {
		last, takes := after[e.Event]
		if to := t.targets[key]; to != nil && to.out != nil && to.out.event == e.Event {
			last = to.out.after // it may come back
		}
		if takes && e.N > last {
			return true
		}
	}
	return e.N > t.aimedAt
}

// Next returns the message that a target is due, if any. It then counts as sent, and no other comes before [Tracker.Sent].
func (t *Tracker) Next(key string, now time.Time) *Message {
	to, after := t.targets[key], t.cursors[key]
	if to == nil || to.out != nil {
		return nil
	}
	pausing := now.UnixMilli() < to.retryAt
	for _, event := range messages.AlertEvents() {
		if !slices.Contains(to.on, event) {
			continue
		}
		due, upTo := t.due(event, after[event], now)
		switch first := slices.IndexFunc(due, func(e *Entry) bool { return !pausing || e.N > to.tried }); {
		case len(due) == 0:
			after[event] = upTo // unsaved, since a later tracker would find the same
		case first < 0:
		case now.UnixMilli() >= max(due[first].At+gather.Milliseconds(), to.calm[event]) || due[first].At > now.UnixMilli():
			if upTo == t.last { // or else the rest follows at once
				to.calm[event] = now.Add(pace).UnixMilli()
			}
			to.out, after[event], to.tried = &parcel{event, after[event], pausing}, upTo, t.last
			t.unsaved = append(t.unsaved, t.cursor(key))
			for _, e := range due {
				if !e.Taken {
					e.Taken = true
					t.save(e)
				}
			}
			return merge(due)
		}
	}
	return nil
}

// due returns as many of an event's alerts as one message takes, and the entry at which that ends.
func (t *Tracker) due(event string, after int64, now time.Time) (due []*Entry, upTo int64) {
	chats := map[string]bool{}
	for _, e := range t.after(after) {
		if e.Event != event || !e.wanted() || now.UnixMilli()-e.At > Stale.Milliseconds() {
			continue
		}
		chats[e.SessionID] = true
		if len(chats) > maxChats {
			return due, e.N - 1
		}
		due = append(due, e)
	}
	return due, t.last
}

// Sent ends the try of a target's message. One that surely has not arrived is owed again, a few times.
func (t *Tracker) Sent(key string, surelyLost bool, now time.Time) {
	to := t.targets[key]
	if to == nil || to.out == nil {
		return
	}
	out := to.out
	to.out = nil
	switch {
	case surelyLost && out.early:
	case surelyLost && to.failures < len(pauses):
		to.retryAt = now.Add(pauses[to.failures]).UnixMilli()
		to.failures++
	default:
		to.failures, to.retryAt = 0, 0
		return
	}
	t.cursors[key][out.event] = out.after
	t.unsaved = append(t.unsaved, t.cursor(key))
}
