package harness

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/demo"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/runner"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/keeper/frame"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

func (h *harness) start(ctx actor.Context) *mail.AgentSaid {
	recipe, own := h.recipe(), h.setup.Agents[h.spec.HarnessID]
	if recipe.Launch.Lead {
		h.equip(ctx, &recipe)
	}
	here := &local{}
	var launch runner.Launch
	switch harness := &h.spec.Harness; {
	case own != nil:
		launch = func(spec proc.Spec) (proc.Process, error) { return ownInProcess(own, recipe.Launch.Chat, spec), nil }
		if harness.Kind == messages.KindClaude { // stream-json names no agent
			here.name = h.spec.HarnessID
		}
	case len(recipe.Argv) == 0 && harness.Kind == messages.KindClaude && harness.Family == config.Demo:
		launch = func(spec proc.Spec) (proc.Process, error) { return demoInProcess(spec), nil }
	case len(recipe.Argv) == 0:
		return saying(agent.Exited{Err: runner.SpawnFailed("the harness %s has no argv: name the agent's program there", h.spec.HarnessID)})
	case len(h.setup.KeeperCommand) == 0, recipe.Tools != nil && h.setup.Socket == "": // from a keeper, they would not reach the daemon
		launch = h.setup.Launcher.Launch
	default:
		h.order = (&frame.Order{Recipe: recipe, Grace: h.spec.Grace}).Frame(h.spec.Agent).Append(nil)
		h.placeOrder(ctx)
		return nil
	}
	report := supervision.Mailer(ctx)
	h.custody = here
	here.runner.Start(&recipe, launch, nil, report, h.spec.Lane.Carry(report))
	return here.flush()
}

// placeOrder keeps it while the keepers' actor is being replaced, or the turn would fail for a fault that came before it.
func (h *harness) placeOrder(ctx actor.Context) {
	_, reachable := ctx.ActorSystem().ProcessRegistry.Get(h.spec.Keepers)
	if reachable && h.order != nil && !h.exited {
		h.custody, h.order = lodge(ctx, &h.spec, h.order), nil
	}
}

func (h *harness) recipe() runner.Recipe {
	launch, harness := h.spec.Launch, h.spec.Harness
	argv, env := config.Expand(harness, launch.Cwd, config.Getenv(h.spec.Environment.Base(h.setup.Env), "HOME"), launch.Model)
	if harness.Kind == messages.KindACP && config.UsesModel(harness) {
		launch.Model = "" // the process starts with it
	}
	return runner.Recipe{
		Launch: launch, Kind: harness.Kind, Argv: argv, Env: slices.Concat(h.spec.Environment.On(h.spec.HarnessID, env, h.setup.Env), h.chatEnv()),
		LoginHint: config.LoginHint(harness), InstallHint: config.InstallHint(harness),
	}
}

func ownInProcess(run mail.Agent, chatID string, spec proc.Spec) proc.Process {
	return proc.InProcess(func(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) int {
		if err := run(ctx, chatID, spec, stdin, stdout); err != nil {
			_, _ = fmt.Fprintln(stderr, err)
			return 1
		}
		return 0
	})
}

func demoInProcess(spec proc.Spec) proc.Process {
	return proc.InProcess(func(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) int {
		env := append(slices.Clip(spec.Env), demo.FolderVariable+"="+spec.Dir)
		return demo.Run(ctx, spec.Argv, func(key string) string { return config.Getenv(env, key) }, stdin, stdout, stderr)
	})
}

// chatEnv tells the agent's tools which chat they run in, and how to reach its daemon.
func (h *harness) chatEnv() []string {
	id := h.spec.Launch.Chat
	env := []string{"ACPMUX_ENV=1", "ACPMUX_HOME=" + h.setup.Home, "ACPMUX_SESSION_ID=" + id, "ACPMUX_SESSION_NAME=" + h.spec.ChatName}
	if socket := h.setup.Socket; socket != "" {
		env = append(env, "ACPMUX_SOCKET="+socket, "ACPMUX_SESSION_TOKEN="+h.setup.CallerToken(id), "ACPMUX_SESSION_TOKEN_SOCKET="+socket)
	}
	return env
}
