package board

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// entry is a chat of the list.
type entry struct {
	messages.Summary
	standing
	at int64
	// words are what a filter looks through.
	words string
	// justRead keeps the selected chat among those to look at, so that the way on to the next is short.
	justRead, deleted bool
}

func newEntry(chat *messages.Summary) *entry {
	words := strings.Join(append([]string{chat.Name}, chat.Tags...), " #")
	return &entry{Summary: *chat, standing: standingOf(chat), at: activeAt(chat), words: strings.ToLower(words)}
}

func inOrder(a, b *entry) int {
	if order := cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(b.at, a.at)); order != 0 {
		return order
	}
	return strings.Compare(a.SessionID, b.SessionID)
}

// startOf is where a group begins among chats that are in order.
func startOf(g group, sorted []*entry) int {
	i, _ := slices.BinarySearchFunc(sorted, g, func(e *entry, g group) int { return cmp.Compare(e.group, g) })
	return i
}

// list is all chats in their order, and which of them is selected.
type list struct {
	// loaded is set once the daemon has given it.
	loaded bool
	byID   map[string]*entry
	// sorted is kept in order as chats change.
	sorted      []*entry
	unreachable []string
	filter      []string

	selected string
	// pinned keeps the selected chat listed although it is archived, deleted or filtered out.
	pinned bool

	// shown and counts follow from the above, unless stale is set. The counts ignore the filter.
	shown  []*entry
	counts [groupCount]int
	stale  bool
	// top is the first line on the screen.
	top int
}

// load takes the whole list. The chats of an unreachable host are not in it, and stay as they were last heard of.
func (l *list) load(all *messages.ChatList) {
	kept, before := l.current(), l.sorted
	l.sorted, l.unreachable, l.loaded, l.stale = nil, all.Unreachable, true, true
	for i := range all.Sessions {
		l.sorted = append(l.sorted, newEntry(&all.Sessions[i]))
	}
	for _, e := range before {
		if l.isAway(e) && !e.deleted {
			l.sorted = append(l.sorted, &entry{Summary: e.Summary, standing: standing{resting, idleSign, "host away"}, at: e.at, words: e.words})
		}
	}
	slices.SortFunc(l.sorted, inOrder)
	l.byID = map[string]*entry{}
	for _, e := range l.sorted {
		l.byID[e.SessionID] = e
	}
	if kept != nil && l.current() == nil && l.pinned {
		l.put(kept)
		l.purge(l.selected)
	}
}

// hostsMissingFrom are the other hosts that have chats here, and that a new list does not speak of.
func (l *list) hostsMissingFrom(all *messages.ChatList) []string {
	missing := map[string]bool{}
	for id := range l.byID {
		missing[fleet.HostOf(id)] = true
	}
	for i := range all.Sessions {
		delete(missing, fleet.HostOf(all.Sessions[i].SessionID))
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(missing)), func(host string) bool { return host == "" || slices.Contains(all.Unreachable, host) })
}

func (l *list) isAway(e *entry) bool {
	return slices.Contains(l.unreachable, fleet.HostOf(e.SessionID))
}

func (l *list) put(e *entry) {
	l.remove(e.SessionID)
	i, _ := slices.BinarySearchFunc(l.sorted, e, inOrder)
	l.byID[e.SessionID], l.sorted, l.stale = e, slices.Insert(l.sorted, i, e), true
}

// change takes a chat's new state.
func (l *list) change(e *entry) {
	if was := l.current(); was != nil && was.SessionID == e.SessionID && (was.Unread || was.justRead) && was.group == flagged && e.group == resting {
		e.group, e.justRead = flagged, true
	}
	l.put(e)
}

func (l *list) remove(id string) {
	if e := l.byID[id]; e != nil {
		i, _ := slices.BinarySearchFunc(l.sorted, e, inOrder)
		l.sorted, l.stale = slices.Delete(l.sorted, i, i+1), true
		delete(l.byID, id)
	}
}

// purge takes a deleted chat out, or marks it if it is pinned.
func (l *list) purge(id string) {
	e := l.byID[id]
	l.remove(id)
	if e != nil && l.pinned && id == l.selected {
		l.put(&entry{Summary: messages.Summary{SessionID: id, Name: e.Name}, standing: standing{resting, idleSign, "deleted"}, at: e.at, deleted: true})
	}
}

func (l *list) setFilter(text string) {
	l.filter, l.pinned, l.stale = strings.Fields(strings.ToLower(text)), false, true
}

// choose selects a chat, and lets go of the one before.
func (l *list) choose(id string, pinned bool) {
	switch was := l.current(); {
	case was == nil, id == l.selected:
	case was.deleted:
		l.remove(l.selected)
	case was.justRead:
		l.put(newEntry(&was.Summary))
	}
	l.stale = l.stale || l.pinned || pinned
	l.selected, l.pinned = id, pinned
}

// current is the selected chat, or nil.
func (l *list) current() *entry { return l.byID[l.selected] }

func (l *list) lists(e *entry) bool { return l.fits(e) || l.pinned && e.SessionID == l.selected }

func (l *list) fits(e *entry) bool {
	return !e.Archived && !e.deleted && !slices.ContainsFunc(l.filter, func(word string) bool { return !strings.Contains(e.words, word) })
}

// entries are the chats that are listed.
func (l *list) entries() []*entry {
	if l.stale {
		l.shown, l.counts, l.stale = l.shown[:0], [groupCount]int{}, false
		for _, e := range l.sorted {
			switch {
			case e.Archived, e.deleted:
			case e.justRead:
				l.counts[resting]++
			default:
				l.counts[e.group]++
			}
			if l.lists(e) {
				l.shown = append(l.shown, e)
			}
		}
	}
	return l.shown
}

func (l *list) count(g group) int {
	l.entries()
	return l.counts[g]
}

// placeOf is where a chat is listed, or would be.
func (l *list) placeOf(e *entry) int {
	if e == nil {
		return 0
	}
	i, _ := slices.BinarySearchFunc(l.entries(), e, inOrder)
	return i
}

// at is the id of the chat that is listed nearest to a place, or "".
func (l *list) at(place int) string {
	if shown := l.entries(); len(shown) > 0 {
		return shown[min(max(place, 0), len(shown)-1)].SessionID
	}
	return ""
}

// nextInNeed goes round the chats that wait or, if none does, those to look at. A filter hides none of them.
func (l *list) nextInNeed() *entry {
	for _, wanted := range []group{waiting, flagged} {
		if members := l.sorted[startOf(wanted, l.sorted):startOf(wanted+1, l.sorted)]; len(members) > 0 {
			return members[(slices.Index(members, l.current())+1)%len(members)]
		}
	}
	return nil
}
