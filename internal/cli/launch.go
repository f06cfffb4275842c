package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
)

const (
	// launchLimit covers a daemon that takes its 5 s to stop, and the next one's start.
	launchLimit = 20 * time.Second
	relaunchGap = 250 * time.Millisecond
	pollGap     = 10 * time.Millisecond
)

// readiness is what a daemon writes to --ready-fd.
type readiness struct {
	Ready  bool   `json:"ready"`
	PID    int    `json:"pid"`
	Socket string `json:"socket"`
	Listen string `json:"listen"`
	WebURL string `json:"webUrl"`
	// Error and Detail say why it is not ready.
	Error  string `json:"error,omitzero"`
	Detail string `json:"detail,omitzero"`
}

const detailLocked = "daemon_running"

// connect makes sure of a connection, and starts the daemon if none answers. The home's lock
// settles a race. Whoever has it may be starting or stopping, so a loser both dials and launches again.
func (a *app) connect(ctx context.Context) error {
	if a.link != nil {
		return nil
	}
	pulse := a.newPulse()
	defer pulse.stop()
	var last readiness
	var launched time.Time
	for deadline := time.Now().Add(launchLimit); time.Now().Before(deadline); {
		err := a.dial(ctx)
		if !errors.Is(err, errNoDaemon) {
			return err
		}
		if time.Since(launched) < relaunchGap || a.outlivesItsDaemon() {
			pulse.show("starting the daemon")
			if err := pause(ctx, pollGap); err != nil {
				return err
			}
			continue
		}
		if last, err = a.launch(ctx, deadline); err != nil {
			return err
		}
		if !last.Ready && last.Detail != detailLocked {
			return unreachable("the daemon did not start: %s", last.Error)
		}
		launched = time.Now()
	}
	_, socket, _ := home.Resolve(a.getenv) // a failure has failed the dial
	return unreachable("no daemon answers at %s after %s. %s", socket, draw.Lapse(launchLimit), last.Error)
}

// outlivesItsDaemon reports whether the command is that of an agent which waits for a daemon.
// It starts none, since that would have this agent's environment, secrets included, and hand it to other chats.
func (a *app) outlivesItsDaemon() bool {
	dir, socket, err := home.Resolve(a.getenv)
	return err == nil && (a.runsInChatOf(socket) || a.getenv("ACPMUX_SESSION_TOKEN_SOCKET") == socket) && home.AwaitsDaemon(dir)
}

// launch starts a daemon that shares nothing with this command, and waits for its word.
func (a *app) launch(ctx context.Context, deadline time.Time) (readiness, error) {
	dir, socket, err := home.Resolve(a.getenv)
	if err != nil {
		return readiness{}, err
	}
	self, err := proc.Installed()
	if err != nil {
		return readiness{}, err
	}
	word, report, err := os.Pipe()
	if err != nil {
		return readiness{}, err
	}
	defer word.Close()

	closeInheritedOnExec()
	daemon := exec.Command(self, "daemon", "run", "--ready-fd", "3")
	if !a.startsDaemon {
		daemon.Args = append(daemon.Args, "--on-demand")
	}
	daemon.Dir = "/"
	daemon.Env = append(outsideChat(a.env), "ACPMUX_HOME="+dir, "ACPMUX_SOCKET="+socket, "PWD=/")
	daemon.ExtraFiles = []*os.File{report}
	daemon.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	err = daemon.Start()
	_ = report.Close()
	if err != nil {
		return readiness{}, unreachable("cannot start the daemon: %v", err)
	}
	proc.Unmark(daemon.Process.Pid)
	exited := make(chan error, 1)
	go func() { exited <- daemon.Wait() }()

	_ = word.SetReadDeadline(deadline)
	defer context.AfterFunc(ctx, func() { _ = word.Close() })()
	data, err := io.ReadAll(word)
	var state readiness
	switch {
	case ctx.Err() != nil:
		return state, ctx.Err()
	case err != nil:
		state.Error = fmt.Sprintf("process %d is still not ready; see %s", daemon.Process.Pid, filepath.Join(dir, home.LogName))
	case jsonx.Unmarshal(data, &state) != nil:
		state.Error = fmt.Sprintf("it ended with %v; see %s", <-exited, filepath.Join(dir, home.LogName))
	}
	return state, nil
}

// outsideChat drops what ties an environment to a chat, whose end would take the daemon along.
func outsideChat(env []string) []string {
	return slices.DeleteFunc(proc.WithoutMarker(slices.Clone(env)), func(entry string) bool {
		return strings.HasPrefix(entry, "ACPMUX_SESSION_") || strings.HasPrefix(entry, "ACPMUX_ENV=")
	})
}

// closeInheritedOnExec keeps the daemon from holding a calling script's pipes and locks for ever.
func closeInheritedOnExec() {
	dir, err := os.Open("/dev/fd")
	if err != nil {
		return
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0)
	for _, name := range names {
		if fd, err := strconv.Atoi(name); err == nil && fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
