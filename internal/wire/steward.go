package wire

import "github.com/acpmux-actors/acpmux-actors/messages"

// Steward is the client name of the commands that inspect or stop the daemon.
const Steward = "acpmux-steward"

// Stewards reports whether a connection's first request shows that it has come to inspect or stop the daemon.
func (in Incoming) Stewards() bool {
	switch request := in.Request.(type) {
	case *messages.Initialize:
		return request.ClientInfo.Name == Steward
	case *messages.GetStatus, *messages.Shutdown:
		return true
	}
	return false
}
