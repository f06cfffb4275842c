package acp

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// teamOption is the answer to a request to call one of a lead's tools, and empty for any other request.
// Those tools give no more rights than the chat has, and refuse by themselves under deny-all.
func (t *translator) teamOption(call *messages.ToolCall, options []messages.PermissionOption) string {
	once := slices.IndexFunc(options, func(o messages.PermissionOption) bool { return o.Kind == "allow_once" })
	if !t.launch.Lead || once < 0 || !callsTeamTool(call) {
		return ""
	}
	return options[once].OptionID
}

// callsTeamTool goes by what the agent says of a call, and never by what the model can choose. ACP has no field for a tool's server.
func callsTeamTool(call *messages.ToolCall) bool {
	gemini := jsonx.Lenient[fields](jsonx.Lenient[fields](jsonx.Lenient[fields](call.Meta)["gemini-cli"])["mcp"])
	if server := jsonx.Lenient[string](gemini["server_name"]); server != "" {
		return server == agent.ToolServer
	}
	// A command can have any title, but is of another kind.
	return call.Kind == "other" && slices.ContainsFunc(agent.ToolNames(), func(name string) bool {
		return call.Title == agent.ToolServer+"_"+name || call.Title == "mcp__"+agent.ToolServer+"__"+name
	})
}
