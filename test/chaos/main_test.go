package chaos

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"testing"

	"github.com/acpmux-actors/acpmux-actors/internal/daemon"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/keeper"
	"github.com/acpmux-actors/acpmux-actors/test/chaos/cast"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// The test binary is also the daemon, the keeper and the agents, so the shipped one needs no way in for faults.
const roleDaemon = "chaos-daemon"

func TestMain(m *testing.M) {
	switch {
	case len(os.Args) > 2 && os.Args[1] == keeper.Command:
		os.Exit(keeper.Main(os.Args[2]))
	case len(os.Args) > 2 && os.Args[1] == roleDaemon:
		if err := serve(os.Args[2], slices.Contains(os.Args, "--"+daemon.CheckFlag)); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	case len(os.Args) > 2 && os.Args[1] == cast.DemoProgram:
		ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
		status := cast.PlayDemo(ctx, openNotes(os.Args[2]), thisProcess())
		stop()
		os.Exit(status)
	case len(os.Args) > 2 && os.Args[1] == cast.ACPProgram:
		cast.PlayACP(openNotes(os.Args[2]), thisProcess())
	default:
		os.Exit(rig.Main(m))
	}
}

func thisProcess() cast.Process {
	return cast.Process{Args: os.Args[3:], Getenv: os.Getenv, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Exit: os.Exit}
}
