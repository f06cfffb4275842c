// Package acpmux embeds the acpmux-actors daemon in a protoactor-go system.
//
// [Spawn] starts one and returns a handle. [Props] makes one as a child that the
// host supervises. Either way, the host's actors send it the requests of package
// [messages] with ctx.Request, and receive a [*messages.Reply] for each, and the
// events of the chats they are attached to. Other code uses [Daemon.Connect].
//
// Each actor that fails is a [*supervision.Failure] on the system's EventStream. The build tag nofleet leaves out NATS.
package acpmux

import (
	"cmp"
	"context"
	"net"
	"os"
	"slices"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/daemon"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// ErrLocked means that another daemon runs on the same home.
var ErrLocked = home.ErrLocked

// ListenAsConfigured is the [Config.Listen] of the acpmux-actors program.
const ListenAsConfigured = "config"

// Config says where a daemon lives. Its settings, where set, win over config.json in Home.
type Config struct {
	// Home is the folder that keeps the chats. It is required, and made if it is missing.
	Home string
	// Socket is the path of the unix socket. Empty means none.
	Socket string
	// Listen is the host and port of the page and the WebSocket. Empty means none,
	// and [ListenAsConfigured] leaves the choice to config.json.
	Listen string
	// Env is the environment of the agents. nil means this process's own.
	Env []string
	// PreferMakerEnv gives a chat the [messages.ChatOptions.MakerEnv] that it is made with, if any, in place of Env.
	PreferMakerEnv bool

	// Harnesses are added to those of config.json and those found on PATH.
	Harnesses        map[string]messages.Harness
	DefaultHarness   string
	PermissionPolicy messages.Policy
	// AgentIdleTimeout may be negative, for never.
	AgentStartTimeout, CancelTimeout, AgentIdleTimeout time.Duration

	// Agents are harnesses too, by id. An entry of Harnesses with the same id gives one its other settings.
	Agents map[string]Agent
	// DemoCommand runs the demo agent as a process. Without it, the demo runs in this one.
	DemoCommand []string
	// KeeperCommand, such as {"acpmux-actors", "keeper"}, runs the agents' programs in a process that outlives this one
	// by AgentGrace, which may be negative for no time. Without it they end with this process.
	KeeperCommand []string
	AgentGrace    time.Duration
	// RestartCommand is a "daemon run" of acpmux-actors, by its full path, which replaces this whole process on [messages.Restart].
	// Without it that is refused.
	RestartCommand []string
	// Middleware wraps every actor of the daemon, for tracing, metrics or faults. [supervision.Identify] tells it whose
	// message it sees. Those messages are not part of the API, and may hold prompts.
	Middleware []actor.ReceiverMiddleware
}

func (c *Config) setup(log zerolog.Logger) mail.Setup {
	env := slices.Clone(c.Env)
	if env == nil {
		env = os.Environ()
	}
	listen := cmp.Or(c.Listen, config.ListenOff)
	if listen == ListenAsConfigured {
		listen = ""
	}
	harnesses, agents := c.withAgents()
	return mail.Setup{
		Home: c.Home, Socket: c.Socket, Env: env, PreferMakerEnv: c.PreferMakerEnv, Log: log, Middleware: c.Middleware, Agents: agents,
		KeeperCommand: slices.Clone(c.KeeperCommand), RestartCommand: slices.Clone(c.RestartCommand),
		Config: config.Source{DemoCommand: c.DemoCommand, Override: config.Settings{
			Harnesses: harnesses, DefaultHarness: c.DefaultHarness, PermissionPolicy: c.PermissionPolicy,
			AgentStartTimeout: c.AgentStartTimeout, CancelTimeout: c.CancelTimeout, AgentIdleTimeout: c.AgentIdleTimeout, AgentGrace: c.AgentGrace,
			WebSocket: config.WebSocket{Listen: listen},
		}},
	}
}

// Props makes a daemon for a host that supervises it. The actor fails if it cannot
// lock its home or bind its socket, and a restart opens them anew. [messages.Shutdown]
// stops it in good order. Stopping the actor ends the agents too, and leaves running
// turns to be closed at the next start.
func Props(cfg Config, log zerolog.Logger) *actor.Props { return daemon.Props(cfg.setup(log)) }

// Daemon is a running daemon.
type Daemon struct {
	// PID takes the requests of package [messages].
	PID *actor.PID

	system *actor.ActorSystem
	done   chan struct{}
	err    error
}

// Spawn starts a daemon under a system's root context or under an actor.
// When it returns, the home is locked and the socket is bound. The daemon is not restarted if it fails.
func Spawn(ctx actor.SpawnerContext, cfg Config, log zerolog.Logger) (*Daemon, error) {
	resources, err := daemon.Open(cfg.setup(log))
	if err != nil {
		return nil, err
	}
	d := &Daemon{system: ctx.ActorSystem(), done: make(chan struct{})}
	d.PID = ctx.SpawnPrefix(daemon.OneLife(resources, func(err error) {
		d.err = err
		close(d.done)
	}), "acpmux")
	return d, nil
}

// Connect returns a client that needs no socket.
func (d *Daemon) Connect(ctx context.Context, options client.Options) (*client.Client, error) {
	ours, theirs := net.Pipe()
	d.send(&mail.Accept{Stream: theirs, Origin: rights.Unix})
	connected := make(chan struct{})
	defer close(connected)
	routine.Start(func() {
		select {
		case <-d.done: // nobody is left to close the other end
			_ = theirs.Close()
		case <-connected:
		}
	})
	return client.New(ctx, ours, options)
}

// Actors are the actors of one chat. Harness is nil while no agent runs, and SteerQueue before the first steer.
type Actors struct {
	Session, SteerQueue, Harness *actor.PID
}

// Actors finds a chat's actors, as [messages.GetActors] does. A failed one is replaced under another PID, so ask again.
func (d *Daemon) Actors(ctx context.Context, chat string) (Actors, error) {
	c, err := d.Connect(ctx, client.Options{})
	if err != nil {
		return Actors{}, err
	}
	defer c.Close()
	ids, err := c.GetActors(ctx, messages.GetActors{SessionID: chat})
	if err != nil {
		return Actors{}, err
	}
	pid := func(id string) *actor.PID {
		if id == "" {
			return nil
		}
		return d.system.NewLocalPID(id)
	}
	return Actors{Session: pid(ids.Session), SteerQueue: pid(ids.SteerQueue), Harness: pid(ids.Harness)}, nil
}

// send leaves no dead letter once the daemon has stopped.
func (d *Daemon) send(message any) {
	if process, running := d.system.ProcessRegistry.Get(d.PID); running {
		process.SendUserMessage(d.PID, message)
	}
}

// Stop ends the agents, closes the logs and releases the home. It returns when that is done or ctx is.
func (d *Daemon) Stop(ctx context.Context) error {
	d.send(&mail.Drain{})
	select {
	case <-d.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Done is closed once the daemon has stopped, for whatever reason.
func (d *Daemon) Done() <-chan struct{} { return d.done }

// Err is the failure that stopped the daemon. It is nil while it runs, and after a stop that was asked for.
func (d *Daemon) Err() error {
	select {
	case <-d.done:
		return d.err
	default:
		return nil
	}
}
