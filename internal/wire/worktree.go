package wire

import (
	"fmt"

	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func checkNewWorktree(o *messages.ChatOptions) *messages.Error {
	if o.Worktree && o.Adopt != nil {
		return bad("an adopted conversation stays in its folder; fork it to give it a worktree")
	}
	return checkBase(o.Base, o.Worktree)
}

func checkBase(base string, worktree bool) *messages.Error {
	if base != "" && !worktree {
		return bad("base says where a worktree begins, so it needs worktree")
	}
	return word("base", base)
}

func checkSetCwd(r *messages.SetCwd) *messages.Error {
	if r.Cwd == "" {
		return bad("cwd is missing")
	}
	return nil
}

func movedFolder(r *messages.SetCwd) (string, bool) { return r.Cwd, true }

// Deleted is the result of [Delete]. It is empty unless work was saved or a worktree kept.
type Deleted struct {
	Meta struct {
		Acpmux *messages.Killed `json:"acpmux"`
	} `json:"_meta,omitzero"`
}

func viewDeleted(v fleet.View, deleted *Deleted) {
	if killed := deleted.Meta.Acpmux; killed != nil {
		v.Killed(killed)
	}
}

// InShort is a chat's answer as the result of a request that stands for another.
func InShort(result any) (short Deleted) {
	if killed, is := result.(messages.Killed); is && FateOf(&killed) != "" {
		short.Meta.Acpmux = &killed
	}
	return short
}

// FateOf follows the name of a deleted chat, and says where its work is.
func FateOf(killed *messages.Killed) (fate string) {
	if killed.SavedRef != "" {
		fate += "; the work that had not landed is saved as " + killed.SavedRef
	}
	if killed.KeptWorktree != "" {
		fate += fmt.Sprintf("; since %s, its worktree stays at %s", killed.KeptBecause, killed.KeptWorktree)
	}
	if killed.IgnoredFiles != "" {
		fate += fmt.Sprintf("; its ignored files are kept for %d days in %s", messages.IgnoredFilesDays, killed.IgnoredFiles)
	}
	return fate
}
