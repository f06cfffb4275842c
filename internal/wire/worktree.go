package wire

import (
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
	if killed, is := result.(messages.Killed); is && killed.SavedRef+killed.KeptWorktree+killed.IgnoredFiles != "" {
		short.Meta.Acpmux = &killed
	}
	return short
}
