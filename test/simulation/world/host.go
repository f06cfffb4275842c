package main

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	cmap "github.com/orcaman/concurrent-map"
	"github.com/rs/zerolog"

	acpmux "github.com/acpmux-actors/acpmux-actors"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/keeper"
	"github.com/acpmux-actors/acpmux-actors/test/chaos/cast"
	"github.com/acpmux-actors/acpmux-actors/test/simulation/machine"
)

// No real file has these paths, so what is not simulated finds nothing at them.
const (
	homeFolder = "/simulated/home"
	workFolder = "/simulated/work"
	socketPath = homeFolder + "/acpmux.sock"
	program    = "/simulated/acpmux-actors"
)

const (
	daemonProgram = "daemon"
	// grace is how long the agents wait for a daemon.
	grace = 20 * time.Second
)

// host is the daemon's side of the world.
type host struct {
	// life is that of the daemon that started last.
	life *life
	// downFor is the pause before the next start.
	downFor time.Duration
}

// install puts the programs and a config on the machine.
func (w *world) install() {
	machine.MoveClock(26*365*24*time.Hour + rand.N(24*time.Hour)) // a bubble begins in 2000
	cmap.SHARD_COUNT = 1                                          // or making actor systems would be a quarter of the run
	machine.Programs[daemonProgram] = w.runDaemon
	machine.Programs[keeper.Command] = func(p *machine.Process) int { return keeper.Main(p.Argv[2]) }
	machine.Programs[cast.DemoProgram] = w.runDemo
	machine.Programs[cast.ACPProgram] = w.runACP
	config := jsonx.Object{"maxHelpers": cast.FirstHelpers + 1}
	if !w.storm.gentle && rand.N(4) == 0 {
		config["dailyBudgetUsd"] = 1 + rand.N(5)
	}
	for _, err := range []error{
		machine.MkdirAll(homeFolder, 0o700), machine.MkdirAll(workFolder, 0o700), machine.WriteFile(homeFolder+"/config.json", jsonx.Must(config), 0o600),
	} {
		if err != nil {
			panic(err)
		}
	}
	machine.SyncAll()
}

// keepDaemonUp is the service manager.
func (w *world) keepDaemonUp() {
	for {
		if daemon := running(daemonProgram); daemon != nil {
			<-daemon[0].Ended()
			continue // it may have replaced itself
		}
		machine.Sleep(w.host.downFor)
		w.host.downFor = upTo(time.Second)
		machine.Start([]string{program, daemonProgram}, []string{"HOME=/simulated"})
	}
}

func running(programs ...string) []*machine.Process {
	var found []*machine.Process
	for _, p := range machine.Processes() {
		if slices.Contains(programs, p.Name()) {
			found = append(found, p)
		}
	}
	return found
}

func (w *world) runDaemon(p *machine.Process) int {
	terminated := p.Terminated()
	system := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }))
	w.host.life = newLife(p, system)
	w.story.tell("a daemon starts")
	daemon, err := acpmux.Spawn(system.Root, acpmux.Config{
		Home: homeFolder, Socket: socketPath, Env: p.Env, AgentGrace: grace, Middleware: []actor.ReceiverMiddleware{w.middleware(w.host.life)},
		Harnesses: cast.Harnesses(program, ""), DemoCommand: []string{program, cast.DemoProgram, ""},
		KeeperCommand: []string{program, keeper.Command}, RestartCommand: p.Argv,
	}, zerolog.New(&cast.LineTap{Each: w.readDaemonLog}).Level(zerolog.WarnLevel))
	if err == nil {
		context.AfterFunc(terminated, func() { _ = daemon.Stop(context.Background()) })
		<-daemon.Done()
		err = daemon.Err()
	}
	w.story.tell("the daemon exits: %v", err)
	return 0
}

// readDaemonLog takes a line of the daemon's own log, to which the keepers write too.
func (w *world) readDaemonLog(line []byte) {
	entry := jsonx.Lenient[struct {
		Chat    string `json:"chat"`
		Message string `json:"message"`
		Error   string `json:"error"`
		Panic   string `json:"panic"`
	}](line)
	switch {
	case entry.Panic == "":
		w.story.tell("the daemon's log: %s %s %s", entry.Message, entry.Chat, entry.Error)
	case entry.Panic != injected && !strings.Contains(entry.Panic, "failed again and again"):
		w.abort(noPanic, "%s", line)
	}
}

// readKeepersLog comes before a power cut, and at the end.
func (w *world) readKeepersLog() {
	text, _ := machine.ReadFile(homeFolder + "/" + home.LogName)
	for line := range bytes.Lines(text) {
		if bytes.Contains(line, []byte(`"panic":`)) && json.Valid(line) { // a power cut tears lines
			w.readDaemonLog(line)
		}
	}
}
