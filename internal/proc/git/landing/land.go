// Package landing merges a chat's worktree into its base branch, whole or not at all.
package landing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// landTries bounds the merges and checks of one land, under a base that keeps moving.
const landTries = 5

// Request says what to land, and how.
type Request struct {
	Worktree messages.Worktree
	// BaseCommit is the one at which the chat began.
	BaseCommit string
	Squash     bool
	// Chat and Title are the chat's, for the messages of commits.
	Chat, Title string
	// Env is the chat's environment, and Scratch a folder that the land makes and removes.
	Env     []string
	Scratch string
	// Check, unless nil, judges a checkout of the merged files.
	Check func(ctx context.Context, dir string, env []string) *Obstacle
}

// Landed says where the base is, and how many of its files have changed.
type Landed struct {
	Commit string
	Files  int
	// Unsigned is set if the config asks for signed commits, and git could not sign.
	Unsigned bool
}

// Obstacle is why a land has left everything as it was.
type Obstacle struct { //nolint:errname // it is an outcome first
	// Reason is such as [messages.LandConflict].
	Reason, Text string
	Files        []string
	// Output is the end of what a check printed.
	Output string
}

func (o *Obstacle) Error() string { return o.Text }

func obstacle(reason string, files []string, format string, args ...any) error {
	return &Obstacle{Reason: reason, Files: files, Text: fmt.Sprintf(format, args...)}
}

// errBaseMoved asks for another try.
var errBaseMoved = errors.New("the base has moved")

// lander is one land.
type lander struct {
	Request
	// repo is at the worktree.
	repo  git.Repo
	place git.Place
	turn  *os.File
	work  chatWork
	// signs is set while commits are to be signed, and unsigned once that has failed.
	signs, unsigned bool
}

// Land merges all that is in a worktree into its base. Up to its last step it only adds objects to the repository.
// That step is not cut short by the end of ctx or of this process. No hook is run.
func Land(ctx context.Context, request Request) (Landed, error) {
	repo := git.At(request.Worktree.Path, request.Env).WithScratch(request.Scratch).
		WithoutHooks().WithConfig("submodule.recurse=false", "core.fsync=loose-object,reference", "core.fsyncMethod=batch")
	l := &lander{Request: request, repo: repo}
	if err := l.locate(ctx); err != nil {
		return Landed{}, err
	}
	release, err := l.awaitTurn(ctx)
	if err != nil {
		return Landed{}, err
	}
	defer release()
	defer RemoveScratch(l.Scratch)
	if err := os.MkdirAll(l.Scratch, 0o700); err != nil {
		return Landed{}, err
	}
	for range landTries {
		if landed, err := l.try(ctx); !errors.Is(err, errBaseMoved) {
			return landed, err
		}
	}
	return Landed{}, fmt.Errorf("%s has moved under each of %d tries", l.Worktree.Base, landTries)
}

func (l *lander) locate(ctx context.Context) (err error) {
	l.place, err = l.repo.Locate(ctx)
	if errors.Is(err, git.ErrNoFolder) || errors.Is(err, git.ErrNoRepository) || err == nil && l.place.Prefix != "" {
		if !isDir(l.Worktree.Repository) {
			return obstacle(messages.LandImpossible, nil, "its repository is no longer at %s", l.Worktree.Repository)
		}
		return obstacle(messages.LandImpossible, nil, "its worktree %s is gone; what it committed is on the branch %s", l.Worktree.Path, l.Worktree.Branch)
	}
	// A base that has become an alias, as master may of main, is checked out under the other name.
	if target, _ := l.repo.Line(ctx, "symbolic-ref", "--quiet", "refs/heads/"+l.Worktree.Base); target != "" {
		l.Worktree.Base = strings.TrimPrefix(target, "refs/heads/")
	}
	return err
}

func (l *lander) try(ctx context.Context) (Landed, error) {
	base, err := l.tipOf(ctx, l.Worktree.Base)
	if err != nil || base == "" {
		return Landed{}, cmp.Or(err, obstacle(messages.LandImpossible, nil, "its base, the branch %s, is gone", l.Worktree.Base))
	}
	if l.work.commit == "" {
		if err := l.gather(ctx, base); err != nil {
			return Landed{}, err
		}
	}
	tree, err := l.merge(ctx, base)
	if err != nil {
		return Landed{}, err
	}
	changes, err := l.changesBetween(ctx, base, tree)
	if err = cmp.Or(err, l.refuseSubmoduleWork(ctx, changes)); err != nil {
		return Landed{}, err
	}
	if len(changes) == 0 {
		return Landed{Commit: base}, l.catchUp(ctx, base)
	}
	commit, err := l.landingCommit(ctx, base, tree)
	landed := Landed{Commit: commit, Files: len(changes), Unsigned: l.unsigned}
	if err == nil && l.Check != nil {
		err = l.check(ctx, base, commit, changes)
	}
	if err == nil {
		err = l.move(ctx, base, commit, changes)
	}
	return landed, err
}

// tipOf is empty for a branch that does not exist.
func (l *lander) tipOf(ctx context.Context, branch string) (string, error) {
	commit, err := l.repo.Line(ctx, "rev-parse", "--quiet", "--verify", "refs/heads/"+branch+"^{commit}")
	if git.Exited(err, 1) {
		return "", nil
	}
	return commit, err
}

func (l *lander) isAncestor(ctx context.Context, older, newer string) (bool, error) {
	_, err := l.repo.Run(ctx, "merge-base", "--is-ancestor", older, newer)
	if git.Exited(err, 1) {
		return false, nil
	}
	return err == nil, err
}

// pathChanges maps paths to the letters of their changes, such as "A". A rename is two of them.
type pathChanges map[string]string

func (l *lander) changesBetween(ctx context.Context, from, to string) (pathChanges, error) {
	entries, err := l.repo.List(ctx, "diff-tree", "-z", "-r", "--no-renames", "--name-status", "--ignore-submodules=none", from, to, "--")
	changes := pathChanges{}
	for ; len(entries) >= 2; entries = entries[2:] {
		changes[entries[1]] = entries[0]
	}
	return changes, err
}

// readLine is empty for a file that cannot be read.
func readLine(path string) string {
	content, _ := os.ReadFile(path)
	return strings.TrimSuffix(string(content), "\n")
}
