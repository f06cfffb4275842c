package alert

import (
	"maps"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// kept is how many alerts the journal holds, besides those of chats that still wait.
const kept = 1000

// Entry is an alert in the journal. One with no event only marks its cause as dealt with.
type Entry struct {
	messages.Alert
	// N counts the entries.
	N int64 `json:"n"`
	// Cause is what it tells of. Only a request that its watcher has left unanswered is the cause of two.
	Cause string `json:"cause"`
	// Withdrawn is set if it was seen, answered or outdated before every target had it. Taken is set once one has.
	Withdrawn bool `json:"withdrawn,omitzero"`
	Taken     bool `json:"taken,omitzero"`
	// Limit is what a limit alert tells of, and Waits is set if the chat then went on by itself.
	Limit *messages.Limit `json:"limit,omitzero"`
	Waits bool            `json:"waits,omitzero"`
	// unstored is the whole text of a deleted chat's alert, which only the targets still get.
	unstored string
}

// Cursor is how far a target has come: for each event, the last entry that it is no longer owed. With no event it is gone.
type Cursor struct {
	Target string           `json:"target"`
	After  map[string]int64 `json:"after"`
}

// Change is one line of the journal's file. It has one of its fields, and replaces what an earlier one said of the same thing.
type Change struct {
	Entry  *Entry  `json:"entry,omitzero"`
	Cursor *Cursor `json:"cursor,omitzero"`
	// Floor is the time before which every turn that ended counts as told.
	Floor int64 `json:"floor,omitzero"`
}

type journal struct {
	entries []*Entry
	// causes has the newest entry of each.
	causes  map[string]*Entry
	cursors map[string]map[string]int64
	floor   int64
	last    int64
	unsaved []Change
}

func (j *journal) replay(change Change) {
	switch e := change.Entry; {
	case e != nil && e.N > j.last:
		j.entries, j.causes[e.Cause], j.last = append(j.entries, e), e, e.N
	case e != nil:
		if i, found := j.index(e.N); found {
			*j.entries[i] = *e
		}
	case change.Cursor != nil && len(change.Cursor.After) == 0:
		delete(j.cursors, change.Cursor.Target)
	case change.Cursor != nil:
		j.cursors[change.Cursor.Target] = maps.Clone(change.Cursor.After)
	default:
		j.floor = max(j.floor, change.Floor)
	}
}

func (j *journal) change(change Change) {
	j.replay(change)
	j.unsaved = append(j.unsaved, change)
}

func (j *journal) index(n int64) (int, bool) {
	return slices.BinarySearchFunc(j.entries, n, func(e *Entry, n int64) int { return int(e.N - n) })
}

// after returns the entries that follow the nth.
func (j *journal) after(n int64) []*Entry {
	i, _ := j.index(n + 1)
	return j.entries[i:]
}

func (j *journal) save(e *Entry) { j.unsaved = append(j.unsaved, Change{Entry: new(*e)}) }

func (j *journal) cursor(target string) Change {
	return Change{Cursor: &Cursor{Target: target, After: maps.Clone(j.cursors[target])}}
}

// Changes hands over what is to be added to the file. That comes before anyone is told, so that nothing is told twice.
func (t *Tracker) Changes() []Change {
	changes := t.unsaved
	t.unsaved = nil
	return changes
}

// Compact forgets the oldest alerts, and returns all that the file then has to hold.
func (t *Tracker) Compact() []Change {
	surplus := len(t.entries) - kept
	t.entries = slices.DeleteFunc(t.entries, func(e *Entry) bool {
		surplus--
		if surplus < 0 || t.causes[e.Cause] == e && t.stands(e) {
			return false
		}
		t.floor = max(t.floor, e.At+1)
		if t.causes[e.Cause] == e {
			delete(t.causes, e.Cause)
		}
		return true
	})
	changes := []Change{{Floor: t.floor}}
	for _, e := range t.entries {
		changes = append(changes, Change{Entry: new(*e)})
	}
	for _, target := range slices.Sorted(maps.Keys(t.cursors)) {
		changes = append(changes, t.cursor(target))
	}
	t.unsaved = nil
	return changes
}

// History returns the alerts that are kept, oldest first.
func (t *Tracker) History() []messages.Alert {
	var alerts []messages.Alert
	for _, e := range t.entries {
		if e.Event != "" {
			alerts = append(alerts, e.Alert)
		}
	}
	return alerts
}
