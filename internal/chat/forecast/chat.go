// Package forecast decides which folders of a repository must be looked at, which pairs of them must be merged
// for a trial, and which chats are then flagged. It runs no git.
package forecast

import (
	"cmp"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// maxChats of one repository count, and maxSharing of one folder.
	maxChats   = 200
	maxSharing = 20
)

// Chat is as much of a row as a forecast depends on.
type Chat struct {
	ID string
	// Dir is its worktree, or else its folder.
	Dir string
	// Repository, Base and BaseCommit are set if it has a worktree.
	Repository, Base, BaseCommit string
	BornAt                       int64
	Mark                         Mark
}

// Mark changes whenever a chat has finished something in its folder. It follows from the log, so no crash loses it.
type Mark struct {
	TurnAt   int64 `json:"turnAt,omitzero"`
	WorkedAt int64 `json:"workedAt,omitzero"`
}

func (m Mark) at() int64 { return max(m.TurnAt, m.WorkedAt) }

// ChatOf is the zero value for no row, and for a chat that has neither a worktree nor done anything.
func ChatOf(row *messages.Summary) Chat {
	if row == nil {
		return Chat{}
	}
	chat := Chat{ID: row.SessionID, Dir: row.Cwd, BornAt: row.CreatedAt, Mark: Mark{WorkedAt: row.WorkedAt}}
	if row.LastTurn != nil {
		chat.Mark.TurnAt = row.LastTurn.EndedAt
	}
	if tree := row.Worktree; tree != nil {
		chat.Dir, chat.Repository, chat.Base, chat.BaseCommit = tree.Path, tree.Repository, tree.Base, row.BaseCommit
	} else if chat.Mark == (Mark{}) {
		return Chat{}
	}
	return chat
}

// HasWorktree reports whether Dir was made for the chat.
func (c Chat) HasWorktree() bool { return c.Repository != "" }

// Member is a chat of one repository, and Top the checkout that it works in.
type Member struct {
	Chat
	Top string
}

// counting returns the members that count, those with worktrees first and then the latest. Without a worktree among them, none does.
func counting(members []Member) []Member {
	if !slices.ContainsFunc(members, Member.HasWorktree) {
		return nil
	}
	rank := map[bool]int{true: 0, false: 1}
	members = slices.SortedFunc(slices.Values(members), func(a, b Member) int {
		return cmp.Or(
			cmp.Compare(rank[a.HasWorktree()], rank[b.HasWorktree()]),
			cmp.Compare(max(b.BornAt, b.Mark.at()), max(a.BornAt, a.Mark.at())),
			cmp.Compare(a.ID, b.ID))
	})
	sharing := map[string]int{}
	members = slices.DeleteFunc(members, func(m Member) bool {
		sharing[m.Top]++
		return sharing[m.Top] > maxSharing
	})
	return members[:min(len(members), maxChats)]
}
