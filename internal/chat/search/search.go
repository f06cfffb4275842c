// Package search looks through the rows of many chats, as they are drawn.
//
// Drawing a log is slow and scanning text is fast, so each chat's folder has a cache of its rows' text.
// Only a search writes it, from where the last one left off. A cache that is missing or damaged is made anew,
// and where none can be written the log is searched without one.
//
// Two searches should not take turns at once. If they do, that costs no more than making a cache anew.
package search

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/sift"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/store"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// turnBytes is about how much log each reader draws in a turn.
	turnBytes = 1 << 20
	// maxReaders bounds the memory of a turn, and spareDisk is the room that caches leave to logs.
	maxReaders = 4
	spareDisk  = 256 << 20
)

// Search is one search under way. It works in short turns, so that others can come between them.
type Search struct {
	store   store.Store
	request *messages.Search
	chats   []*messages.Summary
	// todo is newest first. Until begun it has every chat, with no size.
	todo  []todo
	begun bool
	// size is that of all the logs that it is to search.
	size     int64
	found    messages.Searched
	uncached bool
}

// todo is a chat with the bytes of its log that are drawn, and those that are still to be.
type todo struct {
	chat        *messages.Summary
	drawn, left int64
}

// New does no work yet. The chats are best given newest first.
func New(chats store.Store, request *messages.Search, rows []*messages.Summary) *Search {
	s := &Search{store: chats, request: request, chats: rows, todo: make([]todo, len(rows)), found: messages.Searched{Matches: []messages.Hit{}}}
	for i, row := range rows {
		s.todo[i].chat = row
	}
	return s
}

// Done reports whether every chat has been searched.
func (s *Search) Done() bool { return len(s.todo) == 0 }

// CanStop reports whether the search has all that was cached, and a later one would go on where it stops.
func (s *Search) CanStop() bool { return s.begun && !s.uncached }

// Result is what has been found so far.
func (s *Search) Result() messages.Searched {
	found := s.found
	if !s.Done() {
		found.Progress = &messages.Progress{Done: s.size, Total: s.size}
		for _, t := range s.todo {
			found.Progress.Done -= t.left
		}
		found.Progress.Done = max(found.Progress.Done, 0) // logs grow meanwhile
	}
	return found
}

// Rest looks for nothing, and only fills the caches that some searches have not come to.
func Rest(chats store.Store, searches ...*Search) *Search {
	rest, listed := &Search{store: chats, request: &messages.Search{}, begun: true}, map[string]bool{}
	for _, s := range searches {
		for _, t := range s.todo {
			if !listed[t.chat.SessionID] {
				listed[t.chat.SessionID], rest.todo = true, append(rest.todo, t)
			}
		}
	}
	return rest
}

// Turn goes on. The first scans all that is cached. The later ones draw logs, and leave a core to the chats.
func (s *Search) Turn(ctx context.Context) {
	cores := runtime.GOMAXPROCS(0)
	if s.begun {
		cores--
	} else {
		inFolder := sift.InFolder(s.request.Cwd, filepath.EvalSymlinks)
		s.todo = slices.DeleteFunc(s.todo, func(t todo) bool { return !inFolder(t.chat) })
	}
	readers, running := make([]*reader, min(max(cores, 1), maxReaders)), []*routine.Routine{}
	mayWrite := hasRoom(s.store.Dir)
	for first := range readers {
		r := &reader{scanner: newScanner(s.request), store: s.store, allowance: turnBytes, mayWrite: mayWrite, fillsOnly: s.request.Text == ""}
		if listed := s.found.Matches; len(listed) == r.limit {
			r.last = &listed[len(listed)-1]
		}
		readers[first] = r
		running = append(running, routine.Start(func() {
			for i := first; i < len(s.todo) && ctx.Err() == nil && (!s.begun || r.allowance > 0); i += len(readers) {
				r.visit(ctx, &s.todo[i])
			}
		}))
	}
	routine.Wait(running...)
	parts := []*messages.Searched{&s.found}
	for _, r := range readers {
		parts, s.uncached = append(parts, &r.found), s.uncached || r.uncached
		if !s.begun {
			s.size += r.size
		}
	}
	long := s.begun
	s.found, s.begun = fleet.MergeSearched(s.request, parts, fleet.Missing{}), true
	s.todo = slices.DeleteFunc(s.todo, func(t todo) bool { return t.chat == nil })
	if long && s.Done() && s.found.Total > 0 {
		s.dropDeleted()
	}
}

// dropDeleted begins again, on caches that are now warm, if a chat has gone while the logs were read.
func (s *Search) dropDeleted() {
	left := slices.DeleteFunc(slices.Clone(s.chats), func(chat *messages.Summary) bool { return !s.store.Chat(chat.SessionID).Exists() })
	if len(left) < len(s.chats) {
		*s = *New(s.store, s.request, left)
	}
}

func hasRoom(dir string) bool {
	var disk syscall.Statfs_t
	return syscall.Statfs(dir, &disk) != nil || disk.Blocks == 0 || float64(disk.Bavail)*float64(disk.Bsize) >= spareDisk
}
