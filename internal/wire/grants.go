package wire

import (
	"cmp"
	"maps"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// The rights that a request's params need beyond those of its method, and what an origin may not see of a result.

func mayMakeChat(o rights.Origin, r *messages.NewChat) *messages.Error {
	return cmp.Or(o.May(len(r.MCPServers) > 0, rights.Peer, "mcp.origin_refused", "name MCP servers"),
		o.May(len(r.Options.Env)+len(r.Options.MakerEnv) > 0, rights.Chat, "env.origin_refused", "give a chat an environment"),
		o.May(r.Options.Adopt != nil, rights.App, "adopt.origin_refused", "adopt a conversation"), mayChoosePolicy(o, r.Options.Policy))
}

func mayPrompt(o rights.Origin, r *messages.Prompt) *messages.Error {
	return o.May(r.Options.Provenance != nil, rights.Peer, "provenance.origin_refused", "speak for another agent")
}

func maySetPolicy(o rights.Origin, r *messages.SetPolicy) *messages.Error {
	return mayChoosePolicy(o, r.Policy)
}

func maySetMode(o rights.Origin, r *messages.SetMode) *messages.Error {
	return mayChooseMode(o, r.ModeID)
}

func maySetOption(o rights.Origin, r *messages.SetConfigOption) *messages.Error {
	if r.ConfigID == "mode" {
		id := "not a string"
		_ = jsonx.Unmarshal(r.Value, &id)
		return mayChooseMode(o, id)
	}
	return o.May(!record.Harmless(r.ConfigID), rights.App, "config.origin_refused", "set this option")
}

func mayChoosePolicy(o rights.Origin, policy messages.Policy) *messages.Error {
	approves := policy != "" && policy != messages.PolicyAsk && policy != messages.PolicyDenyAll
	return o.May(approves, rights.App, "policy.origin_refused", "choose a policy that approves by itself")
}

func mayChooseMode(o rights.Origin, id string) *messages.Error {
	return o.MayLoosenMode(!rights.ModeAsks(id))
}

func newChatFolder(r *messages.NewChat) (string, bool) { return r.Cwd, true }

func forkFolder(r *messages.Fork) (string, bool) { return r.Cwd, r.Cwd != "" }

func hideToken(o rights.Origin, status messages.DaemonStatus) messages.DaemonStatus {
	if o < rights.Unix {
		status.WebURL = ""
	}
	return status
}

func hideCommands(o rights.Origin, list messages.HarnessList) messages.HarnessList {
	if o < rights.App || o == rights.Chat {
		list.Harnesses = maps.Clone(list.Harnesses)
		for id, h := range list.Harnesses {
			h.Env, h.Argv = nil, h.Argv[:min(len(h.Argv), 1)] // arguments may hold a key too
			list.Harnesses[id] = h
		}
	}
	return list
}
