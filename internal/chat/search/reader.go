package search

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"syscall"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/store"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// clockSlack is how far a file's time may be behind that of its last record.
const clockSlack = 2 * time.Second

// reader is one goroutine's share of a turn.
type reader struct {
	*scanner
	store               store.Store
	mayWrite, fillsOnly bool
	// allowance is the log that it may still draw, and size that of the logs that it has come to.
	allowance, size int64
	uncached        bool
}

// visit searches a chat and strikes it off, or else notes how much is left of it.
func (r *reader) visit(ctx context.Context, t *todo) {
	chat, folder := t.chat, r.store.Chat(t.chat.SessionID)
	left, err := r.search(ctx, folder, t)
	t.left = left
	if left == 0 {
		t.chat = nil
	}
	if err != nil && folder.Exists() {
		r.found.Damaged = append(r.found.Damaged, messages.DamagedChat{SessionID: chat.SessionID, Name: chat.Name, Error: reason(err)})
	}
}

// reason leaves out the path, which is not for every client.
func reason(err error) string {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return "its log cannot be read: " + failed.Err.Error()
	}
	if errors.Is(err, eventlog.ErrNewer) {
		return "its log was " + eventlog.ErrNewer.Error()
	}
	return err.Error()
}

func (r *reader) search(ctx context.Context, folder store.Chat, t *todo) (left int64, err error) {
	log, err := os.Stat(folder.LogPath())
	if err != nil || log.ModTime().Add(clockSlack).UnixMilli() < r.since {
		return 0, err
	}
	r.size += log.Size()
	c := openCache(folder, t.chat)
	defer func() {
		c.forget()
		// A failed searcher would be asked again, and fail again until that ends the daemon.
		if failure := recover(); failure != nil {
			left, err = 0, fmt.Errorf("its log cannot be drawn: %v", failure)
		}
	}()
	for range 2 { // a spoilt cache is made anew, once
		switch ready, err := r.prepare(ctx, c, log, t.drawn); {
		case err != nil:
			return 0, r.searchLog(ctx, c, log)
		case !ready:
			t.drawn = c.offset
			return max(log.Size()-c.offset, 1), nil
		case r.fillsOnly:
			return 0, nil
		}
		if r.scan(ctx, t.chat, io.NewSectionReader(c.file, headSize, c.closed+c.open), c.openSum) == nil || ctx.Err() != nil {
			return 0, c.damage()
		}
		c.discard()
	}
	return 0, r.searchLog(ctx, c, log)
}

// prepare brings a cache up to date, as far as the allowance goes. drawn is how far it went at the last visit.
func (r *reader) prepare(ctx context.Context, c *cache, log fs.FileInfo, drawn int64) (ready bool, err error) {
	switch {
	case c.current(log):
		return true, nil
	case r.allowance <= 0:
		return false, nil
	case !r.mayWrite:
		return false, syscall.ENOSPC
	}
	most := max(r.allowance, c.saved) // each update writes the open rows anew
	if c.offset < drawn {
		most = math.MaxInt64 // two searches that know the chat by different names would undo each other's turns for ever
	}
	read, ended, err := c.update(ctx, log, most)
	r.allowance -= max(read, printBytes)
	return ended, err
}

// searchLog does without a cache.
func (r *reader) searchLog(ctx context.Context, c *cache, log fs.FileInfo) error {
	c.discard()
	if r.fillsOnly {
		return nil
	}
	scan := func(kept []byte) error {
		return r.scan(ctx, c.chat, io.NewSectionReader(bytes.NewReader(kept), 0, int64(len(kept))), sum(0, kept))
	}
	sweep := c.resume(log)
	if _, err := c.read(ctx, sweep, math.MaxInt64, scan); err != nil {
		return err
	}
	r.allowance, r.uncached = r.allowance-log.Size(), true
	return errors.Join(scan(openRows(sweep)), c.damage())
}

func (c *cache) damage() error {
	if c.damagedLines > 0 {
		return fmt.Errorf("its log has damaged lines: %d", c.damagedLines)
	}
	return nil
}
