package git_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestSnapshotHasAllThatIsInTheFolder(t *testing.T) {
	t.Parallel()
	r := rig.NewRepository(t, filepath.Join(t.TempDir(), "a:\"b\nc"))
	for _, name := range []string{"kept", "edited", "deleted", "now a folder", "now a link/file", "sub/file"} {
		r.Write(name, name)
	}
	r.Write(".gitignore", "*.log\n")
	r.Commit("first")
	r.Write("edited", "EDITED")
	for _, name := range []string{"deleted", "now a folder", "now a link"} {
		require.NoError(t, os.RemoveAll(r.Path(name)))
	}
	require.NoError(t, os.Symlink("sub", r.Path("now a link")))
	for _, name := range []string{"now a folder/file", "-new", "ignored.log", "nested/file", "nested/ignored.log", "nested/deeper/file"} {
		r.Write(name, name)
	}
	rig.NewRepository(t, r.Path("nested/deeper")).Commit("deeper")
	rig.NewRepository(t, r.Path("nested"))
	r.Git("worktree", "add", "-q", "other")

	repo := git.At(r.Path("sub"), r.Env)
	place, err := repo.Locate(t.Context())
	require.NoError(t, err)
	assert.Equal(t, git.Place{Top: r.Dir, Prefix: "sub/", GitDir: r.Path(".git"), CommonDir: r.Path(".git"), Main: r.Dir}, place)
	look, err := repo.Looking(t.Context(), place, t.TempDir())
	require.NoError(t, err)
	seen, err := look.Snapshot(t.Context(), place)
	require.NoError(t, err)
	tree, err := repo.Snapshot(t.Context(), place)
	require.NoError(t, err)
	assert.Equal(t, tree, seen)
	assert.Equal(t, []string{"-new", ".gitignore", "edited", "kept", "nested/deeper/file", "nested/file", "now a folder/file", "now a link", "sub/file"},
		strings.Split(r.Git("ls-tree", "-r", "--name-only", tree), "\n"))
	assert.Equal(t, "EDITED", r.Git("cat-file", "blob", tree+":edited"))
}

func TestSnapshotGoesByTheFolderWhateverTheIndexSays(t *testing.T) {
	t.Parallel()
	r := rig.NewRepository(t, t.TempDir())
	for _, name := range []string{"conflict", "racy", "now a repository", "sparse/file"} {
		r.Write(name, "first\n")
	}
	module := rig.NewRepository(t, r.Path("module"))
	module.Commit("first")
	r.Commit("first")
	r.Git("update-index", "--skip-worktree", "sparse/file")
	require.NoError(t, os.RemoveAll(r.Path("sparse")))
	moved := module.Commit("second")
	module.Write("dirty", "")
	require.NoError(t, os.Remove(r.Path("now a repository")))
	r.Write("now a repository/file", "inner\n")
	rig.NewRepository(t, r.Path("now a repository")).Commit("inner")
	r.Write("promised", "promised\n")
	r.Git("add", "-N", "promised")

	repo, blob := git.At(r.Dir, r.Env), r.Git("rev-parse", "HEAD:conflict")
	_, err := repo.WithInput("0 "+blob+" 0\tconflict\n100644 "+blob+" 1\tconflict\n100644 "+blob+" 2\tconflict\n").Run(t.Context(), "update-index", "--index-info")
	require.NoError(t, err)
	r.Write("conflict", "<<<<<<<\n")

	// Only the index's own time tells that this file may have changed.
	then := time.Now().Add(-time.Minute)
	r.Git("config", "core.trustctime", "false")
	require.NoError(t, os.Chtimes(r.Path("racy"), then, then))
	r.Git("update-index", "racy")
	r.Write("racy", "later\n")
	require.NoError(t, errors.Join(os.Chtimes(r.Path("racy"), then, then), os.Chtimes(r.Path(".git/index"), then, then)))

	place, err := repo.Locate(t.Context())
	require.NoError(t, err)
	tree, err := repo.Snapshot(t.Context(), place)
	require.NoError(t, err)
	for name, want := range map[string]string{"conflict": "<<<<<<<", "racy": "later", "promised": "promised", "now a repository/file": "inner", "sparse/file": "first"} {
		assert.Equal(t, want, r.Git("cat-file", "blob", tree+":"+name), name)
	}
	assert.Equal(t, moved, r.Git("rev-parse", tree+":module"))
}
