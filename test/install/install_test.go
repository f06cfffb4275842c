// Package install tests the ways of installing the program that the README gives.
package install

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/test/internal/shipped"
)

const module = "github.com/acpmux-actors/acpmux-actors"

func run(t *testing.T, dir string, env []string, argv ...string) string {
	t.Helper()
	cmd := exec.CommandContext(context.WithoutCancel(t.Context()), argv[0], argv[1:]...)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = dir, env, &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%q: %s", argv, &stderr)
	return strings.TrimSpace(string(out))
}

// publish commits the working tree to a new repository, so that what is tested is what is there now.
func publish(t *testing.T, env []string) string {
	t.Helper()
	repo, source := t.TempDir(), os.DirFS("../..")
	require.NoError(t, fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case slices.Contains([]string{".git", ".tools", "node_modules", "bin"}, entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(repo, path), 0o700)
		case !entry.Type().IsRegular() || entry.Name() == ".git":
			return nil
		}
		data, err := fs.ReadFile(source, path)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(repo, path), data, 0o600)
	}))
	run(t, repo, env, "git", "init", "-q")
	run(t, repo, env, "git", "add", ".")
	run(t, repo, env, "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "Publish")
	return repo
}

func TestGoInstallGivesAWorkingProgram(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	run(t, "../..", nil, "go", "mod", "download")
	downloads := filepath.Join(run(t, ".", nil, "go", "env", "GOMODCACHE"), "cache", "download")
	env := append(shipped.Env(), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file")
	repo := publish(t, env)

	// Dependencies come from this machine's module cache, and go to a scratch one with the copy of our module.
	// With -trimpath the build cache is reused although that folder is new each time.
	env = append(env, "GOMODCACHE="+t.TempDir(), "GOPROXY=file://"+downloads, "GONOPROXY="+module, "GOSUMDB=off",
		"GOFLAGS=-modcacherw -trimpath", "GOWORK=off",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+repo+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)

	t.Run("from a clone", func(t *testing.T) {
		clone, bin := t.TempDir(), t.TempDir()
		run(t, clone, env, "git", "clone", "-q", repo, ".")
		run(t, clone, append(env, "GOBIN="+bin), "go", "install", "./cmd/acpmux-actors")
		require.NoError(t, os.RemoveAll(clone))
		assertWorks(t, filepath.Join(bin, "acpmux-actors"))
	})
	t.Run("by module path", func(t *testing.T) {
		bin := t.TempDir()
		run(t, bin, append(env, "GOBIN="+bin), "go", "install", module+"/cmd/acpmux-actors@latest")
		assertWorks(t, filepath.Join(bin, "acpmux-actors"))
	})
}

func assertWorks(t *testing.T, program string) {
	t.Helper()
	home := t.TempDir()
	env := []string{"HOME=" + home, "TMPDIR=" + home, "PATH=" + filepath.Dir(program)}
	t.Cleanup(func() { run(t, home, env, program, "daemon", "shutdown") })
	assert.Contains(t, run(t, home, env, program, "run", "-m", "demo", "hello"), "Echo: hello")
	assert.DirExists(t, filepath.Join(home, ".acpmux-actors", "chats"))
}
