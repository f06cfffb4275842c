package session

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/actors/harness"
	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/store"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
)

// shortBookmarks is how much their file may hold that is no longer needed, in bytes.
const shortBookmarks = 128 << 10

// bookmark is how far the chat has come with its agent. A copy is kept on disk, ahead of the log, for the next daemon.
type bookmark struct {
	// Its Commands are all that are not known to have arrived.
	store.Bookmark
	// file is nil while there is none. It has the commands up to filed.
	file  *store.Bookmarks
	filed uint64
}

// turnTo begins the count for another agent, or with 0 for none.
func (b *bookmark) turnTo(agent uint64) {
	b.Agent, b.Heard, b.Told, b.Arrived, b.Commands, b.filed = agent, 0, 0, 0, nil, 0
}

func (b *bookmark) hear(said *mail.AgentSaid) {
	b.Heard, b.Arrived = max(b.Heard, said.Heard), max(b.Arrived, said.Told)
	b.Commands = slices.DeleteFunc(b.Commands, func(c store.Command) bool { return c.Number <= b.Arrived })
}

// number counts the commands of a step.
func (s *session) number(commands []agent.Command) (numbered []store.Command) {
	if s.harnessActor == nil {
		return nil
	}
	b := &s.bookmark
	for _, command := range commands {
		b.Told++
		numbered = append(numbered, store.Command{Number: b.Told, Command: agent.Named{Command: command}})
	}
	if s.keeps() {
		b.Commands = append(b.Commands, numbered...)
	}
	return numbered
}

// keeps reports whether the chat's agent can outlive the daemon.
func (s *session) keeps() bool {
	return (len(s.setup.KeeperCommand) > 0 || s.rejoined) && !s.draining
}

// mark writes the bookmark of a step, before the records that take the log to end.
func (s *session) mark(end eventlog.Position, sync bool) (err error) {
	b := &s.bookmark
	if !s.keeps() || b.file == nil && !s.chat.Busy() {
		return nil
	}
	b.Lineage, b.Instance, b.Chat = s.setup.Lineage(), s.setup.Instance, s.chat.Bookmark()
	b.From, b.To, b.Unsynced = s.journal.written.Offset, end, sync || len(s.journal.outbox) > 0
	if b.file == nil {
		err = s.startBookmarks()
	} else {
		next := b.Bookmark
		next.Commands = slices.DeleteFunc(slices.Clone(b.Commands), func(c store.Command) bool { return c.Number <= b.filed })
		err = b.file.Add(&next)
	}
	if err == nil {
		b.filed = b.Told
	}
	return err
}

// goUnmarked lets the chat go on until a bookmark can be written again. Meanwhile a crash ends its agent, and a restart is refused.
func (s *session) goUnmarked(cause error) {
	if s.bookmark.file != nil {
		s.setup.Log.Warn().Str("chat", s.id).Err(cause).Msg("for now a chat's agent would not outlive the daemon")
	}
	s.dropBookmarks()
	s.timers.Set(s.ctx, markDue{}, healAfter)
}

func (s *session) startBookmarks() (err error) {
	b := &s.bookmark
	b.file.Close()
	b.file, err = s.folder.StartBookmarks(&b.Bookmark)
	return err
}

// tidyBookmarks follows the records of a step that was marked.
func (s *session) tidyBookmarks() {
	switch b := &s.bookmark; {
	case b.file == nil:
	case !s.chat.Busy():
		s.dropBookmarks()
	case b.file.Size() > int64(shortBookmarks+2*jsonx.Weigh(b.Commands)+2*len(b.Chat)):
		if err := s.startBookmarks(); err != nil {
			s.goUnmarked(err)
		}
	}
}

func (s *session) dropBookmarks() {
	s.bookmark.file.Close()
	s.bookmark.file = nil
	s.folder.RemoveBookmarks()
}

// loadBookmark gives the one that an earlier daemon of this line has left. One of this daemon is that of an actor which failed.
func (s *session) loadBookmark() *store.Bookmark {
	found, file := s.folder.LoadBookmark(func(b *store.Bookmark) bool {
		return b.Lineage == s.setup.Lineage() && b.Instance != s.setup.Instance
	})
	s.bookmark.file.Close()
	s.bookmark = bookmark{file: file}
	return found
}

// rejoin goes on with the agent of an earlier daemon, and reports whether it could.
func (s *session) rejoin(found *store.Bookmark) bool {
	survivors, survival := s.setup.Survivors[s.id], chat.Gone
	if i := slices.IndexFunc(survivors, func(a mail.Survivor) bool { return a.Agent == found.Agent }); i >= 0 {
		survival = survivors[i].Survival
	}
	s.needRules()
	step, ok := s.chat.Rejoin(found.Chat, survival)
	if !ok {
		return false
	}
	s.rejoined = true
	if survival != chat.Gone {
		b := &s.bookmark
		b.Bookmark, b.filed = *found, found.Told
		b.Heard += uint64(s.journal.written.Seq - found.To.Seq)
		s.spawnHarness(harness.Spec{Launch: agent.Launch{Chat: s.id}, Rejoins: true, Heard: b.Heard})
	}
	// The last daemon may not have seen its last commands reach the keeper.
	s.enqueue(delivery{harnessActor: s.harnessActor, commands: slices.Clone(s.bookmark.Commands)})
	s.commit(step)
	return true
}

// evictSurvivors ends the agents from before this daemon that the chat has not rejoined.
func (s *session) evictSurvivors() {
	for _, survivor := range s.setup.Survivors[s.id] {
		if survivor.Agent != s.bookmark.Agent {
			s.ctx.Send(s.keepers, &mail.Evict{Agent: survivor.Agent})
		}
	}
}
