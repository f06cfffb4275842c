// Package keeper is the process that holds a home's agents, so that they outlive the daemon.
//
// It decides nothing. It runs each agent's process and translator, numbers the events, and keeps them until a daemon
// has logged them. If no daemon comes for the grace period, it ends the agents and itself.
package keeper

import (
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"

	"github.com/acpmux-actors/acpmux-actors/internal/base/heap"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// Command is the first argument that makes our program a keeper. The home follows, and descriptor 3 is its daemon.
const Command = "keeper"

// Main runs a keeper in this process, and returns its exit code.
func Main(dir string) int {
	first := os.NewFile(3, "daemon")
	daemon, err := net.FileConn(first)
	if err != nil {
		fmt.Fprintln(os.Stderr, "a keeper is started by the daemon, not by hand")
		return 2
	}
	_ = first.Close()
	_ = os.WriteFile("/proc/self/comm", []byte("acpmux-keeper"), 0) // or top would call it "exe"
	// Its work is to wait on pipes. With one thread, a delta wakes no second.
	runtime.GOMAXPROCS(1)
	heap.Tighten()
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)

	path := logFile(filepath.Join(dir, home.LogName))
	if file, err := path.open(); err == nil {
		_ = debug.SetCrashOutput(file, debug.CrashOptions{})
		_ = file.Close()
	}
	log := zerolog.New(path).With().Timestamp().Int("keeper", os.Getpid()).Logger()
	if err := run(dir, proc.TakeOver(home.Ledger(dir)), daemon, signals, log); err != nil {
		log.Error().Err(err).Msg("the keeper failed")
		return 1
	}
	return 0
}

// run keeps agents until it is signalled or left alone, and returns once nothing of them runs.
func run(dir string, launcher proc.Launcher, daemon net.Conn, signals <-chan os.Signal, log zerolog.Logger) error {
	defer launcher.Close()
	folder, err := os.Open(dir) // held open, so that a new folder cannot pass for it
	if err != nil {
		return err
	}
	defer folder.Close()
	system := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }))
	lane, done := supervision.NewLane(), make(chan struct{})
	k := &keeper{
		home: folder, launcher: launcher, log: log, lane: lane, first: daemon, done: done,
		agents: map[uint64]*tenant{}, wards: map[string]uint64{},
	}
	root := system.Root.Spawn(supervision.Props(log, func() actor.Actor { return k }, actor.WithDispatcher(lane)))
	for {
		select {
		case <-signals:
			system.Root.Send(root, &mail.Drain{})
		case <-done:
			return nil
		}
	}
}

// logFile is the daemon's log, which that rotates, and so is opened for each of the keeper's few lines.
type logFile string

func (path logFile) open() (*os.File, error) {
	return os.OpenFile(string(path), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
}

func (path logFile) Write(line []byte) (int, error) {
	file, err := path.open()
	if err != nil {
		return len(line), nil // a log that cannot be written stops nothing
	}
	defer file.Close()
	return file.Write(line)
}
