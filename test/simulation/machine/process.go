package machine

import (
	"context"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"syscall"
	"unsafe"

	"github.com/acpmux-actors/acpmux-actors/internal/proc"
)

// Process is a set of goroutines that die together, with what they hold open.
type Process struct {
	// The runtime knows these two. It keeps a goroutine's process as its profiler labels, of which there are then none.
	_    []struct{}
	dead bool

	PID       int
	Argv, Env []string
	// Stdin, Stdout and Stderr are those of a process that a launcher has started.
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	parent *Process
	// third is its descriptor 3.
	third *conn
	held  []io.Closer
	// terminate is nil while SIGTERM would kill it.
	terminate func()
	exit      proc.Exit
	ended     chan struct{}
}

// Program is the main function of a process, which gives its exit status.
type Program func(*Process) int

var (
	// Programs are those that are installed, by their first argument.
	Programs = map[string]Program{}
	// Build is the fingerprint of the installed programs.
	Build string

	// outside has the goroutines of no process. They outlive a power cut.
	outside = &Process{Argv: []string{"", "outside"}}
	running []*Process
	lastPID = 1000
)

//go:linkname setLabels runtime/pprof.runtime_setProfLabel
func setLabels(unsafe.Pointer)

//go:linkname getLabels runtime/pprof.runtime_getProfLabel
func getLabels() unsafe.Pointer

// enter makes this goroutine, and all that it starts, a part of a process.
func enter(p *Process) { setLabels(unsafe.Pointer(p)) }

// Current is the process of this goroutine.
func Current() *Process { return (*Process)(getLabels()) }

// Processes are those that run, oldest first.
func Processes() []*Process { return slices.Clone(running) }

// Start runs an installed program.
func Start(argv, env []string) *Process {
	p := newProcess(argv, env)
	p.start()
	return p
}

func newProcess(argv, env []string) *Process {
	lastPID++
	return &Process{PID: lastPID, Argv: argv, Env: env, ended: make(chan struct{})}
}

func (p *Process) start() {
	running = append(running, p)
	p.Go(func() { Exit(Programs[p.Name()](p)) })
}

// Name says which program it runs.
func (p *Process) Name() string { return p.Argv[1] }

// Go starts a goroutine in the process.
func (p *Process) Go(work func()) {
	caller := Current()
	enter(p)
	go work()
	enter(caller)
}

// Kill is SIGKILL. None of the process's goroutines takes another step.
func (p *Process) Kill() { p.end(proc.Exit{Signal: "SIGKILL"}) }

// Terminate is SIGTERM.
func (p *Process) Terminate() {
	if p.terminate == nil {
		p.end(proc.Exit{Signal: "SIGTERM"})
	} else {
		p.Go(p.terminate)
	}
}

// Terminated has the process handle SIGTERM, which ends the context.
func (p *Process) Terminated() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	p.terminate = cancel
	return ctx
}

// Ended is closed once it has.
func (p *Process) Ended() <-chan struct{} { return p.ended }

func (p *Process) end(exit proc.Exit) {
	if p.dead {
		return
	}
	p.dead, p.exit = true, exit
	running = slices.DeleteFunc(running, func(other *Process) bool { return other == p })
	for _, held := range slices.Clone(p.held) {
		_ = held.Close()
	}
	close(p.ended)
	outside.Go(p.watchdog)
}

func (p *Process) hold(c io.Closer) { p.held = append(p.held, c) }

func (p *Process) release(c io.Closer) {
	p.held = slices.DeleteFunc(p.held, func(other io.Closer) bool { return other == c })
}

func find(pid int) *Process {
	if at := slices.IndexFunc(running, func(p *Process) bool { return p.PID == pid }); at >= 0 {
		return running[at]
	}
	return nil
}

// Exec starts this process's program anew, under the same id. Unlike the real call it passes on no descriptor.
func Exec() {
	old := Current()
	next := newProcess(old.Argv, old.Env)
	next.PID = old.PID
	old.Kill()
	next.start()
	select {}
}

// Exit is as in os.
func Exit(status int) {
	Current().end(proc.Exit{Code: &status})
	select {}
}

// Getpid is as in os.
func Getpid() int { return Current().PID }

// Getwd is as in os.
func Getwd() (string, error) { return "/", nil }

// Kill is as in syscall, for the signal 0 alone.
func Kill(pid int, _ syscall.Signal) error {
	if find(pid) == nil {
		return syscall.ESRCH
	}
	return nil
}

// Notify is as in signal, for SIGTERM alone.
func Notify(to chan<- os.Signal, _ ...os.Signal) {
	Current().terminate = func() {
		select {
		case to <- syscall.SIGTERM:
		default:
		}
	}
}

// SetCrashOutput does nothing, since a crash ends the whole simulation.
func SetCrashOutput(*File, debug.CrashOptions) error { return nil }

// Tighten does nothing, since the machine collects the garbage.
func Tighten() {}
