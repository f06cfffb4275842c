package worktrees

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// HasUnlanded reports whether [Folder.Leave] would have work to save, committed or not. It moves no file and no ref.
func (f Folder) HasUnlanded(ctx context.Context, guest Guest, worktree messages.Worktree) (bool, error) {
	n, err := f.open(ctx, filepath.Base(worktree.Path))
	if errors.Is(err, fs.ErrNotExist) && !exists(worktree.Path) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer n.close()
	if !exists(n.CommonDir) {
		return false, n.orphaned()
	}
	found, err := surveyOf(ctx, n.Path)
	if err != nil {
		return false, err
	}
	w, err := n.gather(ctx, guest, found)
	if err != nil {
		return false, err
	}
	tip, err := n.unlanded(ctx, n.shared(guest), w)
	return tip != "", err
}

// orphaned is the trouble with a worktree whose repository has gone, unless its own files have too.
func (n *note) orphaned() error {
	if exists(n.Path) {
		return fmt.Errorf("its repository is no longer at %s", n.Repository)
	}
	return nil
}
