package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/acpmux-actors/acpmux-actors/internal/base/atomicfile"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
)

const (
	logFile         = "events.ndjson"
	checkpointFile  = "checkpoint.ndjson"
	mcpFile         = "mcp-servers.json"
	environmentFile = "environment.json"
	bookmarkFile    = "bookmarks.ndjson"
	seenFile        = "seen"
	searchFile      = "search.cache"
	keptFolder      = "kept"
	blobFolder      = "blobs"
)

// Chat is one chat's folder. It holds nothing open, so any goroutine may use a copy.
type Chat struct {
	store Store
	id    string
}

// Dir is the chat's folder.
func (c Chat) Dir() string { return filepath.Join(c.store.Dir, c.id) }

// Exists is true in doubt.
func (c Chat) Exists() bool {
	_, err := os.Lstat(c.Dir())
	return !errors.Is(err, fs.ErrNotExist)
}

// LogPath is the chat's event log.
func (c Chat) LogPath() string { return c.path(logFile) }

// SearchPath is the cache of its rows' text. It need not exist.
func (c Chat) SearchPath() string { return c.path(searchFile) }

// KeptDir is where the agent's own transcript is kept safe. It need not exist.
func (c Chat) KeptDir() string { return c.path(keptFolder) }

// SaveSeen notes the last turn that a person has looked at, which no record tells.
func (c Chat) SaveSeen(turnID string) error {
	return atomicfile.Replace(c.path(seenFile), atomicfile.Cached, []byte(turnID))
}

// Seen is what [Chat.SaveSeen] noted, or "".
func (c Chat) Seen() string {
	turnID, _ := os.ReadFile(c.path(seenFile))
	return string(turnID)
}

func (c Chat) path(name string) string { return filepath.Join(c.store.Dir, c.id, name) }

// Create makes the chat, with a log that has no records.
func (c Chat) Create() (eventlog.Position, error) {
	return c.build(func(draft Chat) (eventlog.Position, error) { return eventlog.Create(draft.LogPath()) })
}

// CreateCopy makes the chat with the parent's blobs, and its records up to and including upToSeq.
func (c Chat) CreateCopy(parent Chat, upToSeq int64) (eventlog.Position, error) {
	return c.build(func(draft Chat) (eventlog.Position, error) {
		if err := draft.shareBlobs(parent); err != nil {
			return eventlog.Position{}, err
		}
		return eventlog.CreateCopy(draft.LogPath(), parent.LogPath(), upToSeq)
	})
}

// build fills a scratch folder, which then becomes the chat in one step.
func (c Chat) build(fill func(draft Chat) (eventlog.Position, error)) (eventlog.Position, error) {
	draft, err := c.scratch()
	if err == nil {
		err = os.Mkdir(draft.Dir(), 0o700)
	}
	if err != nil {
		return eventlog.Position{}, err
	}
	end, err := fill(draft)
	if err == nil {
		err = os.Rename(draft.Dir(), c.Dir())
	}
	if err != nil {
		_ = os.RemoveAll(draft.Dir())
		return eventlog.Position{}, err
	}
	return end, nil
}

// scratch is where the chat lies, unlisted, while it is made or removed.
func (c Chat) scratch() (Chat, error) {
	if !validID(c.id) {
		return Chat{}, fmt.Errorf("%q is not a chat id", c.id)
	}
	return c.store.Chat(scratchPrefix + c.id), nil
}

// NewPaths are the folders to give to [atomicfile.SyncPaths] before a new chat counts as durable.
func (c Chat) NewPaths() []string {
	if _, err := os.Stat(c.path(blobFolder)); err == nil {
		return []string{c.path(blobFolder), c.Dir(), c.store.Dir}
	}
	return []string{c.Dir(), c.store.Dir}
}

// Sync makes durable the folder and the log that an earlier writer has left.
func (c Chat) Sync() error { return atomicfile.SyncPaths(append(c.NewPaths(), c.LogPath())) }

// Open opens the log for appending at end.
func (c Chat) Open(end eventlog.Position) (*eventlog.Writer, error) {
	return eventlog.Open(c.LogPath(), end, c.store.Disk)
}

// Remove deletes the chat, which leaves the list in one step. A chat that is not there is no error.
func (c Chat) Remove() error {
	trash, err := c.scratch()
	if err != nil {
		return err
	}
	if err := os.Rename(c.Dir(), trash.Dir()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(trash.Dir())
}
