package composer

import (
	"bytes"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/atomicfile"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/internal/store"
)

const (
	// historyFile has a JSON string on each line, oldest first.
	historyFile = "typed.ndjson"
	draftFile   = "draft.txt"

	// maxKeptEntry and maxKeptHistory bound the text in a history's file. A longer entry lasts only for its run.
	maxKeptEntry, maxKeptHistory = 256 << 10, 1 << 20
	// otherChats is how many chats' histories follow a chat's own.
	otherChats = 5
	// maxRemote bounds the folders of other hosts' chats, whose deletion is not always heard of.
	maxRemote = 100
)

// folder keeps what was typed in the chat's own folder, so that it goes when the chat does.
// It makes a folder only for a chat of another host. What cannot be read or written is passed over, since a person can talk without it.
type folder struct {
	store store.Store
	// dir is "" if nothing is kept.
	dir    string
	remote bool
}

func folderOf(homeDir, id string) folder {
	if homeDir == "" || id == "" {
		return folder{}
	}
	chats := store.Store{Dir: home.Chats(homeDir)}
	if fleet.HostOf(id) != "" {
		return folder{chats, filepath.Join(home.Typed(homeDir), url.PathEscape(id)), true}
	}
	return folder{chats, chats.Chat(id).Dir(), false}
}

// prepare makes a remote chat's folder, and removes those that were typed in longest ago.
func (f folder) prepare() {
	if !f.remote {
		return
	}
	parent := filepath.Dir(f.dir)
	_ = os.Mkdir(parent, 0o700)
	if os.Mkdir(f.dir, 0o700) == nil {
		all := latestFirst(store.Store{Dir: parent}, ".")
		for _, dir := range all[min(len(all), maxRemote):] {
			_ = os.RemoveAll(dir)
		}
	}
}

// Forget removes what is kept of a chat that has been deleted.
func (c *Composer) Forget() {
	if c.folder.remote {
		_ = os.RemoveAll(c.folder.dir)
	}
	c.folder.dir, c.folder.remote = "", false
}

func (f folder) read(name string) []byte {
	if f.dir == "" {
		return nil
	}
	data, _ := os.ReadFile(filepath.Join(f.dir, name))
	return data
}

func (f folder) write(name string, data []byte) bool {
	return f.dir != "" && atomicfile.Replace(filepath.Join(f.dir, name), atomicfile.Cached, data) == nil
}

func (f folder) draft() string { return string(f.read(draftFile)) }

func (f folder) keepDraft(text string) bool {
	f.prepare()
	return f.write(draftFile, []byte(text))
}

func (f folder) dropDraft() { _ = os.Remove(filepath.Join(f.dir, draftFile)) }

// history has the newest entry first.
func (f folder) history() (entries []string) {
	for line := range bytes.Lines(f.read(historyFile)) {
		if entry := jsonx.Lenient[string](line); entry != "" {
			entries = append(entries, entry)
		}
	}
	slices.Reverse(entries)
	return entries
}

func (f folder) remember(entry string) {
	if len(entry) > maxKeptEntry {
		return
	}
	f.prepare()
	lock, err := os.Open(f.dir)
	if err != nil {
		return
	}
	defer lock.Close()
	_ = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX) // with no lock, at worst one of two entries made at once is lost
	var data []byte
	for _, entry := range slices.Backward(withEntry(f.history(), entry, maxKeptHistory)) {
		data = append(append(data, jsonx.Must(entry)...), '\n')
	}
	f.write(historyFile, data)
}

// historyElsewhere has the entries of this host's other chats that were last typed in, the latest chat's first.
func (f folder) historyElsewhere() (entries []string) {
	dirs := slices.DeleteFunc(latestFirst(f.store, historyFile), func(dir string) bool { return dir == f.dir })
	for _, dir := range dirs[:min(len(dirs), otherChats)] {
		entries = append(entries, folder{dir: dir}.history()...)
	}
	return entries
}

// latestFirst lists the chats' folders that have a file, by when that last changed.
func latestFirst(chats store.Store, file string) []string {
	changedAt := map[string]time.Time{}
	ids, _ := chats.IDs()
	for _, id := range ids {
		dir := chats.Chat(id).Dir()
		if info, err := os.Stat(filepath.Join(dir, file)); err == nil {
			changedAt[dir] = info.ModTime()
		}
	}
	return slices.SortedFunc(maps.Keys(changedAt), func(a, b string) int { return changedAt[b].Compare(changedAt[a]) })
}
