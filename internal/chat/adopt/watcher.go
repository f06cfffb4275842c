package adopt

import (
	"context"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/fsnotify/fsnotify"
)

// Watcher follows any number of transcripts with one instance of the system's notifier, of which a user has few.
// It holds that only while something is followed. Its state belongs to the goroutine in [Watcher.Serve].
type Watcher struct {
	calls  chan func()
	closed chan struct{}

	notifier  *fsnotify.Watcher
	targets   map[follower]string
	followers map[string][]follower
}

// follower holds a value when its target has changed since it last looked.
type follower chan struct{}

func (f follower) wait(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-f:
		return true
	}
}

// NewWatcher makes a watcher, which works while [Watcher.Serve] runs.
func NewWatcher() *Watcher {
	return &Watcher{calls: make(chan func()), closed: make(chan struct{}), targets: map[follower]string{}, followers: map[string][]follower{}}
}

// Serve runs until ctx ends.
func (w *Watcher) Serve(ctx context.Context) {
	defer close(w.closed)
	defer w.release()
	for {
		var events <-chan fsnotify.Event
		var losses <-chan error
		if w.notifier != nil {
			events, losses = w.notifier.Events, w.notifier.Errors
		}
		select {
		case <-ctx.Done():
			return
		case call := <-w.calls:
			call()
		case event := <-events:
			alert(slices.Values(slices.Concat(w.followers[event.Name], w.followers[filepath.Dir(event.Name)])))
		case <-losses: //nolint:errcheck // a read makes up for them
			alert(maps.Keys(w.targets))
		}
	}
}

func alert(followers iter.Seq[follower]) {
	for f := range followers {
		select {
		case f <- struct{}{}:
		default:
		}
	}
}

func (w *Watcher) release() {
	if w.notifier != nil {
		_ = w.notifier.Close()
		w.notifier = nil
	}
}

// call runs in Serve.
func (w *Watcher) call(do func() error) error {
	result := make(chan error, 1)
	select {
	case w.calls <- func() { result <- do() }:
	case <-w.closed:
	}
	select {
	case err := <-result:
		return err
	case <-w.closed:
		return fsnotify.ErrClosed
	}
}

// watchNearest watches a file or, while that is missing, the nearest folder above it.
func (w *Watcher) watchNearest(f follower, path string) error {
	for {
		target := nearest(path)
		if err := w.call(func() error { return w.watch(f, target) }); nearest(path) == target && !os.IsNotExist(err) {
			return err
		}
	}
}

func (w *Watcher) watch(f follower, target string) (err error) {
	if w.notifier == nil {
		if w.notifier, err = fsnotify.NewWatcher(); err != nil {
			return err
		}
	}
	if w.targets[f] != target {
		w.unwatch(f)
		w.targets[f], w.followers[target] = target, append(w.followers[target], f)
	}
	return w.notifier.Add(target) // each time, since the name may be another file's by now
}

func (w *Watcher) unwatch(f follower) {
	target, watching := w.targets[f]
	if !watching {
		return
	}
	delete(w.targets, f)
	if w.followers[target] = slices.DeleteFunc(w.followers[target], func(other follower) bool { return other == f }); len(w.followers[target]) == 0 {
		delete(w.followers, target)
		_ = w.notifier.Remove(target) // it may have gone with its file
	}
}

func (w *Watcher) forget(f follower) {
	_ = w.call(func() error { // a watcher that is closed has forgotten all
		w.unwatch(f)
		if len(w.targets) == 0 {
			w.release()
		}
		return nil
	})
}

func nearest(path string) string {
	for {
		if _, err := os.Stat(path); err == nil || path == filepath.Dir(path) {
			return path
		}
		path = filepath.Dir(path)
	}
}
