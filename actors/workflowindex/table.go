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
	// shownEnded rows are listed. Twice as many are kept, so that few updates have to cut.
	shownEnded = 50
)

// table holds the rows. An update costs no scan.
type table struct {
	// running has the row that was updated last at its back.
	running *list.List
	byID    map[string]*list.Element
	// ended is in the order of ending.
	ended   []messages.Workflow
	changed bool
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
		if t.ended = append(t.ended, row); len(t.ended) > 2*shownEnded {
			t.ended = slices.Delete(t.ended, 0, len(t.ended)-shownEnded)
		}
		return
	}
	t.byID[row.SubagentID] = t.running.PushBack(&entry{row, owner})
	if t.running.Len() > maxRunning {
		t.take(entryOf(t.running.Front()).SubagentID)
	}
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
	t.changed = t.changed || t.running.Len()+len(t.ended) < before
}

func (t *table) rename(chatID, name string) {
	rename := func(row *messages.Workflow) {
		if row.SessionID == chatID && row.ChatName != name {
			row.ChatName, t.changed = name, true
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
		listed := map[string]bool{} // a run that was revived is listed once, as it is now
		for _, row := range slices.Backward(t.ended[max(len(t.ended)-shownEnded, 0):]) {
			if t.byID[row.SubagentID] == nil && !listed[row.SubagentID] {
				rows, listed[row.SubagentID] = append(rows, row), true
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
		if row.State == messages.WorkRunning && row.Args != nil {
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
