// Package fleet is how hosts and their chats are named, and how one host's names read on another.
package fleet

import (
	"net"
	"strconv"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

var hostPattern = lazy.Regexp(`^[a-z0-9][a-z0-9-]{0,39}$`)

// HostRule says what [ValidHost] takes.
const HostRule = "1 to 40 lower-case letters, digits and dashes"

// ValidHost reports whether a host of a fleet may be called this. The name is one token of a NATS subject.
func ValidHost(name string) bool { return hostPattern().MatchString(name) }

// ValidAddress reports whether address is a host and a port.
func ValidAddress(address string) bool {
	_, port, err := net.SplitHostPort(address)
	_, portErr := strconv.ParseUint(port, 10, 16)
	return err == nil && portErr == nil
}

// DefaultListen is where the embedded server listens unless told otherwise.
const DefaultListen = "0.0.0.0:47812"

// HostOf returns the host of a chat's id or name, which is empty for a local one.
func HostOf(ref string) string {
	if host, _, remote := strings.Cut(ref, "/"); remote {
		return host
	}
	return ""
}

// View rewrites what the host From says in the terms of the host Self.
type View struct{ From, Self string }

// Ref translates a chat's id or name.
func (v View) Ref(ref string) string {
	if ref == "" || HostOf(ref) != "" {
		return strings.TrimPrefix(ref, v.Self+"/")
	}
	return v.From + "/" + ref
}

func (v View) own(refs ...*string) {
	for _, ref := range refs {
		if *ref != "" { // whatever it calls them, a host's chats are its own
			*ref = v.From + "/" + *ref
		}
	}
}

// Translate rewrites a result or an event in place. What a record holds stays as it was stored.
func (v View) Translate(value any) {
	switch x := value.(type) {
	case *messages.Summary:
		v.own(&x.SessionID, &x.Name, &x.ParentID)
	case *messages.Detail:
		v.Translate(&x.Summary)
	case *messages.Opened:
		v.own(&x.SessionID)
		v.Translate(&x.Chat.Summary)
	case *messages.Attached:
		v.Translate(&x.Session)
		v.Translate(&x.Page)
	case *messages.Page:
		for i := range x.Events {
			v.own(&x.Events[i].SessionID)
		}
	case *messages.Transcript:
		v.Translate(&x.Session)
		v.rows(x.Rows)
	case *messages.RowsChanged:
		v.own(&x.SessionID)
		v.rows(x.Rows)
	case *messages.ChatList:
		for i := range x.Sessions {
			v.Translate(&x.Sessions[i])
		}
	case *messages.Waited:
		for i := range x.Sessions {
			v.Translate(&x.Sessions[i].Summary)
		}
	case *messages.WorkflowList:
		for i := range x.Workflows {
			v.own(&x.Workflows[i].SessionID, &x.Workflows[i].ChatName)
		}
	case *messages.ChatChanged:
		v.own(&x.SessionID)
		v.Translate(&x.Session)
	case *messages.Killed:
		v.own(&x.SessionID)
	case *messages.QueueEdited:
		v.own(&x.SessionID)
	case *messages.QueueRemoved:
		v.own(&x.SessionID)
	case *messages.PromptAccepted:
		v.own(&x.SessionID)
	case *messages.PermissionPending:
		v.own(&x.SessionID)
	case *messages.Lagged:
		v.own(&x.SessionID)
	}
}

func (v View) rows(rows []messages.Row) {
	for _, row := range rows {
		if row.Prompt == nil {
			continue
		}
		for i := range row.Prompt.Parts {
			part := &row.Prompt.Parts[i]
			part.FromID = v.Ref(part.FromID)
		}
	}
}
