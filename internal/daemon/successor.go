package daemon

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/daemon/web"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/keeper/frame"
	"github.com/acpmux-actors/acpmux-actors/internal/store"
)

// inheritanceVar holds an [inheritance], in the environment of the successor.
const inheritanceVar = "ACPMUX_INHERITANCE"

// CheckFlag names the flag that asks a successor whether it would start. It then calls [Check], and gives any error on stderr.
const CheckFlag = "check"

// checkPassed is what a successor prints that has really checked.
const checkPassed = "the daemon would start"

// inheritance is what a daemon leaves to the program that replaces it. That may be of any later build.
type inheritance struct {
	// PID keeps any other process from taking it.
	PID int `json:"pid"`
	// KeeperVersion is that of the protocol with the keepers.
	KeeperVersion int `json:"keeperVersion"`
	// WebAddress is the one that the page has now, if any.
	WebAddress string `json:"webAddress,omitzero"`
	// These are descriptors, or 0. With them no other daemon can start in between, and clients wait in the sockets' queues.
	Folder int `json:"folder,omitzero"`
	Lock   int `json:"lock,omitzero"`
	Socket int `json:"socket,omitzero"`
	Page   int `json:"page,omitzero"`
}

// inheritanceTaken keeps a second daemon of this process from descriptors that the first has closed, and others now use.
var inheritanceTaken atomic.Bool

func inheritanceIn(env []string) inheritance {
	return jsonx.Lenient[inheritance]([]byte(config.Getenv(env, inheritanceVar)))
}

func withoutInheritance(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return strings.HasPrefix(entry, inheritanceVar+"=") })
}

func (i inheritance) on(env []string) []string {
	i.PID, i.KeeperVersion = os.Getpid(), frame.Version
	return append(slices.Clip(env), inheritanceVar+"="+string(jsonx.Must(i)))
}

func inherited(fd int, name string) *os.File {
	syscall.CloseOnExec(fd)
	return os.NewFile(uintptr(fd), name)
}

// pageListener is nil if there is none to go on with.
func (i inheritance) pageListener() net.Listener {
	if i.Page == 0 {
		return nil
	}
	file := inherited(i.Page, "page")
	defer file.Close()
	listener, _ := net.FileListener(file) // without it, the address is bound anew
	return listener
}

// Check says whether a daemon would start in place of the one that runs, and changes nothing.
func Check(source config.Source, stdout io.Writer) error {
	from := inheritanceIn(source.Env)
	if from.KeeperVersion > frame.Version {
		return errors.New("this program is too old to take over the running agents; to go back to it, use daemon shutdown")
	}
	settings, _, err := source.Load()
	if err != nil {
		return err
	}
	if err := (store.Store{Dir: home.Chats(source.Home)}).Readable(); err != nil {
		return err
	}
	if settings.WebSocket.Listen != config.ListenOff {
		if err := web.Check(settings.WebSocket, from.WebAddress); err != nil {
			return err
		}
	}
	_, err = fmt.Fprintln(stdout, checkPassed)
	return err
}

func trySuccessor(setup *mail.Setup, webAddress string) error {
	const patience = 10 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	program := setup.RestartCommand[0]
	cmd := exec.CommandContext(ctx, program, append(slices.Clone(setup.RestartCommand[1:]), "--"+CheckFlag)...)
	cmd.Env, cmd.WaitDelay, cmd.SysProcAttr = inheritance{WebAddress: webAddress}.on(setup.Env), time.Second, &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	said, err := cmd.Output()
	switch exit, exited := errors.AsType[*exec.ExitError](err); {
	case ctx.Err() != nil:
		return fmt.Errorf("%s did not answer within %s", program, patience)
	case exited && len(bytes.TrimSpace(exit.Stderr)) > 0:
		return fmt.Errorf("%s does not start: %.2000s", program, bytes.TrimSpace(exit.Stderr))
	case err != nil:
		return fmt.Errorf("%s does not start: %w", program, err)
	case !bytes.Contains(said, []byte(checkPassed)):
		return fmt.Errorf("%s is not acpmux-actors", program)
	}
	return nil
}

// installation changes when the successor's program or its config does.
func installation(setup *mail.Setup) (stamp string) {
	for _, path := range []string{setup.RestartCommand[0], filepath.Join(setup.Home, "config.json")} {
		if info, err := os.Stat(path); err == nil {
			stamp += fmt.Sprintln(info.Sys().(*syscall.Stat_t).Ino, info.Size(), info.ModTime(), info.Mode())
		}
	}
	return stamp
}

// handOver replaces this process with the successor, unless a signal in stops came first. It returns only if that fails.
func (r *Resources) handOver(report func(any), stops chan os.Signal) error {
	r.stopTending()
	defer func() { r.stopTending = r.startTending(report) }()
	syscall.ForkLock.RLock() // no other child may get these
	defer syscall.ForkLock.RUnlock()
	folder, lock := r.lock.Files()
	var left inheritance
	held := map[*int]syscall.Conn{&left.Folder: folder, &left.Lock: lock}
	if r.listener != nil {
		held[&left.Socket] = r.listener.Listener.(syscall.Conn)
	}
	if r.web != nil {
		held[&left.Page] = r.web.Socket()
	}
	for field, conn := range held {
		fd, err := duplicate(conn)
		if err != nil {
			return err
		}
		defer syscall.Close(fd)
		*field = fd
	}
	return proc.Replace(r.setup.RestartCommand, left.on(r.setup.Env), stops)
}

// duplicate gives a descriptor that stays open on exec.
func duplicate(conn syscall.Conn) (fd int, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	closed := raw.Control(func(own uintptr) { fd, err = unix.FcntlInt(own, unix.F_DUPFD, 3) })
	return fd, cmp.Or(closed, err)
}
