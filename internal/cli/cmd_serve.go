package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sys/unix"
	"gopkg.in/natefinch/lumberjack.v2"

	acpmux "github.com/acpmux-actors/acpmux-actors"
	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/heap"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/version"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/daemon"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/keeper"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// logMegabytes bounds the log, and the one older file kept beside it.
	logMegabytes = 5
	// stopLimit leaves time to exit within 5 s of a signal.
	stopLimit = 4500 * time.Millisecond
)

// serveFlags are those that a restart keeps.
type serveFlags struct {
	listen   string
	level    choices
	onDemand bool
	grace    time.Duration
}

func (f *serveFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.listen, "listen", "", "serve the page at this `HOST:PORT`, or off (default: as in config.json)")
	cmd.Flags().BoolVar(&f.onDemand, "on-demand", false, "give each chat its maker's environment, as a daemon does that a command has started")
	cmd.Flags().DurationVar(&f.grace, "agent-grace", 0, "after a crash, the `duration` for which agents wait for the next daemon, such as 60s (default: as in config.json)")
	f.level.register(cmd, "log-level", "the least that is logged (default info)", "debug", "info", "warn", "error")
}

// config reads the flags, and gives them again as the command of the next daemon.
func (f *serveFlags) config(given *pflag.FlagSet) (acpmux.Config, error) {
	cfg := acpmux.Config{Listen: cmp.Or(f.listen, acpmux.ListenAsConfigured), PreferMakerEnv: f.onDemand, AgentGrace: f.grace}
	switch {
	case f.listen != "" && f.listen != config.ListenOff && !fleet.ValidAddress(f.listen):
		return cfg, usage("--listen %q is neither off nor a host and port, such as 127.0.0.1:47811", f.listen)
	case f.grace < 0:
		return cfg, usage("--agent-grace %s is negative", f.grace)
	case f.grace == 0 && given.Changed("agent-grace"):
		cfg.AgentGrace = -1
	}
	self, err := os.Executable()
	installed, lost := proc.Installed()
	cfg.KeeperCommand, cfg.DemoCommand = []string{self, keeper.Command}, []string{installed, config.DemoAgent}
	cfg.RestartCommand = []string{installed, "daemon", "run"}
	given.Visit(func(flag *pflag.Flag) {
		if flag.Name != "ready-fd" {
			cfg.RestartCommand = append(cfg.RestartCommand, "--"+flag.Name+"="+flag.Value.String())
		}
	})
	return cfg, cmp.Or(lost, err)
}

func (a *app) serveCommand() *cobra.Command {
	var flags serveFlags
	var readyFD int
	var check bool
	var cmd *cobra.Command
	cmd = a.command("run", "Run the daemon in the foreground", 0, 0, func(ctx context.Context, _ []string) error {
		cfg, err := flags.config(cmd.Flags())
		if err != nil {
			return err
		}
		if check {
			return a.checkStart(flags.listen)
		}
		announce, err := announcer(readyFD)
		if err != nil {
			return err
		}
		threshold := zerolog.InfoLevel
		if flags.level.chosen != nil {
			threshold, _ = zerolog.ParseLevel(flags.level.String())
		}
		heap.Tighten()
		return a.serve(ctx, cfg, threshold, announce)
	})
	flags.register(cmd)
	cmd.Flags().IntVar(&readyFD, "ready-fd", 0, "write one JSON line to this file `descriptor` once the socket is bound")
	cmd.Flags().BoolVar(&check, daemon.CheckFlag, false, "only say whether it would start in place of the daemon that runs")
	_ = cmd.Flags().MarkHidden(daemon.CheckFlag)
	return cmd
}

// checkStart prints the cause alone, which the daemon that asked passes on.
func (a *app) checkStart(listen string) error {
	dir, _, err := home.Resolve(a.getenv)
	if err == nil {
		source := config.Source{Home: dir, Env: a.env, Override: config.Settings{WebSocket: config.WebSocket{Listen: listen}}}
		err = daemon.Check(source, a.stdout)
	}
	if err != nil {
		a.Err.Println(term.Plain.Of(err.Error()))
		return exitWith(exitRuntime)
	}
	return nil
}

// announcer returns the function that tells the daemon's starter how the start went.
func announcer(fd int) (func(readiness), error) {
	if fd == 0 {
		return func(readiness) {}, nil
	}
	// A descriptor that closes on exec was not inherited: it is the Go runtime's own.
	if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err != nil || flags&unix.FD_CLOEXEC != 0 {
		return nil, usage("--ready-fd %d is not an open file descriptor", fd)
	}
	if fd > 2 {
		syscall.CloseOnExec(fd)
	}
	return func(state readiness) {
		state.PID = os.Getpid()
		_, _ = syscall.Write(fd, append(jsonx.Must(state), '\n'))
		if fd > 2 {
			_ = syscall.Close(fd)
		}
	}, nil
}

func (a *app) serve(ctx context.Context, cfg acpmux.Config, level zerolog.Level, announce func(readiness)) error {
	ctx, stop := untilHangup(ctx)
	defer stop()
	dir, socket, err := home.Resolve(a.getenv)
	var daemon *acpmux.Daemon
	var log zerolog.Logger
	if err == nil {
		log = a.daemonLog(dir).Level(level)
		cfg.Home, cfg.Socket, cfg.Env = dir, socket, a.env
		daemon, err = spawnDaemon(cfg, log)
	}
	if err != nil {
		e := fail(exitRuntime, "daemon_start_failed", "%v", err)
		if errors.Is(err, acpmux.ErrLocked) {
			e.Detail = detailLocked
		}
		announce(readiness{Socket: socket, Error: e.Message, Detail: e.Detail})
		return e
	}
	access := webAccess(ctx, daemon)
	log.Info().Int("pid", os.Getpid()).Str("version", version.Number).Str("socket", socket).Str("listen", access.Listen).Msg("ready")
	announce(readiness{Ready: true, Socket: socket, Listen: access.Listen, WebURL: access.URL})
	return runToTheEnd(ctx, daemon, log)
}

// untilHangup lets the loss of the terminal stop a daemon in good order. Losing the reader of its output does not stop it.
func untilHangup(ctx context.Context) (context.Context, context.CancelFunc) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if signal.Ignored(syscall.SIGHUP) {
		return context.WithCancel(ctx)
	}
	return signal.NotifyContext(ctx, syscall.SIGHUP)
}

// webAccess is empty for a daemon that serves no page.
func webAccess(ctx context.Context, daemon *acpmux.Daemon) (access messages.WebAccess) {
	if c, err := daemon.Connect(ctx, client.Options{}); err == nil {
		_ = c.Call(ctx, messages.GetWebAccess{}, &access)
		_ = c.Close()
	}
	return access
}

// runToTheEnd stops the daemon when ctx ends, unless it has stopped by then.
func runToTheEnd(ctx context.Context, daemon *acpmux.Daemon, log zerolog.Logger) error {
	select {
	case <-ctx.Done():
	case <-daemon.Done():
	}
	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopLimit)
	defer cancel()
	err := daemon.Stop(stopping)
	if died := daemon.Err(); died != nil {
		err = died
	}
	log.Err(err).Msg("stopped")
	if err != nil {
		return fail(exitRuntime, "daemon_failed", "the daemon did not stop in good order: %v", err)
	}
	return nil
}

func spawnDaemon(cfg acpmux.Config, log zerolog.Logger) (*acpmux.Daemon, error) {
	system := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger {
		return slog.New(zerolog.NewSlogHandler(log.Level(max(zerolog.WarnLevel, log.GetLevel()))))
	}))
	return acpmux.Spawn(system.Root, cfg, log)
}

// daemonLog writes JSON lines to the home and to stderr. A log that cannot be written stops nothing.
func (a *app) daemonLog(dir string) zerolog.Logger {
	path := filepath.Join(dir, home.LogName)
	_ = os.MkdirAll(dir, 0o700) // or the log would make the home, open to all
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_ = debug.SetCrashOutput(file, debug.CrashOptions{})
		_ = file.Close()
	}
	var stderr io.Writer = jsonLines{a.stderr}
	if a.Err.IsTerminal() && !a.json {
		stderr = zerolog.ConsoleWriter{
			Out: a.stderr, NoColor: !a.Err.Coloured(), TimeFormat: time.TimeOnly,
			FormatMessage: func(message any) string { return term.Line(fmt.Sprint(message)) },
		}
	}
	file := &lumberjack.Logger{Filename: path, MaxSize: logMegabytes, MaxBackups: 1}
	_, _ = file.Write(nil) // opened later, it would make a deleted home anew
	return zerolog.New(zerolog.SyncWriter(zerolog.MultiLevelWriter(jsonLines{file}, stderr))).With().Timestamp().Logger()
}

// jsonLines keeps a log safe to cat.
type jsonLines struct{ io.Writer }

func (w jsonLines) Write(line []byte) (int, error) {
	_, err := w.Writer.Write(term.CleanJSON(line))
	return len(line), err
}
