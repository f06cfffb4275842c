package forecast

import (
	"cmp"
	"maps"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Outlook is what is known of one repository. It is replaced and never changed, but by the [Round] that makes it.
type Outlook struct {
	// Folders are by their top.
	Folders map[string]Folder `json:"folders"`
	// Tips are those of the base branches, by name.
	Tips  map[string]Tip `json:"tips,omitempty"`
	Feuds []Feud         `json:"feuds,omitempty"`
}

// Tip is where a branch stands.
type Tip struct {
	Commit string `json:"commit"`
	Tree   string `json:"tree"`
}

// Pair names two folders, in order.
type Pair [2]string

// Feud is a clash between two folders.
type Feud struct {
	Pair Pair `json:"pair"`
	Clash
}

// Folder is a checkout in which chats work.
type Folder struct {
	// Chats holds the mark that each had before the last snapshot.
	Chats map[string]Mark `json:"chats"`
	// Base and BaseCommit are those of a chat's worktree.
	Base       string   `json:"base,omitzero"`
	BaseCommit string   `json:"baseCommit,omitzero"`
	Snapshot   Snapshot `json:"snapshot"`
	// Paths are what it has changed and its base lacks.
	Paths    Paths  `json:"paths,omitempty"`
	WithBase *Clash `json:"withBase,omitzero"`
}

// Snapshot is all that was in a folder at a time. It has no commit if none was taken, or could be.
type Snapshot struct {
	At     int64  `json:"at"`
	Commit string `json:"commit,omitzero"`
	// Store names the place of its objects.
	Store string `json:"store,omitzero"`
}

// maxNamed bounds the names of files in one chat's conflicts, in bytes.
const maxNamed = 4 << 10

// Conflicts are by chat: that with its base first, and then those with chats, which have no names yet.
func (o Outlook) Conflicts() map[string][]messages.Conflict {
	byFolder, named := map[string][]messages.Conflict{}, map[string]int{}
	add := func(top, chatID, branch string, clash Clash) {
		fit := 0
		for ; fit < len(clash.Files) && named[top]+len(clash.Files[fit]) <= maxNamed; fit++ {
			named[top] += len(clash.Files[fit])
		}
		conflict := messages.Conflict{SessionID: chatID, Name: branch, Files: clash.Files[:fit], More: clash.More + len(clash.Files) - fit}
		byFolder[top] = append(byFolder[top], conflict)
	}
	for top, folder := range o.Folders {
		if folder.WithBase != nil {
			add(top, "", folder.Base, *folder.WithBase)
		}
	}
	for _, feud := range o.Feuds {
		for side, top := range feud.Pair {
			for _, id := range slices.Sorted(maps.Keys(o.Folders[feud.Pair[1-side]].Chats)) {
				add(top, id, "", feud.Clash)
			}
		}
	}
	byChat := map[string][]messages.Conflict{}
	for top, conflicts := range byFolder {
		for id := range o.Folders[top].Chats {
			byChat[id] = conflicts
		}
	}
	return byChat
}

// Named gives conflicts the names that chats have now, and sorts them by those. One with a chat that has no name is left out.
func Named(conflicts []messages.Conflict, nameOf func(id string) string) (named []messages.Conflict) {
	for _, conflict := range conflicts {
		if conflict.SessionID != "" {
			conflict.Name = nameOf(conflict.SessionID)
		}
		if conflict.Name != "" {
			named = append(named, conflict)
		}
	}
	slices.SortFunc(named, func(a, b messages.Conflict) int {
		return cmp.Or(cmp.Compare(min(len(a.SessionID), 1), min(len(b.SessionID), 1)), cmp.Compare(a.Name, b.Name))
	})
	return named
}
