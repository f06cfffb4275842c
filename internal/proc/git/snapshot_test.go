package git_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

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
