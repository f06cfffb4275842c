package adopt

import (
	"context"
	"iter"
	"os"
	"path/filepath"

	"github.com/fsnotify/fsnotify"

	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

// Rest reads a transcript from a cursor to its end, and closes a turn that is still open there.
func Rest(path string, from record.Cursor) iter.Seq[chat.Batch] {
	return func(yield func(chat.Batch) bool) {
		for {
			batch := read(path, from)
			from = batch.Cursor
			if batch.CaughtUp {
				t := teller{Cursor: from, entries: batch.Entries, at: from.Newest}
				t.cut()
				batch.Entries, batch.Cursor, batch.Last = t.entries, t.Cursor, true
			}
			if !yield(batch) || batch.Last {
				return
			}
		}
	}
}

// Follow reads a transcript from a cursor, and then whatever is added to it, until ctx ends.
func Follow(ctx context.Context, path string, from record.Cursor) iter.Seq[chat.Batch] {
	return func(yield func(chat.Batch) bool) {
		watcher, err := fsnotify.NewWatcher()
		if err == nil {
			defer watcher.Close()
		}
		for {
			if err == nil {
				err = watchNearest(watcher, path) // before the read, so that no change falls between the two
			}
			batch := read(path, from)
			from = batch.Cursor
			if batch.CaughtUp && err != nil {
				batch.Trouble = "the conversation is no longer followed: " + err.Error()
			}
			if !yield(batch) || batch.CaughtUp && (err != nil || !changed(ctx, watcher)) {
				return
			}
		}
	}
}

func changed(ctx context.Context, watcher *fsnotify.Watcher) bool {
	select {
	case <-ctx.Done():
		return false
	case <-watcher.Events:
	case <-watcher.Errors: //nolint:errcheck // events were lost, and a read makes up for them
	}
	return true
}

// watchNearest watches a file or, while that is missing, the nearest folder above it.
func watchNearest(watcher *fsnotify.Watcher, path string) error {
	for {
		target := nearest(path)
		for _, old := range watcher.WatchList() {
			if old != target {
				_ = watcher.Remove(old) // it may have gone with its file
			}
		}
		if err := watcher.Add(target); nearest(path) == target && !os.IsNotExist(err) {
			return err
		}
	}
}

func nearest(path string) string {
	for {
		if _, err := os.Stat(path); err == nil || path == filepath.Dir(path) {
			return path
		}
		path = filepath.Dir(path)
	}
}
