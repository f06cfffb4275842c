package rpcerr

import "github.com/acpmux-actors/acpmux-actors/messages"

// ReasonTooManyAgents is the reason of [TooManyAgents].
const ReasonTooManyAgents = "too_many_agents"

// TooManyAgents refuses to start an agent.
func TooManyAgents(limit int) *messages.Error {
	return With(Refused(ReasonTooManyAgents, "the limit of live agents, %d, is reached: kill a chat's agent, or raise maxAgents in config.json", limit),
		map[string]any{"limit": limit})
}

// TooManyConnections turns a client away.
func TooManyConnections(limit int) *messages.Error {
	return With(Retryable(Refused("too_many_connections", "the limit of connections, %d, is reached: close a client, or raise maxConnections in config.json and restart the daemon", limit)),
		map[string]any{"limit": limit})
}
