package worktrees

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Sweep clears away what a crash left half made or half removed, and returns the worktrees that have no chat.
// It starts git only for one that was half made. A chat that has entered one since began may not exist just yet.
func (f Folder) Sweep(ctx context.Context, env []string, began time.Time, chatExists func(id string) bool) (abandoned []messages.Worktree) {
	f.expire(began)
	for _, name := range f.names() {
		n, err := f.lock(ctx, name)
		if err != nil {
			continue
		}
		switch err := n.read(f.notePath(name)); {
		case errors.Is(err, fs.ErrNotExist):
			_ = n.forget()
		case err != nil || n.restore() != nil:
		case !n.Whole:
			if f.dismantle(ctx, Guest{Env: env}, n, n.Start) == nil {
				_ = n.forget()
			}
		case n.keepOnly(chatExists, began):
			_ = removeAll(n.trash())
		case exists(n.Path):
			abandoned = append(abandoned, n.Worktree)
		default: // the person has removed it
			_ = n.forget()
		}
		n.close()
	}
	return abandoned
}

// keepOnly strikes the other chats from a note that was last written before a time, and reports whether any is left.
func (n *note) keepOnly(chatExists func(id string) bool, before time.Time) bool {
	noted := len(n.Chats)
	if info, err := os.Stat(filepath.Join(n.lock.Name(), noteFile)); err == nil && info.ModTime().Before(before) {
		n.Chats = slices.DeleteFunc(n.Chats, func(id string) bool { return !chatExists(id) })
	}
	if len(n.Chats) < noted {
		_ = n.save() // the next start tries again
	}
	return len(n.Chats) > 0
}
