package demo

import (
	"cmp"
	"slices"
	"time"
)

// connectTimeout is how long Claude Code waits for an MCP server that hangs.
const connectTimeout = 30 * time.Second

// server is a pretended MCP server.
type server struct {
	name      string
	tools     []string
	connected bool
	// The next reconnect fails if broken is set, and only after hangs.
	broken bool
	hangs  time.Duration
}

// reconnect is a request that waits for a hung server. No input is read meanwhile.
type reconnect struct {
	requestID string
	timeout   <-chan time.Time
}

func newServers() []*server {
	return []*server{
		{name: "docs", tools: []string{"search", "fetch_page"}, connected: true},
		{name: "tracker", tools: []string{"list_issues", "create_issue", "comment"}},
	}
}

func (a *agent) server(name string) *server {
	if i := slices.IndexFunc(a.servers, func(s *server) bool { return s.name == name }); i >= 0 {
		return a.servers[i]
	}
	return nil
}

func (a *agent) listServers() (rows []object) {
	for _, s := range a.servers {
		status := "failed"
		if s.connected {
			status = "connected"
		}
		rows = append(rows, object{"name": s.name, "status": status, "source": "dynamic"})
	}
	return rows
}

func (a *agent) breakServer(arg string) {
	name, rest := firstWord(arg)
	how, limit := firstWord(rest)
	s := a.server(name)
	if s == nil || how != "refuse" && how != "hang" {
		a.say("MCP takes docs or tracker, then refuse or hang.")
		return
	}
	s.broken, s.hangs = true, 0
	if how == "hang" {
		s.hangs = seconds(cmp.Or(limit, connectTimeout.String()))
	}
	a.say("The next reconnect of " + name + " will fail.")
}

func (a *agent) reconnectServer(id, name string) {
	s := a.server(name)
	switch {
	case s == nil:
		a.fail(id, "Server not found: "+name)
		return
	case s.hangs > 0:
		a.reconnecting = reconnect{id, time.After(s.hangs)}
	case s.broken:
		a.fail(id, "Connection closed")
	default:
		a.send(object{"type": "control_response", "response": object{"subtype": "success", "request_id": id}})
	}
	s.connected, s.broken, s.hangs = !s.broken, false, 0
}

func (a *agent) giveUpReconnect() {
	a.fail(a.reconnecting.requestID, "Connection timed out")
	a.reconnecting = reconnect{}
}
