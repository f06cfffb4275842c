package composer

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/atomicfile"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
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
)

// folder keeps what was typed in the chat's own folder, so that it goes when the chat does.
// It never makes that folder. What cannot be read or written is passed over, since a person can talk without it.
type folder struct {
	store store.Store
	// dir is "" if nothing is kept.
	dir string
}

func folderOf(homeDir, id string) folder {
	if homeDir == "" || id == "" {
		return folder{}
	}
	chats := store.Store{Dir: home.Chats(homeDir)}
	return folder{chats, chats.Chat(id).Dir()}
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

func (f folder) keepDraft(text string) bool { return f.write(draftFile, []byte(text)) }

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

// historyElsewhere has the entries of the other chats that were last typed in, the latest chat's first.
func (f folder) historyElsewhere() (entries []string) {
	type typedIn struct {
		dir string
		at  time.Time
	}
	var chats []typedIn
	ids, _ := f.store.IDs()
	for _, id := range ids {
		dir := f.store.Chat(id).Dir()
		if info, err := os.Stat(filepath.Join(dir, historyFile)); err == nil && dir != f.dir {
			chats = append(chats, typedIn{dir, info.ModTime()})
		}
	}
	slices.SortFunc(chats, func(a, b typedIn) int { return b.at.Compare(a.at) })
	for _, chat := range chats[:min(len(chats), otherChats)] {
		entries = append(entries, folder{dir: chat.dir}.history()...)
	}
	return entries
}
