package harness

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/acp"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/claude"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/demo"
	"github.com/acpmux-actors/acpmux-actors/internal/base/stream/outlet"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func spawnFailed(format string, args ...any) *messages.Error {
	return rpcerr.Refused("agent_spawn_failed", format, args...)
}

func (h *harness) start(report func(any)) *messages.Error {
	launch, harness, own := h.spec.Launch, h.spec.Harness, h.setup.Agents[h.spec.HarnessID]
	if h.translator = translatorFor(harness, launch); h.translator == nil {
		return spawnFailed("this version runs no harness of the kind %q", harness.Kind)
	}
	if info, err := os.Stat(launch.Cwd); err != nil || !info.IsDir() {
		return spawnFailed("the chat's folder %s is gone", launch.Cwd)
	}
	argv, harnessEnv := config.Expand(harness, launch.Cwd, config.Getenv(h.spec.Environment.Base(h.setup.Env), "HOME"), launch.Model)
	plan := h.translator.Plan()
	for path, content := range plan.Files {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			return rpcerr.Storage(err)
		}
	}
	spec := proc.Spec{
		Argv: slices.Concat(argv, plan.Args), Dir: launch.Cwd,
		Env: slices.Concat(plan.Env, h.spec.Environment.On(h.spec.HarnessID, harnessEnv, h.setup.Env), h.chatEnv()),
	}
	switch {
	case own != nil:
		h.process = ownInProcess(own, launch.Chat, spec)
	case len(argv) == 0 && harness.Kind == messages.KindClaude && harness.Family == config.Demo:
		h.process = demoInProcess(spec)
	case len(argv) == 0:
		return spawnFailed("the harness %s has no argv: name the agent's program there", h.spec.HarnessID)
	default:
		process, err := h.setup.Launcher.Launch(spec)
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			return spawnFailed("the agent's program %q was not found. %s", argv[0], config.InstallHint(harness))
		}
		if err != nil {
			return spawnFailed("the agent's program %q did not start: %v", argv[0], err)
		}
		h.process = process
	}
	h.pumps = startPumps(h.process, report, h.spec.Lane.Carry(report))
	h.stdin = outlet.New(h.process.Stdin(), report)
	h.translator.Start(&h.out)
	return nil
}

func translatorFor(harness messages.Harness, launch agent.Launch) agent.Translator {
	switch {
	case harness.Kind == messages.KindClaude:
		return claude.New(launch)
	case harness.Kind != messages.KindACP:
		return nil
	case config.UsesModel(harness):
		launch.Model = "" // the process starts with it
	}
	return acp.New(launch, config.LoginHint(harness))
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
		return demo.Run(ctx, spec.Argv, func(key string) string { return config.Getenv(spec.Env, key) }, stdin, stdout, stderr)
	})
}

// identify adds what the translator cannot know.
func (h *harness) identify(ready agent.Ready) agent.Ready {
	ready.PID = h.process.PID()
	if id := h.spec.HarnessID; h.setup.Agents[id] != nil && h.spec.Harness.Kind == messages.KindClaude { // stream-json names no agent
		ready.AgentInfo = &messages.Implementation{Name: id}
	}
	return ready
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
