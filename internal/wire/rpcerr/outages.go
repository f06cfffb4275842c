package rpcerr

import "github.com/acpmux-actors/acpmux-actors/messages"

// These are all the errors after which a client sends a request again by itself. No client has a list of its own.

func outage(kind string, err *messages.Error) *messages.Error {
	return With(Retryable(err), map[string]any{"outage": kind})
}

// Closed answers what is pending when the daemon stops.
func Closed() *messages.Error {
	return outage(messages.OutageCutOff, Refused("daemon_closed", "the daemon is shutting down"))
}

// ChatRestarted says that a chat's actor ended before it answered.
func ChatRestarted(message string) *messages.Error {
	return outage(messages.OutageCutOff, Internal("chat_restarted", "%s", message))
}

// LinkLost says that the link to another host broke under a request.
func LinkLost(host string) *messages.Error {
	return outage(messages.OutageCutOff, Refused("fleet.link_lost", "the link to %s broke before it answered, so the outcome is unknown", host))
}

// HostUnreachable says that there is no link to another host.
func HostUnreachable(host, why string) *messages.Error {
	return outage(messages.OutageUnreachable, Refused("fleet.unreachable", "the host %s is unreachable: %s", host, why))
}

// HostBusy says that the link to another host has no room.
func HostBusy(host string, limit int) *messages.Error {
	return outage(messages.OutageUnreachable, Refused("fleet.busy", "%d connections to %s are open, which is the limit", limit, host))
}

// Verdict returns a copy of err that is no outage, for a request whose outcome it is.
func Verdict(err *messages.Error) *messages.Error {
	verdict := With(err, nil)
	delete(verdict.Data, "outage")
	return verdict
}
