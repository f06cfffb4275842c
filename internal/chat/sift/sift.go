// Package sift decides from a chat's row whether a list holds it, and whether it may be put away.
package sift

import (
	"path/filepath"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Test says whether a row is wanted. It is for one goroutine.
type Test func(*messages.Summary) bool

// For is the test of all of a request's filters.
func For(r *messages.ListChats, resolve Resolver) Test {
	inFolder, named := InFolder(r.Cwd, resolve), map[string]bool{}
	for _, ref := range r.Sessions {
		named[ref] = true
	}
	return func(row *messages.Summary) bool {
		return (r.Archived == messages.ArchivedToo || row.Archived == (r.Archived == messages.ArchivedOnly)) &&
			(len(r.Status) == 0 || slices.Contains(r.Status, row.Status)) && !slices.Contains(r.ExcludeStatus, row.Status) &&
			(len(named) == 0 || named[row.SessionID] || named[row.Name]) &&
			(r.Team == "" || row.SessionID == r.Team || slices.Contains(row.Leads, r.Team)) &&
			!slices.ContainsFunc(r.Tags, func(tag string) bool { return !slices.Contains(row.Tags, tag) }) &&
			row.UpdatedAt >= r.Since && (!r.Failed || Failed(row) || row.Fault != "") && inFolder(row)
	}
}

// Failed reports whether the chat's last turn has failed, and no other has begun.
func Failed(row *messages.Summary) bool {
	return row.Turn == nil && row.LastTurn != nil && row.LastTurn.Status == messages.TurnFailed
}

// Resolver follows the links in a path, as filepath.EvalSymlinks does. With a nil one, paths count only as written.
type Resolver func(path string) (string, error)

// InFolder wants the chats that work in a folder or below it, which for "" are all.
// A chat in a worktree also counts at the same place in its repository. Each path is resolved once.
func InFolder(folder string, resolve Resolver) Test {
	if folder == "" {
		return func(*messages.Summary) bool { return true }
	}
	target, known := resolve.asFarAsItExists(folder), map[string]bool{}
	holds := func(path string) bool {
		inside, seen := known[path]
		if !seen {
			inside = within(path, folder) || within(resolve.asFarAsItExists(path), target)
			known[path] = inside
		}
		return inside
	}
	return func(row *messages.Summary) bool { return holds(row.Cwd) || row.Worktree != nil && holds(Folder(row)) }
}

// Folder is where a person thinks of a chat as working: for one in a worktree, the same place in its repository.
func Folder(row *messages.Summary) string {
	w := row.Worktree
	if w == nil {
		return row.Cwd
	}
	if below, err := filepath.Rel(w.Path, row.Cwd); err == nil && filepath.IsLocal(below) {
		return filepath.Join(w.Repository, below)
	}
	return w.Repository
}

func within(path, folder string) bool {
	below, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(below)
}

// asFarAsItExists also serves for a folder that has been deleted.
func (resolve Resolver) asFarAsItExists(path string) string {
	if resolve == nil || !filepath.IsAbs(path) {
		return path
	}
	if resolved, err := resolve(path); err == nil {
		return resolved
	}
	if parent := filepath.Join(path, ".."); parent != path {
		return filepath.Join(resolve.asFarAsItExists(parent), filepath.Base(path))
	}
	return path
}
