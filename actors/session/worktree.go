package session

import (
	"context"
	"errors"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/git/worktrees"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

var (
	errShutdown = errors.New("a shutdown removes no worktree")
	errMoved    = errors.New("its chat has moved to another folder")
)

// parting is a chat's leave of its worktree, which its deletion waits for. So a crash between the two leaves a chat to delete again.
type parting struct {
	begun bool
	// fate is set once it is over.
	fate *worktrees.Fate
}

// awaitsParting begins that, for a chat that is about to be deleted.
func (s *session) awaitsParting() bool {
	worktree := s.chat.Row.Worktree
	if worktree != nil && !s.parting.begun {
		s.parting.begun = true
		how := worktrees.Parting{Unborn: s.opening()}
		if s.draining && !how.Unborn {
			how.Keep = errShutdown
		}
		env, _ := s.folder.LoadEnvironment() // or else the daemon's serves
		s.leave(*worktree, s.guest(env), how, func(fate worktrees.Fate) { s.parting.fate = &fate })
	}
	return s.parting.begun && s.parting.fate == nil
}

// tellFate adds what became of the worktree to the answers of a deletion, and to the refusal of a chat that failed to begin.
func (s *session) tellFate(replies []chat.Reply) {
	fate := s.parting.fate
	s.parting = parting{}
	if fate == nil {
		return
	}
	for i, reply := range replies {
		killed, is := reply.Result.(messages.Killed)
		killed.SavedRef, killed.IgnoredFiles = fate.SavedRef, fate.Ignored
		if fate.Kept != nil {
			killed.KeptWorktree, killed.KeptBecause = fate.At, fate.Kept.Error()
		} else {
			killed.RemovedWorktree = s.chat.Row.Worktree.Path
		}
		if is {
			replies[i].Result = killed
		} else if reply.Err != nil && !errors.Is(fate.Kept, worktrees.ErrShared) {
			replies[i].Err = new(*reply.Err)
			replies[i].Err.Message += wire.FateOf(&killed)
		}
	}
}

// undo leaves the worktree, if any, of a chat that was never made.
func (s *session) undo(worktree *messages.Worktree, guest worktrees.Guest) {
	if worktree != nil {
		s.leave(*worktree, guest, worktrees.Parting{Unborn: true}, func(worktrees.Fate) {})
	}
}

// stepOutOf gives up the chat's hold on a worktree, if any, unless it works there.
func (s *session) stepOutOf(worktree *messages.Worktree, guest worktrees.Guest) {
	if own := s.chat.Row.Worktree; worktree != nil && (own == nil || own.Path != worktree.Path) {
		s.leave(*worktree, guest, worktrees.Parting{Keep: errMoved}, func(worktrees.Fate) {})
	}
}

// leave also logs what stays, since no client may be there to hear.
func (s *session) leave(worktree messages.Worktree, guest worktrees.Guest, how worktrees.Parting, then func(worktrees.Fate)) {
	folder, log := s.worktrees(), s.setup.Log.With().Str("chat", s.id).Str("repository", worktree.Repository).Logger()
	work := func(ctx context.Context) func() {
		fate := folder.Leave(ctx, guest, worktree, how)
		if fate.SavedRef != "" {
			log.Info().Str("ref", fate.SavedRef).Msg("a deleted chat's work is saved")
		}
		if fate.Ignored != "" {
			log.Info().Str("folder", fate.Ignored).Msg("a deleted chat's ignored files are set aside")
		}
		if fate.Kept != nil && !errors.Is(fate.Kept, worktrees.ErrShared) {
			log.Warn().Str("worktree", fate.At).Err(fate.Kept).Msg("a worktree stays without a chat")
		}
		return func() { then(fate) }
	}
	if how.Keep != nil {
		s.runAtOnce(work)
	} else {
		s.runJob(mail.RepoQueue{Repository: worktree.Repository}, within(worktreeLimit, work))
	}
}

// sweepWorktrees clears up after a crash, off the actor. No chat is awake yet.
func (s *supervisor) sweepWorktrees(ctx context.Context, report func(any)) {
	const coarseClock = 50 * time.Millisecond // that of a file's time
	setup, began := s.setup, time.Now().Add(-coarseClock)
	routine.Go(report, func() {
		exists := func(id string) bool { return setup.Store.Chat(id).Exists() }
		for _, worktree := range worktrees.Folder(home.Worktrees(setup.Home)).Sweep(ctx, setup.Env, began, exists) {
			setup.Log.Warn().Str("worktree", worktree.Path).Str("branch", worktree.Branch).Msg("a worktree has no chat")
		}
	})
}
