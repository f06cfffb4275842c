package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// holderLimit covers a daemon's start or stop, and the time it takes to miss its socket.
const holderLimit = 10 * time.Second

func (a *app) daemonCommand() *cobra.Command {
	shutdown := a.command("shutdown", "Stop the daemon and its agents; every chat is kept", 0, 0, a.shutDown)
	shutdown.Aliases = []string{"stop"}
	return group("daemon", "Run, inspect, restart or stop the daemon",
		a.serveCommand(), a.restartCommand(), shutdown,
		a.command("start", "Start the daemon in the background, unless it is running", 0, 0, func(ctx context.Context, args []string) error {
			a.startsDaemon = true
			return a.showStatus(ctx, args)
		}),
		a.command("status", "Show how the daemon is doing; exit 1 if it is not running", 0, 0, func(ctx context.Context, args []string) error {
			if err := a.dialHolder(ctx); errors.Is(err, errNoDaemon) {
				return unreachable("%v%s", err, a.waitingAgents())
			} else if err != nil {
				return err
			}
			return a.showStatus(ctx, args)
		}),
		a.command("harnesses", "List the agents that can be run", 0, 0, a.listHarnesses))
}

// dialHolder connects to the daemon that holds the home, even if it is full. One that has lost
// its socket, or is starting or stopping, is waited for: it must not pass for none.
func (a *app) dialHolder(ctx context.Context) error {
	pulse := a.newPulse()
	defer pulse.stop()
	for deadline := time.Now().Add(holderLimit); ; {
		err := a.dialNamed(ctx, wire.Steward)
		dir, socket, _ := home.Resolve(a.getenv) // a failure has failed the dial
		if !errors.Is(err, errNoDaemon) || !home.InUse(dir) {
			return err
		}
		if time.Now().After(deadline) {
			return unreachable("a daemon holds %s, but does not answer at %s", dir, socket)
		}
		pulse.show("waiting for the daemon")
		if err := pause(ctx, pollGap); err != nil {
			return err
		}
	}
}

func (a *app) showStatus(ctx context.Context, _ []string) error {
	status, err := call[messages.DaemonStatus](ctx, a, messages.GetStatus{})
	if err != nil {
		return err
	}
	_, socket, err := home.Resolve(a.getenv)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(struct {
			*messages.DaemonStatus
			Socket string `json:"socket"`
		}{status, socket})
	}
	rows := fields(
		"status", "running", "pid", strconv.Itoa(status.PID), "version", status.Version,
		"chats", strconv.Itoa(status.Sessions), "live agents", strconv.Itoa(status.LiveAgents),
		"connections", strconv.Itoa(status.Connections), "slow clients", strconv.Itoa(status.SlowClients), "restarts", restarts(status.Restarts),
		"harnesses", strings.Join(status.Harnesses, ", "),
		"listen", status.Listen, "home", a.path(status.Home), "socket", a.path(socket), "log", a.path(filepath.Join(status.Home, home.LogName)),
	)
	for _, keeper := range status.Keepers {
		rows = append(rows, fields("keeper", describeKeeper(keeper))...)
	}
	a.Out.Fields(rows)
	return nil
}

func restarts(byKind map[string]int) string {
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		if n := byKind[kind]; n > 0 {
			parts = append(parts, fmt.Sprintf("%s %d", kind, n))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "none")
}

func (a *app) listHarnesses(ctx context.Context, _ []string) error {
	list, err := call[messages.HarnessList](ctx, a, messages.ListHarnesses{})
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(list)
	}
	var rows [][]term.Span
	for _, id := range slices.Sorted(maps.Keys(list.Harnesses)) {
		harness, mark := list.Harnesses[id], ""
		if id == list.DefaultHarness {
			mark = "default"
		}
		about := harness.Description
		if about == "" {
			about = strings.Join(harness.Argv, " ")
		}
		rows = append(rows, []term.Span{term.Bold.Of(id), term.Plain.Of(harness.Kind), term.Green.Of(mark), term.Plain.Of(about)})
	}
	a.Out.Table([]string{"HARNESS", "KIND", "", "ABOUT"}, rows)
	return nil
}

// shutDown returns once the daemon is gone, so that the next command finds its home free.
func (a *app) shutDown(ctx context.Context, _ []string) error {
	if err := a.dialHolder(ctx); errors.Is(err, errNoDaemon) {
		if a.endWaitingAgents() {
			return a.result(jsonx.Object{"stopped": false, "endedAgents": true}, "%v; ended the agents that waited for it", err)
		}
		return a.result(jsonx.Object{"stopped": false}, "%v", err)
	} else if err != nil {
		return err
	}
	status, err := call[messages.DaemonStatus](ctx, a, messages.GetStatus{})
	if err != nil {
		return err
	}
	_, err = call[messages.ShuttingDown](ctx, a, messages.Shutdown{Reason: "daemon shutdown"})
	if err != nil && follow.Outage(err) == "" {
		return err
	}
	if errors.Is(err, client.ErrClosed) { // a restart may have come first
		a.hangUp()
		return a.shutDown(ctx, nil)
	}
	pulse := a.newPulse()
	defer pulse.stop()
	for deadline := time.Now().Add(stopLimit + time.Second); otherProcessRuns(status.PID) && time.Now().Before(deadline); {
		pulse.show("stopping the daemon")
		if err := pause(ctx, pollGap); err != nil {
			return err
		}
	}
	// A program that embeds the daemon outlives it, so the connection has the last word.
	select {
	case <-a.link.first.Done():
	case <-time.After(stopLimit):
		return fail(exitTimeout, "", "the daemon (pid %d) has not stopped", status.PID)
	case <-ctx.Done():
		return ctx.Err()
	}
	return a.result(jsonx.Object{"stopped": true, "pid": status.PID, "keptSessions": status.Sessions},
		"stopped the daemon; %s kept", draw.Count(status.Sessions, "chat"))
}

func otherProcessRuns(pid int) bool {
	_, running := proc.Running(pid)
	return running && pid != os.Getpid()
}
