package mail

import (
	"path/filepath"

	"github.com/asynkron/protoactor-go/actor"
)

// LandScratch has a folder for each land under way, whose name begins with its daemon's Instance.
func (s *Setup) LandScratch() string { return filepath.Join(s.Home, "landing") }

// RepoQueue holds jobs that change a repository, and so run one at a time.
type RepoQueue struct {
	Repository string
	// Lands wait apart from the adding and removing of worktrees, which a long check would hold up.
	Lands bool
}

// RepoWish asks the repos actor for a turn in a queue, which it gives by [RepoTurn]. The turn lasts until [RepoDone], or the end of From.
type RepoWish struct {
	Quiet
	From  *actor.PID
	Job   uint64
	Queue RepoQueue
	// Running marks a job that has its turn from an earlier repos actor.
	Running bool
}

// RepoTurn lets a job run.
type RepoTurn struct {
	Quiet
	Job uint64
}

// RepoDone ends a job's turn, or its wait for one.
type RepoDone struct {
	Quiet
	From *actor.PID
	Job  uint64
}
