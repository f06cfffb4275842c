package inline

import (
	"fmt"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// others are the chats besides our own that wait for an answer. Only they are read, however long the list is.
type others struct {
	link *follow.Client
	own  string

	waiting []string
	// online is whether our own chat was, when last told. Changes may be missed while it is not.
	online bool
	// reading is set while the list is asked for, and stale if it may have changed meanwhile.
	reading, stale bool
}

func (o *others) setOnline(online bool) {
	if online && !o.online {
		o.read()
	}
	o.online = online
	if !online {
		o.waiting = nil
	}
}

func (o *others) hear(event messages.Event) {
	switch event := event.(type) {
	case *messages.FleetChanged:
		o.read()
	case *messages.ChatChanged:
		waits := event.Kind != "purged" && event.Session.Status == messages.StatusWaiting
		if event.SessionID != o.own && (o.reading || waits != slices.Contains(o.waiting, event.SessionID)) {
			o.read()
		}
	}
}

func (o *others) read() {
	if o.stale = o.reading; !o.stale {
		o.reading = true
		o.readFrom("", nil)
	}
}

func (o *others) readFrom(cursor string, found []string) {
	request := messages.ListChats{Status: messages.Statuses{messages.StatusWaiting}, Cursor: cursor}
	follow.Ask(o.link, request, func(list *messages.ChatList, _ error) { // after an error none is known to wait
		for _, chat := range list.Sessions {
			if chat.SessionID != o.own && !slices.Contains(list.Unreachable, fleet.HostOf(chat.SessionID)) {
				found = append(found, chat.SessionID)
			}
		}
		if list.NextCursor != nil {
			o.readFrom(*list.NextCursor, found)
			return
		}
		o.waiting, o.reading = found, false
		if o.stale {
			o.read()
		}
	})
}

// sign is empty while none waits.
func (o *others) sign() string {
	switch len(o.waiting) {
	case 0:
		return ""
	case 1:
		return "1 other waits"
	}
	return fmt.Sprintf("%d others wait", len(o.waiting))
}
