package forecast

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

func inWorktree(id string, turnAt int64) Member {
	return Member{Chat{ID: id, Repository: "/main", Base: "main", BaseCommit: "first", BornAt: 100, Mark: Mark{TurnAt: turnAt}}, "/" + id}
}

func inMain(id string, turnAt int64) Member {
	return Member{Chat{ID: id, Mark: Mark{TurnAt: turnAt}}, "/main"}
}

// allClash plays a round in which every folder has changed these files, and no two merge.
func allClash(before Outlook, members []Member, files ...string) Outlook {
	r, paths := Begin(before, members, false), Paths{}
	for _, file := range files {
		paths[file] = false
	}
	for _, top := range r.Stale() {
		r.Took(top, Snapshot{At: 1, Commit: top})
		r.Measured(top, paths, nil)
	}
	for _, pair := range r.Pairs() {
		r.Tried(pair, Trial{Files: files})
	}
	return r.End()
}

func TestGitIsAskedOnlyOnceSomethingIsFinished(t *testing.T) {
	known := allClash(Outlook{}, []Member{inWorktree("a", 200), inWorktree("b", 200)}, "f")
	moved := inWorktree("b", 200)
	moved.Mark.WorkedAt = 300
	for name, test := range map[string]struct {
		before  Outlook
		members []Member
		due     bool
	}{
		"no worktree":               {Outlook{}, []Member{inMain("p", 200), inMain("q", 200)}, false},
		"a new worktree":            {Outlook{}, []Member{inMain("p", 50), inWorktree("a", 0)}, false},
		"a turn beside a worktree":  {Outlook{}, []Member{inMain("p", 200), inWorktree("a", 0)}, true},
		"all as it was":             {known, []Member{inWorktree("a", 200), inWorktree("b", 200)}, false},
		"a deletion":                {known, []Member{inWorktree("a", 200)}, false},
		"a land or background work": {known, []Member{inWorktree("a", 200), moved}, true},
	} {
		r := Begin(test.before, test.members, false)
		assert.Equal(t, test.due, r.Due, name)
		if !r.Due {
			assert.False(t, Begin(r.End(), test.members, false).Altered, "%s: rounds come to an end", name)
		}
	}
	assert.Len(t, known.Conflicts(), 2, "no round has changed the outlook that it began from")
}

func TestForecastsAreBounded(t *testing.T) {
	var members []Member
	for i := range int64(maxSharing + 5) {
		members = append(members, inMain(fmt.Sprint("p", i), 200+i))
	}
	var files []string
	for i := range maxFiles + 3 {
		files = append(files, fmt.Sprint(strings.Repeat("x", 200), i))
	}
	flags := allClash(Outlook{}, append(members, inWorktree("a", 200)), files...).Conflicts()
	assert.Len(t, flags["a"], maxSharing)
	assert.NotContains(t, flags, "p4", "the latest count")
	named := 0
	for _, conflict := range flags["a"] {
		named += len(strings.Join(conflict.Files, ""))
		assert.Len(t, files, len(conflict.Files)+conflict.More)
	}
	assert.Len(t, flags["a"][0].Files, maxFiles)
	assert.LessOrEqual(t, named, maxNamed)

	many := map[string]bool{}
	for i := range maxPaths + 1 {
		many[fmt.Sprint(i)] = false
		members = append(members, inWorktree(fmt.Sprint(i), 200))
	}
	assert.Len(t, Begin(Outlook{}, members, false).Stale(), maxChats)
	assert.Equal(t, []string{""}, slices.Collect(maps.Keys(PathsOf(many))))
	assert.True(t, PathsOf(many).meets(Paths{"some/file": false}))
}

func TestNamedPutsTheBaseFirstAndDropsWhoHasGone(t *testing.T) {
	names := map[string]string{"1": "y", "2": "x"}
	conflicts := []messages.Conflict{{SessionID: "1"}, {SessionID: "gone"}, {Name: "z"}, {SessionID: "2"}}
	assert.Equal(t, []messages.Conflict{{Name: "z"}, {SessionID: "2", Name: "x"}, {SessionID: "1", Name: "y"}},
		Named(conflicts, func(id string) string { return names[id] }))
}
