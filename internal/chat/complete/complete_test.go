package complete

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (n *Names) best(query string) (names []string) {
	for _, item := range n.Best(query, 50).Items {
		names = append(names, item.Name)
	}
	return names
}

func TestBestComesFirst(t *testing.T) {
	var names Names
	for _, name := range []string{
		".env", "README.md", "docs/", "docs/main ideas.md", "src/", "src/domain.go", "src/main.go", "src/main.go", "src/main_test.go",
		"src/mains/", "src/mains/x.go", "src/my_api_index.go", "src/Été.txt", "two\nlines", "caf\xe9",
	} {
		names.add(name)
	}
	for query, want := range map[string][]string{
		"main":     {"src/main.go", "src/mains/", "src/main_test.go", "docs/main ideas.md", "src/domain.go", "src/mains/x.go", "src/my_api_index.go"},
		"./READ":   {"README.md"},
		"mtest":    {"src/main_test.go"},
		"src/mx":   {"src/mains/x.go", "src/my_api_index.go"},
		"n id":     {"docs/main ideas.md"},
		"éTÉ":      {"src/Été.txt"},
		"docs/":    {"docs/main ideas.md"},
		"lines":    nil,
		"caf":      nil,
		"main.goo": nil,
	} {
		assert.Equal(t, want, names.best(query), query)
	}
	assert.Equal(t, []string{"README.md", "docs/", "src/", ".env"}, names.best("")[:4])
	assert.Equal(t, "src/main.go", names.Best("main", 1).Items[0].Name)
	assert.Len(t, names.Best("main", 1).Items, 1)
}

func TestListIsBounded(t *testing.T) {
	var names Names
	long := strings.Repeat("x", maxBytes/2)
	assert.True(t, names.add(long))
	assert.True(t, names.add(long))
	assert.False(t, names.add("y"))
	assert.True(t, names.Best("y", 1).Partial)
}

type folder struct {
	t    testing.TB
	path string
	env  []string
}

func newFolder(t testing.TB, files ...string) folder {
	f := folder{t, t.TempDir(), []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1"}}
	for _, name := range files {
		f.write(name, "")
	}
	return f
}

func (f folder) write(name, content string) string {
	path := filepath.Join(f.path, name)
	require.NoError(f.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(f.t, os.WriteFile(path, []byte(content), 0o700))
	return path
}

func (f folder) git(args ...string) {
	git := exec.CommandContext(f.t.Context(), "git", args...)
	git.Dir, git.Env = f.path, f.env
	said, err := git.CombinedOutput()
	require.NoError(f.t, err, "%.500s", said)
}

func (f folder) list(within string, env ...string) *Names {
	names, err := Files(f.t.Context(), filepath.Join(f.path, within), append(f.env, env...))
	require.NoError(f.t, err)
	return names
}

func TestFilesOfARepository(t *testing.T) {
	f := newFolder(t, "src/a b.go", "src/é.go", "deleted", "out/built")
	f.write(".gitignore", "out/\n")
	f.git("init", "-q")
	f.git("add", ".")
	f.write("new/untracked", "")
	require.NoError(t, os.Remove(filepath.Join(f.path, "deleted")))
	f.git("config", "core.fsmonitor", f.write(".git/monitor", "#!/bin/sh\ntouch monitored\n"))
	f.write(".git/index.lock", "")

	names := f.list("", "GIT_DIR="+t.TempDir())
	assert.Equal(t, []string{"new/", "src/", ".gitignore", "new/untracked", "src/a b.go", "src/é.go"}, names.best(""))
	assert.False(t, names.partial)
	assert.Equal(t, []string{"a b.go", "é.go"}, f.list("src").best(""))
	assert.Equal(t, []string{"built"}, f.list("out").best(""), "a chat in an ignored folder has files too")
	assert.Contains(t, f.list("", "PATH=").best("built"), "out/built", "without git, the folder is walked")

	assert.NoFileExists(t, filepath.Join(f.path, "monitored"))
	f.git("ls-files", "--others")
	assert.FileExists(t, filepath.Join(f.path, "monitored"), "git by itself runs the monitor")
}

func TestFilesOfAPlainFolder(t *testing.T) {
	f := newFolder(t, "a/b/c.txt", ".cache/x", "node_modules/y")
	require.NoError(t, os.Symlink(f.path, filepath.Join(f.path, "loop")))
	assert.Equal(t, []string{"a/", "loop", "node_modules/", ".cache/", "a/b/", "a/b/c.txt"}, f.list("").best(""))

	late, cancel := context.WithCancel(t.Context())
	cancel()
	names, err := Files(late, f.path, f.env)
	require.NoError(t, err)
	assert.True(t, names.Best("", 1).Partial)

	_, err = Files(t.Context(), filepath.Join(f.path, "gone"), f.env)
	require.ErrorIs(t, err, os.ErrNotExist)
}

// BenchmarkFiles reports the first completion and each further keystroke as multiples of git's own listing.
func BenchmarkFiles(b *testing.B) {
	f := newFolder(b)
	for i := range 100_000 {
		f.write(fmt.Sprintf("services/part%d/internal/module%d/RequestHandler%d.go", i/2000, i/20, i), "")
	}
	f.git("init", "-q")
	f.git("add", ".")
	queries := []string{"r", "req", "handler5", "p7mod7h", "zzz"}
	var git, first, further time.Duration
	timed := func(total *time.Duration, work func()) {
		start := time.Now()
		work()
		*total += time.Since(start)
	}
	for b.Loop() {
		var names *Names
		timed(&git, func() { f.git("ls-files", "-z", "--cached", "--others", "--exclude-standard") })
		timed(&first, func() {
			names = f.list("")
			require.Len(b, names.best(""), 50)
		})
		for _, query := range queries {
			timed(&further, func() { names.best(query) })
		}
	}
	b.ReportMetric(git.Seconds()*1000/float64(b.N), "git-ms")
	b.ReportMetric(first.Seconds()/git.Seconds(), "first/git")
	b.ReportMetric(further.Seconds()/float64(len(queries))/git.Seconds(), "keystroke/git")
}
