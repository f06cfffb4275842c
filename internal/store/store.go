// Package store lays out chats on disk: a folder for each, with its log, checkpoint and blobs.
package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/atomicfile"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
)

const (
	formatFile = "format.json"
	// scratchPrefix marks what is being made or removed. It is never listed, and Check sweeps it away.
	scratchPrefix = atomicfile.ScratchPrefix
)

// Store is the folder of all chats.
type Store struct {
	// Dir is <home>/chats.
	Dir string
	// Disk is given to every log that is opened.
	Disk eventlog.Disk
}

type format struct {
	Version int `json:"version"`
}

// Check creates the store if need be, refuses a newer format, raises an older one, and clears what a crash left half done.
// Call it once, with the home locked.
func (s Store) Check() error {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return err
	}
	version, err := s.version()
	if err != nil {
		return err
	}
	if err := s.sweep(); err != nil || version == eventlog.Version {
		return err
	}
	path, mark := filepath.Join(s.Dir, formatFile), append(jsonx.Must(format{eventlog.Version}), '\n')
	if version > 0 {
		return overwrite(path, mark)
	}
	if err := atomicfile.Replace(path, atomicfile.Cached, mark); err != nil {
		return err
	}
	return atomicfile.SyncPaths([]string{filepath.Dir(s.Dir)})
}

// overwrite takes no new room, so that an upgrade starts on a full disk too.
func overwrite(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(data, 0)
	return errors.Join(err, file.Truncate(int64(len(data))), file.Sync(), file.Close())
}

// Readable refuses a newer format, and changes nothing.
func (s Store) Readable() error {
	_, err := s.version()
	return err
}

func (s Store) version() (int, error) {
	data, err := os.ReadFile(filepath.Join(s.Dir, formatFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	found := jsonx.Lenient[format](data) // a damaged mark is written anew: each log has its own version too
	return found.Version, eventlog.CheckVersion(s.Dir, found.Version)
}

func (s Store) sweep() error {
	entries, err := os.ReadDir(s.Dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), scratchPrefix) {
			_ = os.RemoveAll(filepath.Join(s.Dir, entry.Name())) // litter does not keep the daemon from starting
		}
	}
	return err
}

// IDs lists the chats, sorted.
func (s Store) IDs() ([]string, error) {
	entries, err := os.ReadDir(s.Dir)
	if err != nil {
		return nil, err
	}
	ids := make([]string, 0, len(entries))
	for _, entry := range entries {
		if entry.IsDir() && validID(entry.Name()) {
			ids = append(ids, entry.Name())
		}
	}
	return ids, nil
}

// Chat names a chat's folder, which need not exist.
func (s Store) Chat(id string) Chat { return Chat{store: s, id: id} }

func validID(id string) bool { return id != "" && id[0] != '.' && !strings.Contains(id, "/") }
