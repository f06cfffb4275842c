package adopt

import (
	"context"
	"iter"

	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

// Rest reads a transcript from a cursor to its end, and closes a turn that is still open there.
func Rest(path string, from record.Cursor) iter.Seq[chat.Batch] {
	return func(yield func(chat.Batch) bool) {
		for t := newTeller(path, from); ; {
			batch := t.next()
			if batch.CaughtUp {
				t.finish()
				batch.Entries, batch.Cursor, batch.Last = append(batch.Entries, t.entries...), t.Cursor, true
			}
			if !yield(batch) || batch.Last {
				return
			}
		}
	}
}

// Follow reads a transcript from a cursor, and then whatever is added to it, until ctx ends.
func (w *Watcher) Follow(ctx context.Context, path string, from record.Cursor) iter.Seq[chat.Batch] {
	return func(yield func(chat.Batch) bool) {
		changed := make(follower, 1)
		defer w.forget(changed)
		for t := newTeller(path, from); ; {
			err := w.watchNearest(changed, path) // before the read, so that no change falls between the two
			batch := t.next()
			if batch.CaughtUp && err != nil {
				batch.Trouble = "the conversation is no longer followed: " + err.Error()
			}
			if !yield(batch) || batch.CaughtUp && (err != nil || !changed.wait(ctx)) {
				return
			}
		}
	}
}
