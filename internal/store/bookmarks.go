package store

import (
	"bytes"
	"os"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/atomicfile"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
)

// Bookmark says how far a chat has come with its agent, at one point of its log. It is written before the records
// that it tells of, and never fsynced: it serves only a daemon that finds the agent alive.
//
// Records that follow the last bookmark are one event of the agent each, and need none.
type Bookmark struct {
	// Lineage and Instance name its writer.
	Lineage  string `json:"lineage"`
	Instance string `json:"instance"`
	// From is the size of the log before its records, and To the end after them.
	From int64             `json:"from"`
	To   eventlog.Position `json:"to"`
	// Unsynced is set if something waits for the log to reach the disk.
	Unsynced bool `json:"unsynced,omitzero"`

	// Agent is its id in the keeper, or 0. Heard is the number of its last event, and Told that of its last command.
	Agent uint64 `json:"agent,omitzero"`
	Heard uint64 `json:"heard,omitzero"`
	Told  uint64 `json:"told,omitzero"`
	// Commands are those since the bookmark before. The keeper has the ones up to Arrived.
	Commands []Command `json:"commands,omitempty"`
	Arrived  uint64    `json:"arrived,omitzero"`

	// Chat is what the chat knows beyond its log.
	Chat jsonx.Raw `json:"chat"`
}

// Command is one for the agent, with its number.
type Command struct {
	Number  uint64      `json:"number"`
	Command agent.Named `json:"command"`
}

// Bookmarks appends to a chat's file of them.
type Bookmarks struct {
	file *os.File
	size int64
}

// StartBookmarks replaces the file with one that holds a single bookmark.
func (c Chat) StartBookmarks(first *Bookmark) (*Bookmarks, error) {
	line := lineOf(first)
	if err := atomicfile.Replace(c.path(bookmarkFile), atomicfile.Cached, line); err != nil {
		return nil, err
	}
	return c.openBookmarks(int64(len(line)))
}

func (c Chat) openBookmarks(size int64) (*Bookmarks, error) {
	file, err := os.OpenFile(c.path(bookmarkFile), os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	return &Bookmarks{file, size}, nil
}

func lineOf(b *Bookmark) []byte { return append(jsonx.MustLarge(b), '\n') }

// Add appends a bookmark. After an error the file reads as it did before.
func (b *Bookmarks) Add(next *Bookmark) error {
	n, err := b.file.WriteAt(lineOf(next), b.size)
	if err == nil {
		b.size += int64(n)
	}
	return err
}

// Size is that of the file.
func (b *Bookmarks) Size() int64 { return b.size }

// Close may be called on nil.
func (b *Bookmarks) Close() {
	if b != nil {
		_ = b.file.Close()
	}
}

// RemoveBookmarks leaves the chat to be recovered from its log alone.
func (c Chat) RemoveBookmarks() { _ = os.Remove(c.path(bookmarkFile)) }

// LoadBookmark gives the last bookmark, with all commands that may not have arrived, and the file to go on with.
// Both are nil unless its writer is trusted. If the death of that cut a step short, the step is taken back:
// nobody has heard of it. So it must be called before the log is read.
func (c Chat) LoadBookmark(trusted func(*Bookmark) bool) (*Bookmark, *Bookmarks) {
	data, _ := os.ReadFile(c.path(bookmarkFile))
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	if len(data) == 0 {
		return nil, nil
	}
	log, err := os.Stat(c.LogPath())
	last, before := lastBookmark(data)
	if err != nil || last == nil || !trusted(last) || log.Size() < last.From {
		return nil, nil
	}
	if log.Size() < last.To.Offset {
		if os.Truncate(c.LogPath(), last.From) != nil {
			return nil, nil
		}
		data = before
		if last, before = lastBookmark(data); last == nil {
			return nil, nil
		}
	}
	if !gatherCommands(last, before) || os.Truncate(c.path(bookmarkFile), int64(len(data))) != nil {
		return nil, nil
	}
	file, err := c.openBookmarks(int64(len(data)))
	if err != nil {
		return nil, nil
	}
	return last, file
}

// lastBookmark is nil for a line that is missing or damaged.
func lastBookmark(lines []byte) (last *Bookmark, before []byte) {
	start := bytes.LastIndexByte(bytes.TrimSuffix(lines, []byte{'\n'}), '\n') + 1
	if jsonx.Unmarshal(lines[start:], &last) != nil {
		return nil, nil
	}
	return last, lines[:start]
}

// gatherCommands reads back only as far as it must.
func gatherCommands(last *Bookmark, before []byte) bool {
	for uint64(len(last.Commands)) < last.Told-last.Arrived {
		var earlier *Bookmark
		if earlier, before = lastBookmark(before); earlier == nil || earlier.Agent != last.Agent {
			return false
		}
		last.Commands = append(earlier.Commands, last.Commands...)
	}
	last.Commands = slices.DeleteFunc(last.Commands, func(c Command) bool { return c.Number <= last.Arrived })
	return true
}
