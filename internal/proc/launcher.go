package proc

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"
)

// launcher keeps its state in one goroutine, serve. Forking and waiting happen
// outside it, so a slow launch delays no other.
type launcher struct {
	marker  string // every launch's marker starts with this
	calls   chan func()
	sweeper sweeper
	closing <-chan struct{}
	cancel  context.CancelFunc
	closed  chan struct{}

	// Owned by serve.
	launches int // admitted and not yet finished
	watchdog watchdog
}

// NewLauncher returns a launcher whose processes end with this one, even when
// it is killed. The caller must Close it.
func NewLauncher() Launcher {
	ctx, cancel := context.WithCancel(context.Background())
	marker := markerPrefix + rand.Text() + "."
	l := &launcher{
		marker:   marker,
		calls:    make(chan func()),
		sweeper:  make(sweeper),
		closing:  ctx.Done(),
		cancel:   cancel,
		closed:   make(chan struct{}),
		watchdog: watchdog{marker: marker, groups: map[int]bool{}},
	}
	go l.serve(wearBadge())
	return l
}

func (l *launcher) Launch(spec Spec) (Process, error) {
	path, err := findProgram(spec)
	if err != nil {
		return nil, err
	}
	if err := l.admit(); err != nil {
		return nil, err
	}
	p, err := start(path, spec, l.marker+rand.Text())
	if err != nil {
		l.call(func() { l.launches-- })
		return nil, fmt.Errorf("start %q: %w", spec.Argv[0], err)
	}
	l.call(func() { l.watchdog.guard(p.pid) })
	go l.supervise(p)
	return p, nil
}

func (l *launcher) Close() error {
	l.cancel()
	<-l.closed
	return nil
}

// admit counts a launch in, which keeps serve running until it is counted out.
func (l *launcher) admit() error {
	err := ErrClosed
	l.call(func() {
		if l.isClosing() {
			return
		}
		if err = l.watchdog.ensure(); err == nil {
			l.launches++
		}
	})
	return err
}

// supervise follows one process to its end. The process is reaped last: until
// then its id cannot be reused, so signalling its group is safe.
func (l *launcher) supervise(p *process) {
	killAt := p.runUntilExit(l.closing)
	p.endLeftovers(l.sweeper, killAt)
	l.call(func() { l.watchdog.forget(p.pid) })
	p.finish()
	l.call(func() { l.launches-- })
}

// call runs f in serve and waits for it. It does nothing once the launcher is closed.
func (l *launcher) call(f func()) {
	done := make(chan struct{})
	select {
	case l.calls <- func() { f(); close(done) }:
		<-done
	case <-l.closed:
	}
}

func (l *launcher) isClosing() bool {
	select {
	case <-l.closing:
		return true
	default:
		return false
	}
}

func (l *launcher) serve(removeBadge func()) {
	swept := make(chan struct{})
	go func() {
		defer close(swept)
		l.sweeper.serve()
	}()

	var replace <-chan time.Time
	for closing := l.closing; closing != nil || l.launches > 0; {
		select {
		case f := <-l.calls:
			f()
		case <-closing:
			closing = nil
		case <-l.watchdog.exited:
			l.watchdog.end()
			replace = time.After(watchdogPause - time.Since(l.watchdog.started))
		case <-replace:
			if l.watchdog.ensure() != nil {
				replace = time.After(watchdogPause)
			}
		}
	}

	l.watchdog.end()
	close(l.sweeper)
	<-swept
	removeBadge()
	close(l.closed)
}
