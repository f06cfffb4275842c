package harness

import (
	"context"

	"github.com/acpmux-actors/acpmux-actors/internal/agent/runner"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/internal/home/environ"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Probe starts an ACP agent outside any chat, waits for its greeting and ends it. It returns what the agent calls itself, if anything.
func Probe(ctx context.Context, launcher proc.Launcher, h messages.Harness, cwd string, env []string) (string, error) {
	argv, harnessEnv := config.Expand(h, cwd, config.Getenv(env, "HOME"), h.Model)
	process, err := launcher.Launch(proc.Spec{Argv: argv, Dir: cwd, Env: append(environ.Detached(env), harnessEnv...)})
	if err != nil {
		return "", err
	}
	return runner.Probe(ctx, process, config.LoginHint(h))
}
