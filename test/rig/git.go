package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Repository is a scratch checkout.
type Repository struct {
	Dir string
	// Env finds git, reads none of this machine's config, and names nobody as the author.
	Env []string

	t testing.TB
}

// NewRepository makes one in dir, on the branch main, with no commit.
func NewRepository(t testing.TB, dir string, env ...string) Repository {
	t.Helper()
	require.NoError(t, os.MkdirAll(dir, 0o700))
	dir, err := filepath.EvalSymlinks(dir)
	require.NoError(t, err)
	r := Repository{Dir: dir, Env: []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}, t: t}
	r.Env = append(r.Env, env...)
	r.Git("init", "-q", "--template=", "-b", "main")
	return r
}

// In is the same for another folder, such as a worktree.
func (r Repository) In(dir string) Repository {
	r.Dir = dir
	return r
}

// Git runs git, which must succeed, and returns its output without the final newline.
func (r Repository) Git(args ...string) string {
	r.t.Helper()
	var said strings.Builder
	git := exec.CommandContext(r.t.Context(), "git", append([]string{"-c", "user.name=Pat", "-c", "user.email=pat@example.com", "-c", "maintenance.auto=false"}, args...)...)
	git.Dir, git.Env, git.Stderr = r.Dir, r.Env, &said
	printed, err := git.Output()
	require.NoError(r.t, err, "git %q: %s%s", args, printed, &said)
	return strings.TrimSuffix(string(printed), "\n")
}

// Path is that of a file in the checkout.
func (r Repository) Path(name string) string { return filepath.Join(r.Dir, name) }

// Write makes a file, and the folders above it.
func (r Repository) Write(name, content string) {
	r.t.Helper()
	require.NoError(r.t, os.MkdirAll(filepath.Dir(r.Path(name)), 0o700))
	require.NoError(r.t, os.WriteFile(r.Path(name), []byte(content), 0o600))
}

// Read returns the content of a file.
func (r Repository) Read(name string) string {
	r.t.Helper()
	content, err := os.ReadFile(r.Path(name))
	require.NoError(r.t, err)
	return string(content)
}

// Commit commits all that is in the checkout, and returns the commit.
func (r Repository) Commit(message string) string {
	r.t.Helper()
	r.Git("add", "-A")
	r.Git("commit", "-q", "--allow-empty", "-m", message)
	return r.Git("rev-parse", "HEAD")
}
