// Package rights is the one table of what a client may do, by how it is connected.
package rights

import (
	"cmp"
	"maps"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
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
	// Unix is the daemon's own user on the socket, or its host program.
	Unix
)

// right is the least origin that a method needs, and the reason that others are given.
type right struct {
	least  Origin
	reason string
}

// table denies every method that it does not list.
var table = map[string]right{
	"initialize":                 {least: Web},
	"authenticate":               {least: Web},
	"session/new":                {least: Web},
	"session/fork":               {least: Web},
	"session/load":               {least: Web},
	"session/resume":             {least: Web},
	"session/list":               {least: Web},
	"session/prompt":             {least: Web},
	"session/cancel":             {least: Web},
	"session/close":              {least: Web},
	"session/delete":             {least: Web},
	"session/set_mode":           {least: Web},
	"session/set_model":          {least: Web},
	"session/set_config_option":  {least: Web},
	"_acpmux/status":             {least: Web},
	"_acpmux/harnesses":          {least: Web},
	"_acpmux/sessions":           {least: Web},
	"_acpmux/watch":              {least: Web},
	"_acpmux/wait":               {least: Web},
	"_acpmux/info":               {least: Web},
	"_acpmux/attach":             {least: Web},
	"_acpmux/detach":             {least: Web},
	"_acpmux/events":             {least: Web},
	"_acpmux/transcript":         {least: Web},
	"_acpmux/find":               {least: Web},
	"_acpmux/blob":               {least: Web},
	"_acpmux/rename":             {least: Web},
	"_acpmux/kill":               {least: Web},
	"_acpmux/set_policy":         {least: Web},
	"_acpmux/permission_respond": {least: Web},
	"_acpmux/queue_edit":         {least: Web},
	"_acpmux/queue_remove":       {least: Web},
	"_acpmux/workflows":          {App, "workflows.remote"},
	"_acpmux/workflow_stop":      {App, "workflows.remote"},
	"_acpmux/mcp/reconnect":      {App, "tools.remote"},
	"_acpmux/watch_take_over":    {App, "watch.origin_refused"},
	"_acpmux/shutdown":           {App, "shutdown.origin_refused"},
	"_acpmux/fleet/serve":        {Unix, "fleet.origin_refused"},
	"_acpmux/fleet/invite":       {Unix, "fleet.origin_refused"},
	"_acpmux/fleet/join":         {Unix, "fleet.origin_refused"},
	"_acpmux/fleet/revoke":       {Unix, "fleet.origin_refused"},
	"_acpmux/fleet/leave":        {Unix, "fleet.origin_refused"},
	"_acpmux/fleet/hosts":        {least: Web},
	"_acpmux/web_access":         {Unix, "web_access.origin_refused"},
}

// MayCall refuses a method that an origin may not use at all.
func (o Origin) MayCall(method string) *messages.Error {
	if right, listed := table[method]; !listed || o < right.least {
		return rpcerr.Params(cmp.Or(right.reason, "origin_refused"), "%s is not open to %s", method, o)
	}
	return nil
}

func (o Origin) String() string {
	return [...]string{"this connection", "a connection with web rights", "the page", "another host", "the socket"}[o]
}

// MayAsk refuses a request whose params go beyond an origin's rights. Where it may work is checked apart.
func (o Origin) MayAsk(request messages.Request) *messages.Error {
	refuse := func(least Origin, asked bool, reason, what string) *messages.Error {
		if asked && o < least {
			return rpcerr.Params(reason, "%s may not %s", o, what)
		}
		return nil
	}
	policy := func(p messages.Policy) *messages.Error {
		return refuse(App, p != "" && p != messages.PolicyAsk && p != messages.PolicyDenyAll, "policy.origin_refused", "choose a policy that approves by itself")
	}
	mode := func(id string) *messages.Error {
		return refuse(App, !ModeAsks(id), "mode.origin_refused", "choose a mode that acts without asking")
	}
	switch r := request.(type) {
	case *messages.NewChat:
		return cmp.Or(refuse(Peer, len(r.MCPServers) > 0, "mcp.origin_refused", "name MCP servers"),
			refuse(App, r.Options.Adopt != nil, "adopt.origin_refused", "adopt a conversation"), policy(r.Options.Policy))
	case *messages.Prompt:
		return refuse(Peer, r.Options.Provenance != nil, "provenance.origin_refused", "speak for another agent")
	case *messages.SetPolicy:
		return policy(r.Policy)
	case *messages.SetMode:
		return mode(r.ModeID)
	case *messages.SetConfigOption:
		if r.ConfigID == "mode" {
			id := "not a string"
			_ = jsonx.Unmarshal(r.Value, &id)
			return mode(id)
		}
		// An option that we do not know may be one that loosens the agent.
		harmless := slices.Contains([]string{"model", "effort", "reasoning_effort", "thought_level"}, r.ConfigID)
		return refuse(App, !harmless, "config.origin_refused", "set this option")
	}
	return nil
}

// ModeAsks reports whether a mode is known to ask before it acts.
func ModeAsks(id string) bool {
	return slices.Contains([]string{"default", "manual", "plan", "read-only", "dontAsk"}, id)
}

// Redact takes out of a result the secrets that an origin may not see.
func (o Origin) Redact(result any) any {
	switch r := result.(type) {
	case messages.DaemonStatus:
		if o < Unix {
			r.WebURL = ""
		}
		return r
	case messages.HarnessList:
		if o < App {
			r.Harnesses = maps.Clone(r.Harnesses)
			for id, h := range r.Harnesses {
				h.Env, h.Argv = nil, h.Argv[:min(len(h.Argv), 1)] // arguments may hold a key too
				r.Harnesses[id] = h
			}
		}
		return r
	}
	return result
}
