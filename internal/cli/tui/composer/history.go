package composer

import (
	"slices"
	"strings"
)

// maxEntries bounds a chat's history.
const maxEntries = 500

// history is what was entered, and how far Up has gone into it.
type history struct {
	// own are the chat's entries, newest first. They are read when they are first needed.
	own    []string
	loaded bool
	walk   *walk
}

// walk lasts from the first Up until the draft is back.
type walk struct {
	entries []string
	// abroad is set once entries has those of other chats too.
	abroad bool
	// back is 0 for the draft and 1 for the newest entry. left is the text as it was left at each such place.
	back int
	left map[int]string
}

func (c *Composer) entries() []string {
	if !c.history.loaded {
		c.history.own, c.history.loaded = c.folder.history(), true
	}
	return c.history.own
}

// Remember adds what was entered to the history.
func (c *Composer) Remember(text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	c.history.own = withEntry(c.entries(), text, 2*maxDraft)
	c.folder.remember(text)
	if !c.cleared.displaced && !strings.HasPrefix(text, Command) {
		c.cleared.unsent = ""
	}
}

// withEntry puts an entry first, once, and drops the oldest that do not fit.
func withEntry(entries []string, entry string, room int) []string {
	entries = slices.Insert(slices.DeleteFunc(entries, func(other string) bool { return other == entry }), 0, entry)
	for i, entry := range entries {
		if room -= len(entry); room < 0 || i == maxEntries {
			return slices.Delete(entries, i, len(entries))
		}
	}
	return entries
}

// recall goes to an older entry (1) or a newer one (-1). After the chat's own come those of the chats that were last typed in.
func (c *Composer) recall(step int) {
	w := c.history.walk
	if w == nil {
		w = &walk{entries: slices.Clone(c.entries()), left: map[int]string{}}
	}
	to := w.back + step
	if to > len(w.entries) && !w.abroad {
		w.abroad = true
		for _, entry := range c.folder.historyElsewhere() {
			if !slices.Contains(w.entries, entry) {
				w.entries = append(w.entries, entry)
			}
		}
	}
	if to < 0 || to > len(w.entries) {
		return
	}
	w.left[w.back], w.back, c.history.walk = c.Text(), to, w
	text, visited := w.left[to]
	if !visited {
		text = normal(w.entries[to-1])
	}
	c.field.set(text)
	switch {
	case to == 0:
		c.history.walk = nil
	case to > len(c.history.own):
		c.notice = "from another chat"
	case w.left[0] != "":
		c.notice = "Down goes back to your draft"
	}
}

// shows reports whether text is the entry that Up has brought, unchanged.
func (h *history) shows(text string) bool {
	return h.walk != nil && h.walk.entries[h.walk.back-1] == text
}

// draft is what was in hand at the first Up.
func (h *history) draft() string {
	if h.walk == nil {
		return ""
	}
	return h.walk.left[0]
}

func (h *history) endWalk() (draft string) {
	draft, h.walk = h.draft(), nil
	return draft
}
