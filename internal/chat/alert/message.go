package alert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// maxChats is how many chats one message names.
const maxChats = 25

// Message is what a target gets. Its text names the chat, since some targets show nothing else.
type Message struct {
	Event     string `json:"event"`
	SessionID string `json:"sessionId"`
	Name      string `json:"name"`
	Text      string `json:"text"`
	At        int64  `json:"at"`
	// Count is how many alerts it stands for, if more than one.
	Count int `json:"count,omitzero"`
	// Chats has a message for each chat, if there are several. The fields above then name the first.
	Chats []*Message `json:"chats,omitempty"`
}

// together says an event of several chats.
var together = map[string]string{
	messages.AlertPermission: "need permission",
	messages.AlertQuestion:   "have questions",
	messages.AlertBudget:     "were stopped by a budget",
	messages.AlertLimit:      "met a limit",
	messages.AlertLoop:       "are in a loop",
	messages.AlertFailed:     "failed",
	messages.AlertStalled:    "have gone silent",
	messages.AlertDone:       "finished",
}

// Trial is the message with which a person tries their targets.
func Trial(now time.Time) *Message {
	return &Message{Event: "test", Name: "acpmux-actors", Text: "acpmux-actors: notifications reach you here", At: now.UnixMilli()}
}

// merge makes one message of alerts of one event, with the newest words of each chat.
func merge(entries []*Entry) *Message {
	var chats []*Message
	for _, e := range entries {
		m := &Message{Event: e.Event, SessionID: e.SessionID, Name: e.Name, Text: inert(e.Name + " " + cmp.Or(e.unstored, e.Text)), At: e.At}
		i := slices.IndexFunc(chats, func(other *Message) bool { return other.SessionID == e.SessionID })
		if i < 0 {
			chats = append(chats, m)
			continue
		}
		m.Count = max(chats[i].Count, 1) + 1
		m.Text += fmt.Sprintf(" (and %d more)", m.Count-1)
		chats[i] = m
	}
	if len(chats) == 1 {
		return chats[0]
	}
	names := make([]string, len(chats))
	for i, chat := range chats {
		names[i] = chat.Name
	}
	all := *chats[0]
	all.Text = inert(fmt.Sprintf("%d chats %s: %s", len(chats), together[all.Event], strings.Join(names, ", ")))
	if all.Event == messages.AlertLimit { // it says until when, which is likely the same for all
		all.Text += "; " + chats[0].Text
	}
	all.Count, all.Chats = len(entries), chats
	return &all
}

// markup matches what Slack reads as a mention, or as a link that may hide its address.
var markup = lazy.Regexp(`<([!@#]|[^<>\s]*[:|])`)

func inert(text string) string {
	for markup().MatchString(text) {
		text = markup().ReplaceAllString(text, "‹$1")
	}
	return text
}
