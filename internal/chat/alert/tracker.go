package alert

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// nap is a gap between ticks that means that the machine has slept, which is no silence of an agent.
const nap = 15 * time.Second

// Tracker raises alerts, and says which of them each target is owed.
type Tracker struct {
	journal
	// StallTimeout of 0 is never.
	StallTimeout time.Duration
	chats        map[string]*tracked
	// owing holds the lead of each helper whose result is due.
	owing map[string]string
	// open has, by chat, the alerts that a target may still be owed.
	open    map[string][]*Entry
	targets map[string]*target
	// aimedAt is the last entry at the time when the targets were last named.
	aimedAt  int64
	tickedAt int64
}

// New goes on from the changes of a journal. With none, what happened before now is not told.
func New(changes []Change, now time.Time) *Tracker {
	t := &Tracker{
		journal: journal{causes: map[string]*Entry{}, cursors: map[string]map[string]int64{}},
		chats:   map[string]*tracked{}, owing: map[string]string{}, open: map[string][]*Entry{}, targets: map[string]*target{},
	}
	for _, change := range changes {
		t.replay(change)
	}
	if t.floor == 0 {
		t.change(Change{Floor: now.UnixMilli()})
	}
	t.aimedAt = t.last
	for _, e := range t.entries {
		if t.owed(e) {
			t.open[e.SessionID] = append(t.open[e.SessionID], e)
		}
	}
	return t
}

// See takes in a chat's newest scene, and returns the alerts that it raises.
func (t *Tracker) See(scene *Scene, now time.Time) []messages.Alert {
	id := scene.Row.SessionID
	t.followHelper(&scene.Row, now)
	c := t.chats[id]
	if c == nil {
		c = &tracked{helped: t.helped(id)}
		t.chats[id] = c
	}
	return t.review(c, c.update(scene, now), now)
}

// review raises what a chat calls for, and withdraws what it no longer does.
func (t *Tracker) review(c *tracked, happened []news, now time.Time) (raised []messages.Alert) {
	standing := c.conditions(now, t.StallTimeout)
	c.standing = c.standing[:0]
	for _, n := range standing {
		c.standing = append(c.standing, n.cause)
	}
	for _, e := range t.open[c.Row.SessionID] {
		if (c.Looking || c.outdates(e)) && t.owed(e) {
			e.Withdrawn = true
			t.save(e)
		}
	}
	for _, n := range slices.Concat(standing, happened, c.ending(now, t.floor)) {
		if e := t.raise(c, n, now); e != nil && e.Event != "" {
			raised = append(raised, e.Alert)
		}
	}
	t.prune(c.Row.SessionID)
	if c.atRest() {
		delete(t.chats, c.Row.SessionID)
	}
	return raised
}

func (t *Tracker) raise(c *tracked, n news, now time.Time) *Entry {
	e := &Entry{N: t.last + 1, Cause: n.cause, Alert: messages.Alert{
		Event: n.event, SessionID: c.Row.SessionID, Name: c.Row.Name, Text: n.text, At: now.UnixMilli(), ID: n.cause, Seen: c.Looking,
	}}
	switch before := t.causes[n.cause]; {
	case before == nil:
	case c.Looking || !leftUnanswered(before):
		return nil
	default:
		e.ID = fmt.Sprint(n.cause, ":", e.N)
	}
	if n.event == messages.AlertLimit {
		e.Limit, e.Waits = c.Row.Limit, c.Row.WaitsFor != ""
		if t.repeatsLimit(e) {
			e.Event, e.Text, e.Limit = "", "", nil
		}
	}
	if len(t.entries) > 0 { // clients come back with the last time that they have heard
		e.At = max(e.At, t.entries[len(t.entries)-1].At)
	}
	t.replay(Change{Entry: e})
	t.open[e.SessionID] = append(t.open[e.SessionID], e)
	t.save(e)
	return e
}

// repeatsLimit reports whether the last word on a chat has told of the same limit, which a retry or a resume only meets again.
// It is news that a chat which was said to wait has stopped.
func (t *Tracker) repeatsLimit(e *Entry) bool {
	for _, told := range slices.Backward(t.entries) {
		if told.SessionID == e.SessionID && told.Event != "" {
			same := told.Limit != nil && e.Limit != nil && told.Limit.Window == e.Limit.Window && e.At < told.Limit.ResetsAt
			return same && (e.Waits || !told.Waits) && (e.Seen || told.Taken || told.wanted())
		}
	}
	return false
}

// leftUnanswered reports whether a request that still stands was kept from the targets because someone looked.
func leftUnanswered(e *Entry) bool {
	return (e.Event == messages.AlertPermission || e.Event == messages.AlertQuestion) && (e.Seen || e.Withdrawn) && !e.Taken
}

func (t *Tracker) stands(e *Entry) bool {
	c := t.chats[e.SessionID]
	return c != nil && slices.Contains(c.standing, e.Cause)
}

// Recall takes in the row of a chat that sleeps, in case its last scene was lost. Any scene that has come is newer.
func (t *Tracker) Recall(row *messages.Summary, now time.Time) []messages.Alert {
	if t.chats[row.SessionID] != nil {
		return nil
	}
	return t.See(&Scene{Row: *row}, now)
}

// Forget drops a chat that was deleted, and its agent's words. If it had any, it reports that the file is to be written anew.
// How its turn ended is still told, since a chat may be deleted for having ended.
func (t *Tracker) Forget(id string, now time.Time) (rewrite bool) {
	t.See(&Scene{Row: messages.Summary{SessionID: id}}, now)
	for _, e := range t.entries {
		if e.SessionID == id && ownWords(e.Text) != e.Text {
			e.unstored, e.Text, rewrite = e.Text, ownWords(e.Text), true
			t.save(e)
		}
	}
	return rewrite
}

// Tick returns the alerts that time alone raises. It is due about twice a second for as long as the tracker is [Tracker.Busy].
func (t *Tracker) Tick(now time.Time) (raised []messages.Alert) {
	slept := t.tickedAt != 0 && now.UnixMilli()-t.tickedAt > nap.Milliseconds()
	for _, id := range slices.Sorted(maps.Keys(t.chats)) {
		c := t.chats[id]
		if slept && len(c.standing) == 0 {
			c.awakeAt = now.UnixMilli()
		}
		raised = append(raised, t.review(c, nil, now)...)
	}
	for id := range t.open {
		t.prune(id)
	}
	t.tickedAt = 0
	if t.Busy() {
		t.tickedAt = now.UnixMilli()
	}
	return raised
}

// Busy reports whether time alone may call for an alert or a message.
func (t *Tracker) Busy() bool {
	for _, c := range t.chats {
		if c.timed() {
			return true
		}
	}
	return len(t.open) > 0
}
