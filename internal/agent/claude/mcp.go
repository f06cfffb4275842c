package claude

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func serverRows(listed []messages.MCPServer) agent.Servers {
	servers := agent.Servers{}
	for _, server := range listed {
		switch server.Status {
		case "disabled":
			continue
		case messages.ServerConnected, messages.ServerPending:
		default:
			server.Status = messages.ServerFailed
		}
		servers = append(servers, messages.MCPServer{Name: server.Name, Status: server.Status})
	}
	return servers
}

func (t *translator) serversAre(listed []messages.MCPServer, out *agent.Output) {
	if servers := serverRows(listed); t.reported.servers == nil || !slices.Equal(servers, t.reported.servers) {
		t.reported.servers = servers
		out.Emit(slices.Clone(servers))
	}
}

func (t *translator) reconnect(c agent.Reconnect, out *agent.Output) {
	if t.launch.Lead && c.Server == agent.ToolServer { // it has no connection to lose, and Claude Code would refuse
		out.Emit(done(c.Key))
		return
	}
	t.request(jsonx.Object{"subtype": "mcp_reconnect", "serverName": c.Server}, func(r reply, out *agent.Output) {
		if r.failed() {
			out.Emit(agent.Answered{Key: c.Key, Err: r.failure()})
			return
		}
		// The chat marks its own row on this answer.
		for i, server := range t.reported.servers {
			if server.Name == c.Server {
				t.reported.servers[i].Status = messages.ServerConnected
			}
		}
		out.Emit(done(c.Key))
	}, out)
}

// listServers repeats the last report, if there was one, when Claude Code gives no list.
func (t *translator) listServers(out *agent.Output) {
	t.request(jsonx.Object{"subtype": "mcp_status"}, func(r reply, out *agent.Output) {
		if listed := lenient[struct {
			Servers []messages.MCPServer `json:"mcpServers"`
		}](r.Response).Servers; listed != nil {
			t.reported.servers = serverRows(listed)
		}
		if t.reported.servers != nil {
			out.Emit(slices.Clone(t.reported.servers))
		}
	}, out)
}
