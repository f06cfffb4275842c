package complete

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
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

var errEnough = errors.New("the list is full")

// listFiles runs git ls-files for as long as take wants more.
func listFiles(ctx context.Context, folder string, env []string, take func(path string) bool, which ...string) error {
	return git.At(folder, env).Offline().Stream(ctx, func(output io.Reader) error {
		for paths := bufio.NewReaderSize(output, 64<<10); ; {
			path, err := paths.ReadString(0)
			if err != nil {
				return nil
			}
			if !take(path[:len(path)-1]) {
				return errEnough
			}
		}
	}, append([]string{"ls-files", "-z"}, which...)...)
}
