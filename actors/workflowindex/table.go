package workflowindex

import (
	"cmp"
	"container/list"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	maxRunning = 256
	// shownEnded rows are listed. More are kept, to stand in for those of a chat that is deleted.
	shownEnded = 50
	keptEnded  = 2 * shownEnded
)

// table holds the rows. An update costs no scan.
type table struct {
	// running has the row that was updated last at its back.
	running *list.List
	byID    map[string]*list.Element
	// ended is in the order of ending, and has the last ending of each.
	ended []messages.Workflow
	// changed is for the subscribers, and unsaved says that ended has changed.
	changed, unsaved bool
}

type entry struct {
	messages.Workflow
	// owner is the id of the actor that reported it.
	owner string
}

func newTable() *table { return &table{running: list.New(), byID: map[string]*list.Element{}} }

func (t *table) put(row messages.Workflow, owner string) {
	t.changed = true
	t.take(row.SubagentID)
	if row.State != messages.WorkRunning {
		t.end(row)
		return
	}
	t.byID[row.SubagentID] = t.running.PushBack(&entry{row, owner})
	if t.running.Len() > maxRunning {
		t.take(entryOf(t.running.Front()).SubagentID)
	}
}

// end takes a row whatever its age, since a chat that wakes tells of earlier endings.
func (t *table) end(row messages.Workflow) {
	if i := slices.IndexFunc(t.ended, func(known messages.Workflow) bool { return known.SubagentID == row.SubagentID }); i >= 0 {
		if t.ended[i].EndedAt > row.EndedAt {
			return
		}
		t.ended = slices.Delete(t.ended, i, i+1)
	}
	at := len(t.ended)
	for at > 0 && t.ended[at-1].EndedAt > row.EndedAt {
		at--
	}
	t.ended, t.unsaved = slices.Insert(t.ended, at, row), true
	t.ended = slices.Delete(t.ended, 0, max(len(t.ended)-keptEnded, 0))
}

func (t *table) take(id string) {
	if element := t.byID[id]; element != nil {
		t.running.Remove(element)
		delete(t.byID, id)
	}
}

func entryOf(element *list.Element) *entry {
	e, _ := element.Value.(*entry)
	return e
}

// entries lists the running rows. The table may be changed meanwhile.
func (t *table) entries() []*entry {
	entries := make([]*entry, 0, t.running.Len())
	for element := t.running.Front(); element != nil; element = element.Next() {
		entries = append(entries, entryOf(element))
	}
	return entries
}

func (t *table) disconnect(owner string, now int64) {
	for _, e := range t.entries() {
		if e.owner == owner {
			e.State, e.UpdatedAt, e.EndedAt = messages.WorkDisconnected, now, now
			t.put(e.Workflow, owner)
		}
	}
}

func (t *table) purge(chatID string) {
	before := t.running.Len() + len(t.ended)
	for _, e := range t.entries() {
		if e.SessionID == chatID {
			t.take(e.SubagentID)
		}
	}
	t.ended = slices.DeleteFunc(t.ended, func(row messages.Workflow) bool { return row.SessionID == chatID })
	if t.running.Len()+len(t.ended) < before {
		t.changed, t.unsaved = true, true
	}
}

func (t *table) rename(chatID, name string) {
	rename := func(row *messages.Workflow) {
		if row.SessionID == chatID && row.ChatName != name {
			row.ChatName, t.changed, t.unsaved = name, true, true
		}
	}
	for _, e := range t.entries() {
		rename(&e.Workflow)
	}
	for i := range t.ended {
		rename(&t.ended[i])
	}
}

func (t *table) list(includeEnded bool) []messages.Workflow {
	rows := make([]messages.Workflow, 0, t.running.Len())
	for _, e := range t.entries() {
		rows = append(rows, e.Workflow)
	}
	if includeEnded {
		for _, row := range t.ended[max(len(t.ended)-shownEnded, 0):] {
			if t.byID[row.SubagentID] == nil { // a run that was revived is listed once, as it is now
				rows = append(rows, row)
			}
		}
	}
	return arrange(rows)
}

// arrange puts rows in the order of the list, and marks the duplicates among them.
func arrange(rows []messages.Workflow) []messages.Workflow {
	rank := func(row *messages.Workflow) int {
		if row.State == messages.WorkRunning {
			return 0
		}
		return 1
	}
	slices.SortFunc(rows, func(a, b messages.Workflow) int {
		return cmp.Or(rank(&a)-rank(&b), cmp.Compare(b.StartedAt, a.StartedAt), strings.Compare(a.SubagentID, b.SubagentID))
	})
	groups := map[[2]string][]int{}
	for i := range rows {
		row := &rows[i]
		row.DuplicateOf = nil
		if row.State == messages.WorkRunning && (row.Args != nil || row.ArgsDigest != "") {
			key := [2]string{row.Name, cmp.Or(row.ArgsDigest, string(row.Args))}
			groups[key] = append(groups[key], i)
		}
	}
	for _, group := range groups {
		for _, i := range group {
			for _, other := range group {
				if other != i {
					rows[i].DuplicateOf = append(rows[i].DuplicateOf, rows[other].SubagentID)
				}
			}
		}
	}
	return rows
}
