package landing

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
)

//go:embed move.sh
var moveScript string

// movedStatus is how the script ends if a checkout is no longer where it was.
const movedStatus = 3

// awaitTurn locks the repository's folder against other lands: of an actor that is being replaced, an earlier daemon, or another home.
// The kernel lets go when the holder ends, and no file is left.
func (l *lander) awaitTurn(ctx context.Context) (release func(), err error) {
	if l.turn, err = os.Open(l.place.CommonDir); err != nil {
		return nil, err
	}
	fd := int(l.turn.Fd())
	release = func() {
		_ = syscall.Flock(fd, syscall.LOCK_UN) // a fork may still share the descriptor
		_ = l.turn.Close()
	}
	err = pollUntil(ctx, func() (bool, error) { // where a file system has no such locks, the compare-and-swap must do
		return !errors.Is(syscall.Flock(fd, syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK), nil
	})
	if err != nil {
		release()
	}
	return release, err
}

func pollUntil(ctx context.Context, done func() (bool, error)) error {
	const pause = 25 * time.Millisecond
	for {
		if finished, err := done(); finished || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
		}
	}
}

// move is the step that changes things. Whether the base has moved is asked of git, since the script does more than that.
func (l *lander) move(ctx context.Context, base, commit string, changes pathChanges) error {
	sequel, err := l.sequelOf(ctx, commit)
	if err = cmp.Or(err, l.refuseOvertaken(ctx, commit)); err != nil {
		return err
	}
	checkout, err := l.clearWay(ctx, base, changes)
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	failure := l.runScript(ctx, checkout, base, commit, sequel)
	if failure == nil {
		return nil
	}
	if landed, err := l.isAncestor(ctx, commit, "refs/heads/"+l.Worktree.Base); landed || err != nil {
		return err
	}
	if tip, _ := l.tipOf(ctx, l.Worktree.Base); tip != base || git.Exited(failure, movedStatus) {
		return errBaseMoved
	}
	if checkout != "" {
		l.takeBack(ctx, checkout, base, commit, changes)
	}
	_, err = l.clearWay(ctx, base, changes) // something may have come in the way just now
	return cmp.Or(err, failure)
}

// takeBack undoes a checkout that git gave up halfway, as on a full disk or a failing filter, as far as git can.
// It removes only files that are exactly as they would have landed, and restores only those that are missing.
func (l *lander) takeBack(ctx context.Context, checkout, base, commit string, changes pathChanges) {
	repo := l.repo.In(checkout).Finishing()
	landed := repo.WithEnv("GIT_INDEX_FILE=" + filepath.Join(l.Scratch, "index")).WithConfig("core.splitIndex=false")
	_, unread := landed.Run(ctx, "read-tree", commit)
	_, _ = landed.Run(ctx, "update-index", "-q", "--refresh")
	differing, err := landed.List(ctx, "diff-files", "-z", "--name-only")
	if cmp.Or(unread, err) != nil {
		return
	}
	if _, err := repo.Run(ctx, "read-tree", "-m", "-i", commit, base); err != nil {
		return
	}
	slices.Sort(differing)
	var former strings.Builder
	for path, change := range changes {
		if change != "A" {
			former.WriteString(path + "\x00")
		}
		if _, differs := slices.BinarySearch(differing, path); !differs && change != "D" {
			for path != "." && os.Remove(filepath.Join(checkout, path)) == nil { // and the folders that this leaves empty
				path = filepath.Dir(path)
			}
		}
	}
	_, _ = repo.WithInput(former.String()).Run(ctx, "checkout-index", "--quiet", "--index", "-z", "--stdin")
}

// catchUp moves a worktree to a base that has its changes by another way, so that they show as changes no longer.
func (l *lander) catchUp(ctx context.Context, base string) error {
	fork, err := l.repo.Line(ctx, "merge-base", base, l.work.commit)
	if err != nil {
		return err
	}
	own, err := l.changesBetween(ctx, fork, l.work.commit)
	if err != nil || len(own) == 0 {
		return err
	}
	sequel, err := l.sequelOf(ctx, base)
	if err == nil {
		_ = l.runScript(ctx, "", base, base, sequel) // the next land tries again
	}
	return err
}

func (l *lander) runScript(ctx context.Context, checkout, from, to, sequel string) error {
	return l.repo.WithEnv(
		"GIT_REFLOG_ACTION=land "+l.Chat, "checkout="+checkout, "base="+l.Worktree.Base, "old="+from, "new="+to,
		"branch="+l.Worktree.Branch, "tip="+l.work.tip, "head="+l.work.head, "work="+l.work.commit, "sequel="+sequel,
	).Script(ctx, "merge", moveScript, l.turn)
}
