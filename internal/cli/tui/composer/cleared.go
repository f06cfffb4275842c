package composer

import (
	"cmp"
	"strings"
)

const maxCleared = 8

// cleared is what Ctrl-Y brings back.
type cleared struct {
	// texts has the latest last, and growing is set while each key has cut more of that one.
	texts   []string
	growing bool
	// unsent is a whole draft that was cleared, until it comes back or another prompt is entered.
	unsent string
	// displaced is set if it was not the person who cleared it, but an entry of the history that was sent in its place.
	displaced bool
	// inherited is the draft that the last run left.
	inherited string
}

func (c *Composer) inherit() {
	if draft := normal(c.folder.draft()); draft != "" {
		c.cleared.inherited = draft
		c.setAside(draft, "Ctrl-Y brings back the draft that you left here")
	}
}

// Clear empties the draft in such a way that it can be brought back.
func (c *Composer) Clear() {
	text := c.inHand()
	c.Set("")
	if text != "" {
		c.setAside(text, "cleared; Ctrl-Y brings it back")
	}
}

// inHand is the text, unless the history has just the same.
func (c *Composer) inHand() string {
	if text := c.Text(); !c.history.shows(text) {
		return text
	}
	return ""
}

func (c *Composer) setAside(draft, notice string) {
	c.cleared.push(draft)
	c.cleared.unsent, c.cleared.displaced, c.notice = draft, false, notice
}

func (c *cleared) push(text string) {
	c.texts = append(c.texts[max(len(c.texts)+1-maxCleared, 0):], text)
}

func (c *cleared) pop() (text string) {
	if last := len(c.texts) - 1; last >= 0 {
		text, c.texts = c.texts[last], c.texts[:last]
	}
	return text
}

// cut keeps what a key has deleted. What several keys in a row delete comes back as one.
func (c *Composer) cut(behind, ahead string, growing bool) {
	if growing {
		behind += c.cleared.pop()
	}
	c.cleared.push(behind + ahead)
	c.cleared.growing, c.notice = true, "Ctrl-Y brings it back"
	if c.Empty() {
		c.cleared.unsent, c.cleared.displaced = behind+ahead, false
	}
}

func (c *Composer) bringBack() {
	switch text := c.cleared.pop(); {
	case text == "":
		c.notice = "nothing was cleared"
	case !c.insert(text):
		c.cleared.push(text)
	case text == c.cleared.unsent:
		c.cleared.unsent = ""
	}
}

// Close keeps the draft in hand, or else one that was just cleared, for the next run. It reports whether it kept a new one.
func (c *Composer) Close() (kept bool) {
	draft, onDisk := cmp.Or(c.history.draft(), c.inHand(), c.cleared.unsent), c.folder.draft()
	if strings.TrimSpace(draft) == "" {
		if onDisk != "" && onDisk == c.cleared.inherited {
			c.folder.dropDraft()
		}
		return false
	}
	if draft == onDisk {
		return !c.Empty()
	}
	if onDisk != "" && onDisk != c.cleared.inherited { // another terminal has left one meanwhile
		c.folder.remember(onDisk)
	}
	return c.folder.keepDraft(draft)
}
