package complete

import (
	"bufio"
	"context"
	"os/exec"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/proc"
)

// askGit lists the tracked files first, since those are quick to tell.
func (n *Names) askGit(ctx context.Context, env []string) {
	folders := map[string]bool{}
	addWithFolders := func(path string) bool {
		for end := strings.LastIndexByte(path, '/'); end > 0 && !folders[path[:end+1]]; end = strings.LastIndexByte(path[:end], '/') {
			folders[path[:end+1]] = true
			n.add(path[:end+1])
		}
		return strings.HasSuffix(path, "/") || n.add(path)
	}
	if listFiles(ctx, n.folder, env, addWithFolders, "--cached", "--recurse-submodules") == nil {
		_ = listFiles(ctx, n.folder, env, addWithFolders, "--others", "--exclude-standard") // the tracked files are still of use
	}
}

// listFiles runs git ls-files for as long as take wants more.
func listFiles(ctx context.Context, folder string, env []string, take func(path string) bool, which ...string) error {
	program, err := proc.FindProgram(proc.Spec{Argv: []string{"git"}, Env: env})
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// A repository's config can name programs. ls-files would run its file monitor, and its transport to fetch what a partial clone lacks.
	git := exec.CommandContext(ctx, program, append([]string{"-c", "core.fsmonitor=", "ls-files", "-z"}, which...)...)
	git.Dir = folder
	git.Env = append(slices.DeleteFunc(slices.Clone(env), namesRepository), "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=")
	output, err := git.StdoutPipe()
	if err == nil {
		err = git.Start()
	}
	if err != nil {
		return err
	}
	// A child of a script that stands in for git may hold the pipe open.
	context.AfterFunc(ctx, func() { _ = output.Close() })
	for paths := bufio.NewReaderSize(output, 64<<10); ; {
		path, err := paths.ReadString(0)
		if err != nil {
			return git.Wait()
		}
		if !take(path[:len(path)-1]) {
			stop()
		}
	}
}

// namesRepository is true of what a daemon inherits if a git hook starts it.
func namesRepository(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}, name)
}
