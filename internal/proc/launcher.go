package proc

import (
	"context"
	"fmt"
	"syscall"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
)

// The bounds of the pause between two tries at leftovers that were not seen to end.
const (
	firstRetry = 100 * time.Millisecond
	lastRetry  = time.Minute
)

// launcher keeps its state in one goroutine, serve. Forking and waiting happen
// outside it, so a slow launch delays no other.
type launcher struct {
	ledger  ledger
	calls   chan func()
	sweeper sweeper
	closing <-chan struct{}
	cancel  context.CancelFunc
	closed  chan struct{}
	hurry   context.CancelFunc
	// broken ends with the first panic of any of its goroutines, which it then has as its cause.
	broken context.Context
	fail   func(any)

	// Owned by serve.
	launches   int  // admitted and not yet finished
	latest     mark // of the latest launch
	unfinished bool // some leftovers were not seen to end
	watchdog   watchdog
}

// NewLauncher returns a launcher whose processes end with this one, even when
// it is killed. The caller must Close it.
func NewLauncher() Launcher { return startLauncher(ledger{}) }

// TakeOver is [NewLauncher] with a folder in which it notes its processes.
// It first ends those that a launcher which is dead has noted there.
func TakeOver(folder string) Launcher {
	l := startLauncher(openLedger(folder))
	l.endOrphans()
	return l
}

// EndOrphans ends the processes that launchers which are dead have noted in a folder.
func EndOrphans(folder string) { _ = TakeOver(folder).Close() }

func (l *launcher) endOrphans() {
	var ending []*routine.Routine
	for note, orphan := range l.ledger.orphans() {
		ending = append(ending, routine.Start(func() {
			orphan.signalGroup(syscall.SIGTERM, syscall.SIGCONT)
			if orphan.end(l.sweeper, time.Now().Add(stopGrace)) {
				l.ledger.strike(note)
			}
		}))
	}
	routine.Wait(ending...)
}

func startLauncher(notes ledger) *launcher {
	broken, fail := context.WithCancelCause(context.Background())
	ctx, cancel := context.WithCancel(broken)
	first, closed := newSeries(), make(chan struct{})
	haste, hurry := context.WithCancel(context.Background())
	l := &launcher{
		hurry:    hurry,
		ledger:   notes,
		calls:    make(chan func()),
		sweeper:  sweeper{make(chan sweepRequest), closed, haste.Done()},
		closing:  ctx.Done(),
		cancel:   cancel,
		closed:   closed,
		broken:   broken,
		fail:     func(failed any) { fail(failed.(*routine.Panic)) },
		latest:   first,
		watchdog: watchdog{series: first.series(), groups: map[int]bool{}},
	}
	removeBadge := wearBadge()
	routine.Go(l.fail, func() { l.serve(removeBadge) })
	return l
}

func (l *launcher) Launch(spec Spec) (Process, error) {
	path, err := FindProgram(spec)
	if err != nil {
		return nil, err
	}
	m, err := l.admit()
	if err != nil {
		return nil, err
	}
	p, err := start(path, spec, m)
	if err != nil {
		l.call(func() { l.launches-- })
		return nil, fmt.Errorf("start %q: %w", spec.Argv[0], err)
	}
	l.call(func() { l.watchdog.guard(p.pid) })
	note := l.ledger.note(p.brood())
	routine.Go(l.fail, func() { l.supervise(p, note) })
	return p, nil
}

func (l *launcher) ReportTo(owner func(any)) {
	context.AfterFunc(l.broken, func() { owner(context.Cause(l.broken)) })
}

func (l *launcher) Hurry() { l.hurry() }

func (l *launcher) Close() error {
	l.cancel()
	<-l.closed
	return nil
}

// admit counts a launch in, which keeps serve running until it is counted out.
func (l *launcher) admit() (m mark, err error) {
	err = ErrClosed
	l.call(func() {
		if isClosed(l.closing) {
			return
		}
		if err = l.watchdog.ensure(); err == nil {
			l.launches++
			l.latest = l.latest.next()
			m = l.latest
		}
	})
	return m, err
}

// supervise follows one process to its end. The process is reaped only after its group has
// had SIGKILL: until then its id cannot be reused, so signalling the group is safe.
func (l *launcher) supervise(p *process, note string) {
	killAt := p.runUntilExit(l.closing, l.sweeper.haste)
	ended := p.brood().end(l.sweeper, killAt)
	l.call(func() { l.watchdog.forget(p.pid) })
	if ended {
		l.ledger.strike(note)
	}
	p.finish() // even if not: its pipes may be the descriptors that the next look needs
	if !ended && l.persist(brood{mark: p.mark}) {
		ended = true
		l.ledger.strike(note)
	}
	l.call(func() {
		l.launches--
		l.unfinished = l.unfinished || !ended
	})
}

// persist tries to end a brood until that succeeds or the launcher closes.
func (l *launcher) persist(b brood) bool {
	for pause := firstRetry; ; pause = min(2*pause, lastRetry) {
		select {
		case <-l.closing:
			return false
		case <-time.After(pause):
		}
		if b.end(l.sweeper, time.Time{}) {
			return true
		}
	}
}

// call runs f in serve and waits for it. It does nothing once the launcher is closed.
func (l *launcher) call(f func()) {
	done := make(chan struct{})
	select {
	case l.calls <- func() { defer close(done); f() }:
		<-done
	case <-l.closed:
	}
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

func (l *launcher) serve(removeBadge func()) {
	defer close(l.closed)
	defer removeBadge()
	defer l.dismissWatchdog()
	routine.Go(l.fail, l.sweeper.serve)

	var replace <-chan time.Time
	for closing := l.closing; closing != nil || l.launches > 0; {
		select {
		case f := <-l.calls:
			f()
		case <-closing:
			closing = nil
		case <-l.broken.Done():
			return
		case <-l.watchdog.exited:
			l.watchdog.end()
			replace = time.After(watchdogPause - time.Since(l.watchdog.started))
		case <-replace:
			if l.watchdog.ensure() != nil {
				replace = time.After(watchdogPause)
			}
		}
	}
}

func (l *launcher) dismissWatchdog() {
	if l.unfinished || l.launches > 0 {
		l.watchdog.unleash()
	}
	l.watchdog.end()
}
