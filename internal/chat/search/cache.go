package search

import (
	"context"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"sync"
	"syscall"

	"github.com/acpmux-actors/acpmux-actors/internal/base/version"
	"github.com/acpmux-actors/acpmux-actors/internal/store"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/rows"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// format changes with the layout of a cache. Any other build may draw rows otherwise, so it too makes its own.
var format = sync.OnceValue(func() string { return "1 " + version.Number + " " + version.Build() })

const (
	// batchBytes is how much of a log is read before the rows that have closed are let go.
	batchBytes = 256 << 10
	// printBytes is how much of a log, before the place that was reached, must be as it was.
	printBytes = 4 << 10
)

// errSpoilt is the error for a cache that is not what its head says.
var errSpoilt = errors.New("the search cache is damaged")

// A cache is a head, the rows that have closed, those that are open, and the saved [rows.Sweep].
// An update replaces all that follows the closed rows, and then the head. Nothing is synced: the sums show what a crash has torn.
type head struct {
	// logSize and logTime are those of the log once all of it had been read. The time is 0 until then.
	logSize, logTime int64
	// seq and offset are the place reached, and logSum is that of the bytes before it.
	seq, offset, logSum int64
	damagedLines        int64
	// closed, open and saved are the sizes of the parts. Each sum covers the parts before it too, but for the last.
	closed, open, saved          int64
	closedSum, openSum, savedSum int64
}

func (h *head) fields() [12]*int64 {
	return [...]*int64{&h.logSize, &h.logTime, &h.seq, &h.offset, &h.logSum, &h.damagedLines, &h.closed, &h.open, &h.saved, &h.closedSum, &h.openSum, &h.savedSum}
}

const headSize = 12*8 + 4

func sum(before int64, data []byte) int64 {
	return int64(crc32.Update(uint32(before), crc32.IEEETable, data))
}

// cache is one chat's, for the length of a visit.
type cache struct {
	folder store.Chat
	chat   *messages.Summary
	// file is nil, and the head zero, if there is none that can be used.
	file *os.File
	head
}

func openCache(folder store.Chat, chat *messages.Summary) *cache {
	c := &cache{folder: folder, chat: chat}
	// O_NONBLOCK spares the runtime four calls, in which it would set that flag and clear it again.
	file, err := os.OpenFile(folder.SearchPath(), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return c
	}
	c.file = file
	data := make([]byte, headSize)
	if _, err := file.ReadAt(data, 0); err != nil || little.Uint32(data[headSize-4:]) != c.seal(data[:headSize-4]) {
		c.forget()
		return c
	}
	for i, field := range c.fields() {
		*field = int64(little.Uint64(data[8*i:]))
	}
	return c
}

// seal ties a head to the format and the chat, whose name can decide who is shown as a prompt's sender.
func (c *cache) seal(fields []byte) uint32 {
	return uint32(sum(sum(0, []byte(format()+" "+c.chat.SessionID+" "+c.chat.Name)), fields))
}

func (c *cache) forget() {
	if c.file != nil {
		_ = c.file.Close()
	}
	c.file, c.head = nil, head{}
}

func (c *cache) discard() {
	c.forget()
	_ = os.Remove(c.folder.SearchPath())
}

func (c *cache) current(log fs.FileInfo) bool {
	return c.file != nil && c.logSize == log.Size() && c.logTime == log.ModTime().UnixNano()
}

// resume goes on from where the cache left off if the log has only grown since, and otherwise from the start.
func (c *cache) resume(log fs.FileInfo) *rows.Sweep {
	ctx := transcript.Context{Names: []string{c.chat.Name}}
	if c.file != nil && log.Size() > c.logSize && c.logSum == c.sumOfLog() {
		saved := make([]byte, c.saved)
		if _, err := c.file.ReadAt(saved, headSize+c.closed+c.open); err == nil && sum(0, saved) == c.savedSum {
			if sweep, err := rows.ResumeSweep(ctx, saved); err == nil {
				return sweep
			}
		}
	}
	c.forget()
	return rows.NewSweep(ctx)
}

func (c *cache) sumOfLog() int64 {
	log, err := os.Open(c.folder.LogPath())
	if err != nil {
		return -1
	}
	defer log.Close()
	last := make([]byte, min(c.offset, printBytes))
	if _, err := log.ReadAt(last, c.offset-int64(len(last))); err != nil {
		return -1
	}
	return sum(0, last)
}

// read folds the log from the place reached, for about most bytes, and gives the rows that close to keep.
// It reports whether it has come to the end.
func (c *cache) read(ctx context.Context, sweep *rows.Sweep, most int64, keep func(rows []byte) error) (ended bool, err error) {
	var batch []byte
	var keepErr error
	flush := func() {
		batch = batch[:0]
		sweep.Closed(func(row rows.Drawn) { batch = appendRow(batch, row) })
		keepErr = keep(batch)
	}
	ended, flushed := true, c.offset
	end, damaged, err := eventlog.ReplayWhile(c.folder.LogPath(), eventlog.Position{Seq: c.seq, Offset: c.offset}, func(r messages.Record, at eventlog.Position) bool {
		sweep.Add(&r)
		if at.Offset-flushed >= batchBytes {
			flushed = at.Offset
			flush()
			ended = keepErr == nil && ctx.Err() == nil
		}
		ended = ended && at.Offset-c.offset < most
		return ended
	})
	if err != nil || keepErr != nil {
		return false, errors.Join(err, keepErr)
	}
	flush()
	c.seq, c.offset, c.damagedLines = end.Seq, end.Offset, c.damagedLines+int64(damaged)
	return ended, keepErr
}

func openRows(sweep *rows.Sweep) (open []byte) {
	sweep.Open(func(row rows.Drawn) { open = appendRow(open, row) })
	return open
}

// update reads about most bytes of the log into the cache, and says how many it has read and whether that was all.
// After an error the cache is of no use.
func (c *cache) update(ctx context.Context, log fs.FileInfo, most int64) (read int64, ended bool, err error) {
	sweep := c.resume(log)
	file, err := os.OpenFile(c.folder.SearchPath(), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return 0, false, err
	}
	if c.file != nil {
		_ = c.file.Close()
	}
	c.file = file
	from, out := c.offset, io.NewOffsetWriter(file, headSize+c.closed)
	ended, err = c.read(ctx, sweep, most, func(closed []byte) error {
		c.closed, c.closedSum = c.closed+int64(len(closed)), sum(c.closedSum, closed)
		_, err := out.Write(closed)
		return err
	})
	if err != nil {
		return 0, false, err
	}
	c.logSize, c.logTime = c.offset, 0
	if ended = ended || c.offset >= log.Size(); ended {
		c.logSize, c.logTime = log.Size(), log.ModTime().UnixNano()
	}
	return c.offset - from, ended, c.finish(out, sweep)
}

func (c *cache) finish(out io.Writer, sweep *rows.Sweep) error {
	open := openRows(sweep)
	saved, err := sweep.Save()
	if err != nil {
		return err
	}
	c.open, c.openSum, c.saved, c.savedSum, c.logSum = int64(len(open)), sum(c.closedSum, open), int64(len(saved)), sum(0, saved), c.sumOfLog()
	var data []byte
	for _, field := range c.fields() {
		data = little.AppendUint64(data, uint64(*field))
	}
	_, openErr := out.Write(open)
	_, savedErr := out.Write(saved)
	cutErr := c.file.Truncate(headSize + c.closed + c.open + c.saved)
	_, headErr := c.file.WriteAt(little.AppendUint32(data, c.seal(data)), 0)
	return errors.Join(openErr, savedErr, cutErr, headErr)
}
