package claude

import (
	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// RetellTool gives the events that a stored tool_use or tool_result block had when it was live.
// It keeps in open what a call's result must know of the call.
func RetellTool(stored jsonx.Raw, cwd string, open map[string]int) []agent.Event {
	b := lenient[block](stored)
	t := translator{launch: agent.Launch{Cwd: cwd}, calls: map[string]resultStyle{}}
	var out agent.Output
	switch b.Type {
	case "tool_use":
		t.onToolUse(&b, "", &out)
		open[b.ID] = int(t.calls[b.ID])
	case "tool_result":
		t.calls[b.ToolUseID] = resultStyle(open[b.ToolUseID])
		delete(open, b.ToolUseID)
		t.onToolResult(&b, "", &out)
	}
	return out.Events
}
