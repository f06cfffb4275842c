package cli

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/version"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// restartLimit is as long as the agents wait for a daemon that restarts.
const restartLimit = 30 * time.Second

func (a *app) restartCommand() *cobra.Command {
	cmd := a.command("restart", "Replace the daemon with the program now installed; agents and turns go on", 0, 0, a.restart)
	cmd.Long = cmd.Short + `.

It reads the whole config anew, and keeps its pid. If the program or the config does not start,
the daemon goes on as it was. If no daemon runs, one is started.`
	return cmd
}

func (a *app) restart(ctx context.Context, _ []string) error {
	err := a.dialHolder(ctx)
	if errors.Is(err, errNoDaemon) {
		a.startsDaemon = true
		return a.reportRestart(ctx, false, "")
	}
	if err != nil {
		return err
	}
	before := a.link.first
	restarting, err := call[messages.Restarting](ctx, a, messages.Restart{})
	if refusal, ok := errors.AsType[*messages.Error](err); ok && refusal.Code == messages.CodeUnknownMethod {
		return fail(exitRuntime, "daemon_outdated", "the running daemon is too old to restart with its agents. "+
			"Once they have finished, run: %s daemon shutdown", program)
	}
	if err != nil && !errors.Is(err, client.ErrClosed) { // another's restart may have come first
		return err
	}
	if err := a.awaitSuccessor(ctx, before); err != nil {
		return err
	}
	return a.reportRestart(ctx, true, restarting.Program)
}

// awaitSuccessor connects to the daemon that takes the place of the one behind a connection.
func (a *app) awaitSuccessor(ctx context.Context, before *client.Client) error {
	dir, _, _ := home.Resolve(a.getenv) // a failure has failed the dial
	log := a.path(filepath.Join(dir, home.LogName))
	select {
	case <-before.Done():
	case <-time.After(restartLimit):
		return fail(exitTimeout, "", "the daemon has not restarted after %s; see %s", restartLimit, log)
	case <-ctx.Done():
		return ctx.Err()
	}
	a.hangUp()
	switch err := a.dialHolder(ctx); {
	case errors.Is(err, errNoDaemon):
		return fail(exitRuntime, "restart_failed", "the new daemon ended at its start; see %s", log)
	case err != nil:
		return err
	case a.link.first.Info().Daemon.Instance == before.Info().Daemon.Instance:
		return fail(exitRuntime, "restart_failed", "the daemon was not restarted, and goes on as it was; see %s", log)
	}
	return nil
}

func (a *app) reportRestart(ctx context.Context, restarted bool, path string) error {
	status, err := call[messages.DaemonStatus](ctx, a, messages.GetStatus{})
	if err != nil {
		return err
	}
	now := a.link.first.Info().Daemon
	if path != "" && (now.Version != version.Number || now.Build != version.Build()) {
		a.note(term.Yellow, "the daemon runs %s, which is another build than this command: %s (%s)", a.path(path), version.Number, version.Build())
	}
	done := "restarted the daemon"
	if !restarted {
		done = "no daemon ran, so one was started"
	}
	return a.result(jsonx.Object{
		"restarted": restarted, "pid": status.PID, "version": now.Version, "build": now.Build, "liveAgents": status.LiveAgents, "keepers": status.Keepers,
	}, "%s: %s (%s), pid %d, %s kept", done, now.Version, now.Build, status.PID, draw.Count(status.LiveAgents, "agent"))
}
