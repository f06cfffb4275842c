package git_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestAFailureHasGitsWordsStatusAndOutput(t *testing.T) {
	t.Parallel()
	r := rig.NewRepository(t, t.TempDir())
	repo := git.At(r.Dir, append(r.Env, "GIT_DIR=/inherited/from/a/hook"))
	_, err := repo.Head(t.Context())
	assert.ErrorIs(t, err, git.ErrNoCommit)
	printed, err := repo.Run(t.Context(), "rev-parse", "--is-bare-repository", "--verify", "nothing")
	assert.Equal(t, "false\n", printed)
	assert.EqualError(t, err, "git rev-parse: fatal: Needed a single revision")
	assert.True(t, git.Exited(err, 128))
}

func TestLocateFromAWorktree(t *testing.T) {
	t.Parallel()
	r := rig.NewRepository(t, t.TempDir())
	r.Commit("first")
	r.Git("clone", "-q", "--bare", ".", "bare.git")
	for name, main := range map[string]string{"plain": r.Dir, "of bare": r.Path("bare.git")} {
		r.In(main).Git("worktree", "add", "-q", "--detach", r.Path(name))
		place, err := git.At(r.Path(name), r.Env).Locate(t.Context())
		require.NoError(t, err)
		assert.Equal(t, []string{r.Path(name), main}, []string{place.Top, place.Main})
	}
	_, err := git.At(r.Path("bare.git"), r.Env).Locate(t.Context())
	assert.ErrorIs(t, err, git.ErrNoRepository)
}

// cancelHolding cancels a git that holds the lock of a ref while a hook runs. The hook ends by itself only with resume.
func cancelHolding(t *testing.T, r rig.Repository, repo git.Repo, resume bool) error {
	gate := filepath.Join(t.TempDir(), "gate")
	require.NoError(t, syscall.Mkfifo(gate, 0o600))
	r.Write(".git/hooks/reference-transaction", "#!/bin/sh\n[ $1 != prepared ] || read line <"+gate+"\n")
	require.NoError(t, os.Chmod(r.Path(".git/hooks/reference-transaction"), 0o700))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	return repo.Stream(ctx, func(output io.Reader) error {
		opened, err := os.OpenFile(gate, os.O_WRONLY, 0) // waits for the hook
		require.NoError(t, err)
		defer opened.Close()
		assert.FileExists(t, r.Path(".git/refs/heads/new.lock"))
		cancel()
		if resume {
			_, _ = opened.WriteString("go\n")
		}
		_, err = io.Copy(io.Discard, output)
		return err
	}, "update-ref", "refs/heads/new", "HEAD")
}

// It is not parallel, since another test's fork could hold the hook open while git runs it.
func TestACancelLeavesNoLockAndSparesAStepThatMustFinish(t *testing.T) {
	r := rig.NewRepository(t, t.TempDir())
	r.Commit("first")
	repo := git.At(r.Dir, r.Env)
	assert.ErrorIs(t, cancelHolding(t, r, repo, false), context.Canceled)
	assert.NoFileExists(t, r.Path(".git/refs/heads/new.lock"))
	assert.Empty(t, r.Git("branch", "--list", "new"))

	assert.NoError(t, cancelHolding(t, r, repo.Finishing(), true))
	assert.NotEmpty(t, r.Git("branch", "--list", "new"))
}
