package complete

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Files lists a folder's files and folders: those that git does not ignore, or outside a repository those of a walk.
// env is that in which git is found and run. If ctx ends, the list is partial.
func Files(ctx context.Context, folder string, env []string) (*Names, error) {
	if _, err := os.Stat(folder); err != nil {
		return nil, err
	}
	names := &Names{folder: folder}
	names.askGit(ctx, env)
	if len(names.all) == 0 { // there is no git or no repository, or this folder is itself ignored
		names.walk(ctx)
	}
	names.partial = names.partial || ctx.Err() != nil
	return names, nil
}

// exists is false for a file that git tracks and that has been deleted.
func (n *Names) exists(name string) bool {
	if n.folder == "" {
		return true
	}
	_, err := os.Lstat(filepath.Join(n.folder, name))
	return err == nil
}

// walk lists level by level, so that a bound costs the deepest files. It follows no link.
func (n *Names) walk(ctx context.Context) {
	n.list(ctx, "")
	for i := 0; i < len(n.all) && !n.partial && ctx.Err() == nil; i++ {
		if path := n.all[i].text; strings.HasSuffix(path, "/") && worthEntering(filepath.Base(path)) {
			n.list(ctx, path)
		}
	}
}

func worthEntering(folder string) bool {
	return folder != "node_modules" && !strings.HasPrefix(folder, ".")
}

// list passes over a folder that cannot be read.
func (n *Names) list(ctx context.Context, path string) {
	const batch = 1000
	folder, err := os.Open(filepath.Join(n.folder, path) + "/")
	if err != nil {
		return
	}
	defer folder.Close()
	for err == nil && ctx.Err() == nil {
		var entries []os.DirEntry
		entries, err = folder.ReadDir(batch)
		for _, entry := range entries {
			name := path + entry.Name()
			if entry.IsDir() {
				name += "/"
			}
			if !n.add(name) {
				return
			}
		}
	}
}
