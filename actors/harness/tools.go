package harness

import (
	"io"
	"os/exec"
	"slices"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/runner"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/tools"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// equip gives a lead its tools, in place of any server of their name.
func (h *harness) equip(ctx actor.Context, recipe *runner.Recipe) {
	launch := &recipe.Launch
	launch.MCPServers = slices.DeleteFunc(slices.Clone(launch.MCPServers), func(server jsonx.Raw) bool {
		return jsonx.Lenient[string](jsonx.Fields(server)["name"]) == agent.ToolServer
	})
	caller := tools.Caller{Chat: launch.Chat, Token: h.setup.CallerToken(launch.Chat), Socket: h.setup.Socket}
	if caller.Socket == "" {
		toRoot := supervision.MailerTo(ctx, h.setup.Root)
		caller.Connect = func() io.ReadWriteCloser { return mail.Connect(toRoot) }
	}
	if recipe.Kind == messages.KindClaude {
		recipe.Tools = &caller
	} else if program := h.toolsProgram(); program != "" {
		launch.MCPServers = append(launch.MCPServers, tools.Stdio(program, caller))
	}
}

// toolsProgram is the one that serves an ACP agent its tools. An embedded daemon may have none, or no socket for it to reach.
func (h *harness) toolsProgram() string {
	commands := slices.Concat(h.setup.RestartCommand, h.setup.KeeperCommand)
	if len(commands) == 0 || h.setup.Socket == "" {
		return ""
	}
	program, _ := exec.LookPath(commands[0])
	return program
}

// checkTools sees to it that no lead lacks its tools in silence.
func (h *harness) checkTools(events []agent.Event) []agent.Event {
	for i, event := range events {
		switch ready, isReady := event.(agent.Ready); {
		case !isReady:
		case h.spec.Harness.Kind == messages.KindClaude && !ready.HostsTools:
			events[i] = agent.StartFailed{Err: rpcerr.Refused("keeper.outdated", "the keeper's program is too old to give a lead its tools: upgrade it, or set lead=false")}
		case h.spec.Harness.Kind != messages.KindClaude && h.toolsProgram() == "":
			return slices.Insert(events, i+1, agent.Event(agent.Note{
				Text: "The agent has no tools to lead a team: for an ACP agent they need the daemon's socket and the program acpmux-actors",
			}))
		}
	}
	return events
}
