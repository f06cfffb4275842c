package forecast

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// maxProbes bounds the paths whose times are read in a folder whose chats have finished nothing.
const maxProbes = 256

// Round makes a repository's next outlook. Its caller does what git must, in the order of the methods here.
type Round struct {
	Outlook
	// Altered is set if chats have come or gone. Due is set if one has finished something, so that git must be asked.
	Altered, Due bool

	before  Outlook
	members []Member
	// stale folders have chats that have finished something. Of changed ones, the pairs must be merged again.
	stale, changed map[string]bool
	// moved holds what has changed on each base branch since the round before.
	moved map[string]Paths
}

// Begin starts from the last outlook and the repository's chats as they are now. With recheck it is due in any case.
func Begin(before Outlook, members []Member, recheck bool) *Round {
	r := &Round{
		Outlook: Outlook{Folders: map[string]Folder{}, Tips: before.Tips},
		before:  before, members: counting(members), stale: map[string]bool{}, changed: map[string]bool{}, moved: map[string]Paths{},
	}
	r.Due = recheck && len(r.members) > 0
	// What was done before the first worktree was made waits for a turn to end.
	since := int64(math.MaxInt64)
	for _, m := range r.members {
		if m.HasWorktree() {
			since = min(since, m.BornAt)
		}
	}
	for _, m := range r.members {
		folder, begun := r.Folders[m.Top]
		if !begun {
			folder = r.carryOver(m)
		}
		seen, known := before.Folders[m.Top].Chats[m.ID]
		if known || m.HasWorktree() {
			folder.Chats[m.ID] = seen
		}
		if seen != m.Mark {
			r.stale[m.Top], r.Due = true, r.Due || m.Mark.at() >= since
		}
		r.Folders[m.Top] = folder
	}
	maps.DeleteFunc(r.Folders, func(_ string, folder Folder) bool { return len(folder.Chats) == 0 && !r.Due })
	r.Feuds = slices.DeleteFunc(slices.Clone(before.Feuds), func(feud Feud) bool {
		return r.Folders[feud.Pair[0]].Chats == nil || r.Folders[feud.Pair[1]].Chats == nil
	})
	r.Altered = !maps.EqualFunc(before.Folders, r.Folders, func(a, b Folder) bool { return maps.Equal(a.Chats, b.Chats) })
	return r
}

// carryOver takes a worktree that was never looked at for one that had no changes at its birth.
func (r *Round) carryOver(first Member) Folder {
	folder, known := r.before.Folders[first.Top]
	if !known {
		folder.Snapshot.At = first.BornAt
	}
	if folder.Base != first.Base {
		folder.WithBase = nil
	}
	folder.Chats, folder.Base, folder.BaseCommit = map[string]Mark{}, first.Base, first.BaseCommit
	return folder
}

// Speaker is the chat in whose environment git runs in a folder or, for "", in the repository.
func (r *Round) Speaker(top string) Member {
	return r.members[max(slices.IndexFunc(r.members, func(m Member) bool { return m.Top == top }), 0)]
}

// Bases are the branches whose tips are needed.
func (r *Round) Bases() []string {
	bases := map[string]bool{}
	for _, folder := range r.Folders {
		bases[folder.Base] = true
	}
	delete(bases, "")
	return slices.Sorted(maps.Keys(bases))
}

// Stand takes the tips of those that exist. between gives the changes from one commit to another.
func (r *Round) Stand(tips map[string]Tip, between func(from, to string) Paths) {
	for _, base := range r.Bases() {
		switch was, is := r.Tips[base], tips[base]; {
		case was == is:
		case was == Tip{} || is == Tip{}:
			r.moved[base] = Everything()
		default:
			r.moved[base] = between(was.Commit, is.Commit)
		}
	}
	r.Tips = tips
}

// Stale are the folders that need a snapshot in any case.
func (r *Round) Stale() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.Folders)), func(top string) bool { return !r.stale[top] })
}

// Suspects gives, for each other folder, the paths at which a change since its snapshot would make or mend a conflict.
// It needs a snapshot only if one of them has been touched, as by a person or a turn that still runs.
func (r *Round) Suspects() map[string][]string {
	news := Paths{}
	for top := range r.stale {
		maps.Copy(news, r.Folders[top].Paths)
	}
	for _, paths := range r.moved {
		maps.Copy(news, paths)
	}
	delete(news, "")
	common, suspects := slices.Sorted(maps.Keys(news)), map[string][]string{}
	for top, folder := range r.Folders {
		if r.stale[top] {
			continue
		}
		var paths []string
		if folder.WithBase != nil {
			paths = append(paths, folder.WithBase.Files...)
		}
		for _, feud := range r.Feuds {
			if slices.Contains(feud.Pair[:], top) {
				paths = append(paths, feud.Files...)
			}
		}
		slices.Sort(paths)
		paths = append(slices.Compact(paths), common[:min(len(common), maxProbes)]...)
		suspects[top] = paths[:min(len(paths), maxProbes)]
	}
	return suspects
}

// Took takes a folder's snapshot, which has no commit if it failed.
func (r *Round) Took(top string, snapshot Snapshot) {
	folder := r.Folders[top]
	for _, m := range r.members {
		if m.Top == top {
			folder.Chats[m.ID] = m.Mark
		}
	}
	if doubted := folder.Snapshot.At == 0; doubted || snapshot.Commit != folder.Snapshot.Commit {
		folder.Paths, folder.WithBase, r.changed[top] = nil, nil, true
	}
	folder.Snapshot = snapshot
	r.Folders[top] = folder
}

// Against returns the commits whose merge base with a folder's snapshot is where its own changes begin, or none if
// those are known. A checkout that is no chat's worktree goes by the bases of all, so that what has landed in it is not its own.
func (r *Round) Against(top string) (commits []string) {
	folder := r.Folders[top]
	outdated := r.changed[top]
	for _, other := range r.Folders {
		if other.BaseCommit != "" && (folder.BaseCommit == "" || other.Base == folder.Base && other.BaseCommit == folder.BaseCommit) {
			outdated = outdated || folder.Paths.meets(r.moved[other.Base])
			commits = append(commits, cmp.Or(r.Tips[other.Base].Commit, other.BaseCommit))
		}
	}
	if !outdated || folder.Snapshot.Commit == "" {
		return nil
	}
	slices.Sort(commits)
	return slices.Compact(commits)
}

// Measured takes a folder's own changes, and their merge with its base if that has moved on.
func (r *Round) Measured(top string, paths Paths, withBase *Trial) {
	folder := r.Folders[top]
	folder.WithBase = nil
	switch {
	case withBase == nil:
	case !withBase.Clean:
		folder.WithBase = clashIn(withBase.Files)
	case withBase.Tree == r.Tips[folder.Base].Tree: // the base has it all, as after a squash
		paths = nil
	}
	r.changed[top] = r.changed[top] || !maps.Equal(paths, folder.Paths)
	folder.Paths = paths
	r.Folders[top] = folder
}

// Pairs forgets the feuds of the folders that have changed, and returns those of their pairs whose changes meet.
func (r *Round) Pairs() (pairs []Pair) {
	outdated := func(pair Pair) bool { return r.changed[pair[0]] || r.changed[pair[1]] }
	r.Feuds = slices.DeleteFunc(r.Feuds, func(feud Feud) bool { return outdated(feud.Pair) })
	tops := slices.Sorted(maps.Keys(r.Folders))
	for i, a := range tops {
		for _, b := range tops[i+1:] {
			if pair := (Pair{a, b}); outdated(pair) && r.Folders[a].Paths.meets(r.Folders[b].Paths) {
				pairs = append(pairs, pair)
			}
		}
	}
	return pairs
}

// Tried takes the merge of one of the [Round.Pairs].
func (r *Round) Tried(pair Pair, trial Trial) {
	if clash := contestOf(r.Folders[pair[0]].Paths, r.Folders[pair[1]].Paths).clash(trial); clash != nil {
		r.Feuds = append(r.Feuds, Feud{pair, *clash})
	}
}

// Doubt has snapshots of earlier rounds taken anew in the next, since the repository may have pruned objects of them.
func (r *Round) Doubt(tops ...string) {
	for _, top := range tops {
		if folder := r.Folders[top]; folder.Snapshot == r.before.Folders[top].Snapshot {
			folder.Snapshot.At = 0
			r.Folders[top] = folder
		}
	}
}

// End returns the new outlook.
func (r *Round) End() Outlook {
	slices.SortFunc(r.Feuds, func(a, b Feud) int { return slices.Compare(a.Pair[:], b.Pair[:]) })
	return r.Outlook
}
