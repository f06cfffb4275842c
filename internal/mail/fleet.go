package mail

import (
	"net"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Relayed describes the client behind a connection from another host.
type Relayed struct {
	// Host is set by the receiver, from the subject that only that host may publish on.
	Host   string        `json:"-"`
	Origin rights.Origin `json:"origin"`
	Label  string        `json:"label"`
	// Caller is the chat that the client runs in, if any.
	Caller *messages.Summary `json:"caller,omitzero"`
}

// Dial carries a connection to another host's daemon. If that cannot be, From gets [DialFailed] before Stream is closed.
type Dial struct {
	Quiet
	From   *actor.PID
	Host   string
	Client Relayed
	Stream net.Conn
}

// Dialed answers a [Dial] that has a tunnel. Level is that of the host.
type Dialed struct {
	Quiet
	Stream net.Conn
	Level  int
}

// DialFailed answers a [Dial].
type DialFailed struct {
	Quiet
	Stream net.Conn
	Err    *messages.Error
}

// Named tells the router this host's name, or that it is in no fleet. All other hosts are forgotten.
type Named struct {
	Quiet
	Host string
}

// HostState says whether another host can be reached, and if so gives all of its chats.
type HostState struct {
	Quiet
	messages.Host
	Chats []messages.Summary
	// Gone says that it is no longer a member.
	Gone bool
}

// HostEvent is a [*messages.ChatChanged] or a [*messages.PermissionPending] of another host.
type HostEvent struct {
	Quiet
	Event messages.Event
}

// HostAlerts are alerts of another host: new ones, or with Past all that it has kept.
type HostAlerts struct {
	Quiet
	Alerts []messages.Alert
	Past   bool
}

// HostWorkflows are all of another host's workflows.
type HostWorkflows struct {
	Quiet
	Host string
	Rows []messages.Workflow
}
