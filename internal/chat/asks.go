package chat

import (
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// How long the agent may take to answer.
const (
	reconnectTimeout = 30 * time.Second
	sendNowTimeout   = 10 * time.Second
	stopTimeout      = 40 * time.Second // it may wait behind a reconnect
)

// ask is a request to the process that runs now. Unlike a setting, it never starts one, and it ends with that process.
type ask struct {
	key     string
	command agent.Command
	timeout time.Duration
	then    func(*messages.Error)
}

func (c *Chat) ask(key string, command agent.Command, timeout time.Duration, then func(*messages.Error)) {
	c.asks = append(c.asks, ask{key, command, timeout, then})
	c.tell(command)
	c.setAlarm(alarmAsk, key, timeout)
}

// endAsk reports whether the key was that of a pending ask.
func (c *Chat) endAsk(key string, outcome func(ask) *messages.Error) bool {
	i := slices.IndexFunc(c.asks, func(a ask) bool { return a.key == key })
	if i < 0 {
		return false
	}
	a := c.asks[i]
	c.asks = slices.Delete(c.asks, i, i+1)
	c.setAlarm(alarmAsk, key, 0)
	a.then(outcome(a))
	return true
}

func (c *Chat) askTimedOut(key string) {
	c.endAsk(key, func(a ask) *messages.Error {
		return rpcerr.With(rpcerr.Internal("deadline_exceeded", "the agent did not answer within %s", a.timeout),
			jsonx.Object{"timeoutMs": a.timeout.Milliseconds()})
	})
}

func (c *Chat) failAsks(err *messages.Error) {
	for len(c.asks) > 0 {
		c.endAsk(c.asks[0].key, func(ask) *messages.Error { return err })
	}
}

// reconnecting reports whether the agent may be deaf: Claude Code handles no other input during a reconnect.
func (c *Chat) reconnecting() bool {
	return slices.ContainsFunc(c.asks, func(a ask) bool {
		_, ok := a.command.(agent.Reconnect)
		return ok
	})
}

func (c *Chat) reconnect(from Ticket, server string) {
	listed := func() int {
		return slices.IndexFunc(c.Row.MCPServers, func(s messages.MCPServer) bool { return s.Name == server })
	}
	switch {
	case !c.Agent.Reconnects:
		c.refuse(from, rpcerr.Refused("mcp.unsupported", "the harness %s cannot reconnect MCP servers", c.Row.Harness))
		return
	case listed() < 0:
		c.refuse(from, rpcerr.New(messages.CodeNotFound, "mcp.unknown_server", "the chat lists no MCP server %q", server))
		return
	case c.process.phase != up:
		c.refuse(from, rpcerr.Params("mcp.not_running", "the chat's agent is not running; its next start connects every server"))
		return
	}
	key := c.newID()
	c.ask(key, agent.Reconnect{Key: key, Server: server}, reconnectTimeout, func(err *messages.Error) {
		if err != nil {
			if c.process.phase == up { // a failed reconnect can break a server that was well
				c.tell(agent.ListServers{})
			}
			c.refuse(from, err)
			return
		}
		if i := listed(); i >= 0 && c.process.phase == up && c.Row.MCPServers[i].Status != "connected" {
			servers := slices.Clone(c.Row.MCPServers)
			servers[i].Status = "connected"
			c.log(record.KindTools, record.Tools{Reconnected: server, MCPServers: servers})
		}
		c.reply(from, messages.Empty{})
	})
}

func (c *Chat) stopWorkflow(from Ticket, id string) {
	if c.subagents[id] == nil || c.process.phase != up {
		c.refuse(from, rpcerr.New(messages.CodeNotFound, "workflows.not_running", "the chat runs no workflow %q", id))
		return
	}
	key := c.newID()
	c.ask(key, agent.StopSubagent{Key: key, ID: id}, stopTimeout, func(err *messages.Error) {
		if err != nil {
			c.refuse(from, err)
		} else {
			c.reply(from, messages.Empty{})
		}
	})
}
