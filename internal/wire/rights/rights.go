// Package rights says what a connection has proved. The table of methods says what each method needs.
package rights

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Origin is what a connection has proved. Each origin has the rights of those before it.
type Origin int

const (
	// Nobody is the zero value, and may do nothing.
	Nobody Origin = iota
	// Web has the listener's token.
	Web
	// App also has the app's token, and is on this machine.
	App
	// Peer is another host of the fleet, relaying a client of its own socket. Its other clients keep their origins.
	Peer
	// Chat is a command on the socket that runs inside a chat. It is given no credential.
	Chat
	// Unix is the daemon's own user on the socket, or its host program.
	Unix
)

func (o Origin) String() string {
	return [...]string{"this connection", "a connection with web rights", "the page", "another host", "a connection from inside a chat", "the socket"}[o]
}

// ModeAsks reports whether a mode is known to ask before it acts.
func ModeAsks(id string) bool {
	return slices.Contains([]string{"default", "manual", "plan", "read-only", "dontAsk"}, id)
}

// Need is the least origin for something, and the reason that others are given.
type Need struct {
	Least  Origin
	Reason string
}

// MayCall refuses a method that an origin may not use at all.
func (o Origin) MayCall(method string, need Need) *messages.Error {
	if o < need.Least {
		return rpcerr.Params(need.Reason, "%s is not open to %s", method, o)
	}
	return nil
}

// May refuses what a request asks for, if it does, unless the origin has at least these rights.
func (o Origin) May(asked bool, least Origin, reason, what string) *messages.Error {
	if asked && o < least {
		return rpcerr.Params(reason, "%s may not %s", o, what)
	}
	return nil
}

// MayLoosenMode refuses a request that leads to a mode which acts without asking, if it does, by whatever way.
func (o Origin) MayLoosenMode(asked bool) *messages.Error {
	return o.May(asked, App, "mode.origin_refused", "choose a mode that acts without asking")
}
