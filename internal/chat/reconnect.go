package chat

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// reconnected is how a reconnect ended.
type reconnected struct {
	RequestID string          `json:"requestId"`
	Err       *messages.Error `json:"error"`
}

// reconnecting reports whether the agent may be deaf: Claude Code handles no other input during a reconnect.
func (c *Chat) reconnecting() bool {
	return slices.ContainsFunc(c.Asks, func(a ask) bool {
		_, ok := a.Command.Command.(agent.Reconnect)
		return ok
	})
}

func (c *Chat) reconnect(from Ticket, r *messages.ReconnectMCP) {
	switch under := slices.IndexFunc(c.Asks, func(a ask) bool { return a.RequestID == r.RequestID }); {
	case r.RequestID != "" && under >= 0:
		c.Asks[under].tickets = append(c.Asks[under].tickets, from)
	case c.Reconnected != nil && c.Reconnected.RequestID == r.RequestID:
		c.answer(from, messages.Empty{}, c.Reconnected.Err)
	case !c.Agent.Reconnects:
		c.refuse(from, rpcerr.Refused("mcp.unsupported", "the harness %s cannot reconnect MCP servers", c.Row.Harness))
	case c.serverIndex(r.Server) < 0:
		c.refuse(from, rpcerr.New(messages.CodeNotFound, "mcp.unknown_server", "the chat lists no MCP server %q", r.Server))
	case c.Process.Phase != up:
		c.refuse(from, rpcerr.Params("mcp.not_running", "the chat's agent is not running; its next start connects every server"))
	default:
		key := c.newID()
		c.ask(from, key, r.RequestID, agent.Reconnect{Key: key, Server: r.Server})
	}
}

func (c *Chat) reconnected(requestID, server string, err *messages.Error) {
	if requestID != "" {
		c.Reconnected = &reconnected{requestID, err}
	}
	if c.Process.Phase != up {
		return
	}
	tools := record.Tools{Reconnected: server, MCPServers: slices.Clone(c.Row.MCPServers)}
	switch i := c.serverIndex(server); {
	case i < 0:
	case err == nil:
		tools.MCPServers[i] = messages.MCPServer{Name: server, Status: messages.ServerConnected}
	default:
		tools.Reconnected, tools.MCPServers[i].ReconnectError = "", clip(err.Message, promptLength)
	}
	c.logServers(tools)
	if err != nil { // a failed reconnect can break a server that was well
		c.tell(agent.ListServers{})
	}
}
