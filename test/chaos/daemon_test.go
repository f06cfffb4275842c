package chaos

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"

	"github.com/acpmux-actors/acpmux-actors/internal/daemon"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/keeper"
	"github.com/acpmux-actors/acpmux-actors/internal/store"
	"github.com/acpmux-actors/acpmux-actors/test/chaos/cast"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// serve runs a program that embeds a daemon, and takes orders until its stdin ends. A restart keeps that stdin.
func serve(dir string, onlyCheck bool) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	home := os.Getenv("ACPMUX_HOME")
	source := config.Source{Home: home, Env: os.Environ(), DemoCommand: []string{self, cast.DemoProgram, dir}, Override: config.Settings{
		AgentStartTimeout: rig.Patience, CancelTimeout: time.Second, WebSocket: config.WebSocket{Listen: "127.0.0.1:0"}, Harnesses: cast.Harnesses(self, dir),
	}}
	if onlyCheck {
		return daemon.Check(source, os.Stdout)
	}
	_ = os.Remove(filepath.Join(dir, guestSocket)) // that of a killed one
	guests, err := net.Listen("unix", filepath.Join(dir, guestSocket))
	if err != nil {
		return err
	}
	log := zerolog.New(os.Stderr).Level(zerolog.WarnLevel).With().Timestamp().Logger()
	system := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }))
	s := &saboteur{root: system.Root, actors: map[string]*victim{}, disks: map[string]outage{}, struck: map[string][]time.Time{}}
	p := &program{ended: make(chan error, 1), props: daemon.Props(mail.Setup{
		Home: home, Socket: filepath.Join(home, "acpmux.sock"), Env: os.Environ(), Log: log,
		Middleware: []actor.ReceiverMiddleware{s.middleware}, Store: store.Store{Disk: s.disk},
		Config: source, KeeperCommand: []string{self, keeper.Command}, RestartCommand: []string{self, roleDaemon, dir},
	})}
	pid := system.Root.Spawn(actor.PropsFromProducer(func() actor.Actor { return p }))
	go func() {
		for {
			conn, err := guests.Accept()
			if err != nil {
				return
			}
			system.Root.Send(pid, conn)
		}
	}()
	go func() {
		defer system.Root.Send(pid, &mail.Drain{})
		for in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); ; {
			var o order
			if in.Decode(&o) != nil || out.Encode(s.obey(o)) != nil {
				return
			}
		}
	}()
	return <-p.ended
}

// program supervises the daemon. It restarts one that the saboteur has failed, and replaces one that was stopped.
type program struct {
	props    *actor.Props
	ended    chan error
	daemon   *actor.PID
	draining bool
}

func (p *program) Receive(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case *actor.Started:
		p.daemon = ctx.Spawn(p.props)
	case net.Conn:
		visitor := &visitor{conn: msg, daemon: p.daemon}
		ctx.Spawn(actor.PropsFromProducer(func() actor.Actor { return visitor }))
	case *mail.Drain:
		p.draining = true
		ctx.Send(p.daemon, msg)
	case *actor.Terminated:
		switch {
		case !msg.Who.Equal(p.daemon):
		case p.draining:
			p.ended <- nil
		default:
			p.daemon = ctx.Spawn(p.props)
		}
	}
}

// HandleFailure implements [actor.SupervisorStrategy].
func (p *program) HandleFailure(system *actor.ActorSystem, parent actor.Supervisor, child *actor.PID, _ *actor.RestartStatistics, reason, _ any) {
	if reason != "chaos" {
		p.ended <- fmt.Errorf("%s failed by itself: %v", child.Id, reason)
	}
	for _, other := range parent.Children() {
		if !other.Equal(child) { // a watcher hears nothing of a restart, and requests may be lost in it
			system.Root.Stop(other)
		}
	}
	parent.RestartChildren(child)
}
