package chat

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// listingKey is the key of the one ask for the servers. The agent's answer names none.
const listingKey = "servers"

func (s *State) serverIndex(name string) int {
	return slices.IndexFunc(s.Row.MCPServers, func(s messages.MCPServer) bool { return s.Name == name })
}

// resetServers keeps only their names, since the rest was true of another process.
func (s *State) resetServers(status string) {
	s.Row.MCPServers = slices.Clone(s.Row.MCPServers)
	for i, server := range s.Row.MCPServers {
		s.Row.MCPServers[i] = messages.MCPServer{Name: server.Name, Status: status}
	}
}

func (c *Chat) logServers(tools record.Tools) {
	if !slices.Equal(tools.MCPServers, c.Row.MCPServers) {
		c.log(record.KindTools, tools)
	}
}

// serversAre takes the agent's report. Why a reconnect failed stands until that server connects.
func (c *Chat) serversAre(reported agent.Servers) {
	servers := slices.Clone(reported)
	for i, now := range servers {
		at := c.serverIndex(now.Name)
		if at >= 0 && (now.Status != messages.ServerConnected || now.Status == c.Row.MCPServers[at].Status) {
			servers[i].ReconnectError = c.Row.MCPServers[at].ReconnectError
		}
	}
	c.logServers(record.Tools{Reported: true, MCPServers: servers})
	c.endAsk(listingKey, nil)
}

func (c *Chat) listServers(from Ticket) {
	list := c.serverList(nil)
	switch under := c.askIndex(listingKey); {
	case c.Process.Phase == starting:
		list.Unconfirmed = "the agent is still starting"
	case c.Process.Phase != up:
		list.Unconfirmed = "the agent is not running"
	case !c.Agent.Reconnects:
		list.Unconfirmed = "this agent does not report them"
	case c.reconnecting():
		list.Unconfirmed = "the agent is busy with a reconnect"
	case under >= 0:
		c.Asks[under].tickets = append(c.Asks[under].tickets, from)
		return
	default:
		c.ask(from, listingKey, "", agent.ListServers{})
		return
	}
	c.reply(from, list)
}

// serverList takes the error that ended the ask, if any.
func (c *Chat) serverList(err *messages.Error) messages.MCPList {
	list := messages.MCPList{Servers: c.Summary().MCPServers}
	if err != nil {
		list.Unconfirmed = clip(err.Message, promptLength)
	}
	return list
}
