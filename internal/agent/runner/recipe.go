package runner

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/acp"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/claude"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/tools"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Recipe is all that it takes to start an agent. It travels to keepers of other builds, so its fields keep their names.
type Recipe struct {
	Launch agent.Launch
	// Kind is the protocol, as in [messages.Harness].
	Kind string
	// Argv and Env are the harness's, before what the translator adds.
	Argv, Env              []string
	LoginHint, InstallHint string
	// Tools is set for a lead whose translator is an [agent.ToolHost].
	Tools *tools.Caller
}

// SpawnFailed is the error of an agent that did not start.
func SpawnFailed(format string, args ...any) *messages.Error {
	return rpcerr.Refused("agent_spawn_failed", format, args...)
}

func (r *Recipe) translator() agent.Translator {
	switch r.Kind {
	case messages.KindClaude:
		return claude.New(r.Launch)
	case messages.KindACP:
		return acp.New(r.Launch, r.LoginHint)
	}
	return nil
}

func (r *Recipe) preview() preview {
	if r.Kind == messages.KindClaude {
		return claude.Preview
	}
	return acp.Preview
}

// Launch is like [proc.Launcher.Launch].
type Launch func(proc.Spec) (proc.Process, error)

func (r *Recipe) cook(launch Launch) (agent.Translator, proc.Process, *messages.Error) {
	translator := r.translator()
	if translator == nil {
		return nil, nil, SpawnFailed("this version runs no harness of the kind %q", r.Kind)
	}
	if info, err := os.Stat(r.Launch.Cwd); err != nil || !info.IsDir() {
		return nil, nil, SpawnFailed("the chat's folder %s is gone; give it another with: acpmux-actors session set %s cwd=FOLDER", r.Launch.Cwd, r.Launch.Name)
	}
	plan := translator.Plan()
	for path, content := range plan.Files {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			return nil, nil, rpcerr.Storage(err)
		}
	}
	process, err := launch(proc.Spec{Argv: slices.Concat(r.Argv, plan.Args), Dir: r.Launch.Cwd, Env: slices.Concat(plan.Env, r.Env)})
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return nil, nil, SpawnFailed("the agent's program %q was not found. %s", r.Argv[0], r.InstallHint)
	}
	if err != nil {
		return nil, nil, SpawnFailed("the agent's program %q did not start: %v", r.Argv[0], err)
	}
	return translator, process, nil
}
