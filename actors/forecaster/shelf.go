package forecaster

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/atomicfile"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/forecast"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
)

const (
	shelvesFolder = "forecasts"
	outlookFile   = "outlook.json"
	// mergesStore takes the objects of a round's merges.
	mergesStore = "merges"
)

// shelf is the folder in the home that has one repository's outlook, and a store for each snapshot with the
// objects that the repository lacks. All of it is a cache.
type shelf string

func shelfOf(home string, place git.Place) shelf {
	sum := sha256.Sum256([]byte(place.CommonDir))
	return shelf(filepath.Join(home, shelvesFolder, hex.EncodeToString(sum[:8])))
}

func (s shelf) path(name string) string { return filepath.Join(string(s), name) }

// loadOutlooks gives an empty one for a shelf whose file is missing or damaged.
func loadOutlooks(home string) map[shelf]forecast.Outlook {
	outlooks := map[shelf]forecast.Outlook{}
	entries, _ := os.ReadDir(filepath.Join(home, shelvesFolder))
	for _, entry := range entries {
		at := shelf(filepath.Join(home, shelvesFolder, entry.Name()))
		var outlook forecast.Outlook
		if data, err := os.ReadFile(at.path(outlookFile)); err != nil || jsonx.Unmarshal(data, &outlook) != nil {
			outlook = forecast.Outlook{}
		}
		outlooks[at] = outlook
	}
	return outlooks
}

// make does not bring back a home that has been deleted.
func (s shelf) make() error {
	for _, dir := range []string{filepath.Dir(string(s)), string(s)} {
		if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// lend lets merges read these stores, and drops what earlier merges have written.
func (s shelf) lend(stores ...string) error {
	var lines strings.Builder
	for _, store := range stores {
		lines.WriteString("../" + store + "\n")
	}
	info := filepath.Join(s.path(mergesStore), "info")
	if err := cmp.Or(os.RemoveAll(s.path(mergesStore)), os.Mkdir(s.path(mergesStore), 0o700), os.Mkdir(info, 0o700)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(info, "alternates"), []byte(lines.String()), 0o600)
}

// keep stores the outlook, and removes all that it does not name.
func (s shelf) keep(outlook forecast.Outlook) error {
	if len(outlook.Folders) == 0 {
		return os.RemoveAll(string(s))
	}
	err := s.make()
	if err == nil {
		err = atomicfile.Replace(s.path(outlookFile), atomicfile.Cached, jsonx.MustLarge(outlook))
	}
	named := map[string]bool{outlookFile: true}
	for _, folder := range outlook.Folders {
		named[folder.Snapshot.Store] = true
	}
	entries, _ := os.ReadDir(string(s))
	for _, entry := range entries {
		if !named[entry.Name()] {
			err = errors.Join(err, os.RemoveAll(s.path(entry.Name())))
		}
	}
	return err
}
