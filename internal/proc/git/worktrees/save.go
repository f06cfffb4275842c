package worktrees

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
)

// saver makes one commit of a worktree's work. Its first failure ends all further steps.
type saver struct {
	repo git.Repo
	// base is the commit that landed work has reached.
	base string
	err  error
}

// save puts on the worktree's branch all that has not landed, and names that. The ref is empty if there is nothing.
func (f Folder) save(ctx context.Context, repo git.Repo, n *note, w work) (ref string, err error) {
	tip, err := n.unlanded(ctx, repo, w)
	if err != nil || tip == "" {
		return "", err
	}
	if tip == w.branchTip {
		return heads + n.Branch, nil
	}
	branch, old := n.Branch, w.branchTip
	elsewhere, err := n.branchIsElsewhere(ctx, repo)
	if elsewhere {
		old = ""
		branch, err = f.freeBranch(ctx, repo, n, path.Base(n.Branch)+"-saved")
	}
	if err == nil {
		_, err = repo.Finishing().Run(ctx, "update-ref", "-m", "save a deleted chat's work", heads+branch, tip, old)
	}
	return heads + branch, err
}

// unlanded is a commit of all that has not reached the base, or "" if there is nothing.
func (n *note) unlanded(ctx context.Context, repo git.Repo, w work) (tip string, err error) {
	s := saver{repo: repo.WithEnv("GIT_AUTHOR_NAME=acpmux", "GIT_AUTHOR_EMAIL=acpmux@localhost", "GIT_COMMITTER_NAME=acpmux", "GIT_COMMITTER_EMAIL=acpmux@localhost")}
	if n.Base != "" {
		s.base, s.err = commitOf(ctx, repo, heads+n.Base)
	}
	s.base = cmp.Or(s.base, n.Start)
	tip = s.unlanded(ctx, w)
	return tip, s.err
}

// unlanded returns a commit that has the worktree's files, and all else that has not landed among its ancestors.
func (s *saver) unlanded(ctx context.Context, w work) (tip string) {
	var committed string
	if w.head != "" {
		committed = s.treeOf(ctx, w.head)
	}
	files := cmp.Or(w.files, committed, w.staged)
	others := append([]string{w.branchTip}, w.loose...)
	if w.staged != "" && w.staged != committed && w.staged != files {
		others = append(others, s.commit(ctx, "Save what was staged", w.staged, w.head))
	}
	others = slices.DeleteFunc(others, func(commit string) bool { return s.hasLanded(ctx, commit) || s.reaches(ctx, w.head, commit) })
	tip = w.head
	if files != committed || len(others) > 0 {
		tip = s.commit(ctx, "Save the work of a deleted chat", cmp.Or(files, s.treeOf(ctx, s.base)), append([]string{w.head}, others...)...)
	}
	if len(others) == 0 && s.hasLanded(ctx, w.head) && (tip == w.head || s.hasLanded(ctx, tip)) {
		return ""
	}
	return tip
}

// hasLanded is true also of a commit whose changes came to the base in another, as by a squash. In doubt it is false.
func (s *saver) hasLanded(ctx context.Context, commit string) bool {
	if commit == "" || s.reaches(ctx, s.base, commit) {
		return true
	}
	fork, err := s.repo.Line(ctx, "merge-base", s.base, commit)
	if err != nil || s.treeOf(ctx, fork) == s.treeOf(ctx, commit) { // what undoes itself has reached nothing
		return err == nil && s.keepsSquashed(ctx, commit)
	}
	merged, err := s.repo.Merge(ctx, s.base, commit)
	return err == nil && merged.Clean && merged.Tree == s.treeOf(ctx, s.base)
}

// reaches is false in doubt.
func (s *saver) reaches(ctx context.Context, from, commit string) bool {
	if from == commit || from == "" {
		return from == commit
	}
	_, err := s.repo.Run(ctx, "merge-base", "--is-ancestor", commit, from)
	return err == nil
}

func (s *saver) treeOf(ctx context.Context, commit string) string {
	return s.line(ctx, "rev-parse", "--verify", commit+"^{tree}")
}

func (s *saver) commit(ctx context.Context, message, tree string, parents ...string) string {
	args := []string{"commit-tree", "--no-gpg-sign", "-m", message}
	for _, parent := range parents {
		if parent != "" {
			args = append(args, "-p", parent)
		}
	}
	return s.line(ctx, append(args, tree)...)
}

func (s *saver) line(ctx context.Context, args ...string) (printed string) {
	if s.err == nil {
		printed, s.err = s.repo.Line(ctx, args...)
	}
	return printed
}
