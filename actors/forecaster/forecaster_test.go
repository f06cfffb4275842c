package forecaster

import (
	"fmt"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/chat/forecast"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
	"github.com/acpmux-actors/acpmux-actors/internal/store"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// bench is one repository, whose rounds run as the actor would run them. A chat's id is the name of its worktree.
type bench struct {
	*testing.T
	dir     string
	main    rig.Repository
	setup   *mail.Setup
	log     strings.Builder
	chats   map[string]forecast.Chat
	outlook forecast.Outlook
}

const tenLines = "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n"

func newBench(t *testing.T) *bench {
	t.Parallel()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	b := &bench{T: t, dir: dir, main: rig.NewRepository(t, filepath.Join(dir, `the: "main"`)), chats: map[string]forecast.Chat{}}
	for _, name := range []string{"f", "g", "folder/h"} {
		b.main.Write(name, name+"\n"+tenLines)
	}
	b.main.Commit("first")
	program, err := exec.LookPath("git")
	require.NoError(t, err)
	bin := b.main.In(filepath.Join(dir, "bin"))
	bin.Write("git", fmt.Sprintf("#!/bin/sh\necho \"$PWD $*\" >> '%s/runs'\nexec '%s' \"$@\"\n", dir, program))
	require.NoError(t, os.Chmod(bin.Path("git"), 0o700))
	b.setup = &mail.Setup{
		Home: dir, Env: append(slices.Clone(b.main.Env), "PATH="+bin.Dir+":"+os.Getenv("PATH")),
		Store: store.Store{Dir: filepath.Join(dir, "sessions")}, Log: zerolog.New(&b.log),
	}
	return b
}

func (b *bench) worktree(id string) rig.Repository {
	tree := b.main.In(filepath.Join(b.dir, id))
	b.main.Git("worktree", "add", "-q", "-b", id, tree.Dir)
	b.chats[id] = forecast.Chat{
		ID: id, Dir: tree.Dir, Repository: b.main.Dir, Base: "main", BaseCommit: b.main.Git("rev-parse", "HEAD"), BornAt: time.Now().UnixMilli(),
	}
	return tree
}

// edit replaces a line, and dates the file after any snapshot so far, however coarse the clock of the file system is.
func (b *bench) edit(tree rig.Repository, name, line, with string) {
	tree.Write(name, strings.Replace(tree.Read(name), "\n"+line+"\n", "\n"+with+"\n", 1))
	require.NoError(b, os.Chtimes(tree.Path(name), time.Time{}, time.Now().Add(time.Millisecond)))
}

func (b *bench) finish(ids ...string) {
	for _, id := range ids {
		chat := b.chats[id]
		chat.Mark.TurnAt = max(time.Now().UnixMilli(), chat.Mark.TurnAt+1)
		b.chats[id] = chat
	}
}

// turn ends one in each of these chats, and returns the flags.
func (b *bench) turn(ids ...string) []string {
	b.finish(ids...)
	r := &round{setup: b.setup, places: map[string]git.Place{}}
	var members []forecast.Member
	for _, chat := range b.chats {
		if place := placesOf(map[string]bool{chat.Dir: chat.HasWorktree()})[chat.Dir]; place.Top != "" {
			members, r.places[place.Top], r.shelf = append(members, forecast.Member{Chat: chat, Top: place.Top}), place, shelfOf(b.dir, place)
		}
	}
	r.Round = forecast.Begin(b.outlook, members, false)
	b.outlook = r.run(b.Context())
	require.Empty(b, b.log.String())
	return flags(b.outlook.Conflicts())
}

func flags(byChat map[string][]messages.Conflict) (lines []string) {
	for id, conflicts := range byChat {
		for _, c := range conflicts {
			lines = append(lines, fmt.Sprintf("%s/%s%s: %s", id, c.SessionID, c.Name, strings.Join(c.Files, ",")))
		}
	}
	slices.Sort(lines)
	return lines
}

// runs are those of git since it was last called.
func (b *bench) runs() string {
	data, _ := os.ReadFile(filepath.Join(b.dir, "runs"))
	_ = os.Remove(filepath.Join(b.dir, "runs"))
	return string(data)
}

func filesIn(t *testing.T, dir string) (files []string) {
	require.NoError(t, filepath.WalkDir(dir, func(path string, _ os.DirEntry, err error) error {
		files = append(files, path)
		return err
	}))
	return files
}

func TestAFlagLastsAsLongAsItsConflict(t *testing.T) {
	b := newBench(t)
	one, two := b.worktree("one"), b.worktree("two")
	b.worktree("idle")
	assert.Empty(t, b.turn())
	assert.Empty(t, b.runs(), "new worktrees")

	b.edit(one, "f", "1", "one")
	b.edit(two, "f", "9", "two")
	before := filesIn(t, b.main.Path(".git"))
	assert.Empty(t, b.turn("one", "two"), "edits that merge")

	const odd = "-a \"b\"\n日本"
	one.Write(odd, "one\x00")
	two.Write(odd, "two\x00")
	b.edit(two, "f", "1", "two")
	assert.Equal(t, []string{"one/two: " + odd + ",f", "two/one: " + odd + ",f"}, b.turn("two"), "the first was edited outside a turn")
	assert.Equal(t, before, filesIn(t, b.main.Path(".git")), "nothing is left in the repository")
	assert.NotContains(t, b.runs(), filepath.Join(b.dir, "idle"))

	two.Write(odd, "one\x00")
	assert.Equal(t, []string{"one/two: f", "two/one: f"}, b.turn("two"))

	one.Commit("one")
	b.main.Git("merge", "-q", "--squash", "one")
	b.main.Commit("squashed")
	assert.Equal(t, []string{"two/main: f"}, b.turn("one"), "what has landed is the base's")

	three := b.worktree("three")
	b.edit(three, "g", "1", "three")
	b.edit(two, "g", "9", "two")
	assert.Equal(t, []string{"two/main: f"}, b.turn("two", "three"), "nor is it that of a chat that began from it")

	two.Commit("two")
	two.Git("merge", "-q", "--no-commit", "-X", "ours", "main")
	assert.Empty(t, b.turn("two"), "a merge that only lacks its commit")

	b.edit(three, "g", "9", "three")
	assert.Equal(t, []string{"three/two: g", "two/three: g"}, b.turn("three"))
	b.runs()
	delete(b.chats, "two")
	assert.Empty(t, b.turn())
	assert.Empty(t, b.runs(), "a deletion")
}

func TestConflictsUnderOtherNames(t *testing.T) {
	b := newBench(t)
	one, two := b.worktree("one"), b.worktree("two")
	one.Git("mv", "f", "renamed")
	b.edit(two, "f", "1", "two")
	assert.Empty(t, b.turn("one", "two"))

	b.edit(one, "renamed", "1", "one")
	one.Git("mv", "folder", "moved")
	two.Write("folder/new", "two")
	one.Write("x", "a file")
	two.Write("x/y", "in a folder")
	assert.Equal(t, []string{"one/two: moved/new,renamed,x", "two/one: moved/new,renamed,x"}, b.turn("one", "two"))

	require.NoError(t, os.RemoveAll(one.Dir))
	assert.Empty(t, b.turn("two"), "a folder that has gone")
}

func TestChatsWithoutAWorktree(t *testing.T) {
	b := newBench(t)
	b.chats["top"], b.chats["below"] = forecast.Chat{ID: "top", Dir: b.main.Dir}, forecast.Chat{ID: "below", Dir: b.main.Path("folder")}
	b.edit(b.main, "f", "1", "main")
	assert.Empty(t, b.turn("top", "below"))
	assert.Empty(t, b.runs())
	assert.NoDirExists(t, filepath.Join(b.dir, shelvesFolder))

	b.edit(b.worktree("one"), "f", "1", "one")
	assert.Equal(t, []string{"below/one: f", "one/below: f", "one/top: f", "top/one: f"}, b.turn("one"))

	b.main.Commit("by the person")
	assert.Equal(t, []string{"one/main: f"}, b.turn("one"))
}

func TestOnlyChangesThatMeetAreMergedAndInOneProcess(t *testing.T) {
	b := newBench(t)
	trees := map[string]rig.Repository{}
	for id := range strings.FieldsSeq("a b c d") {
		trees[id] = b.worktree(id)
		trees[id].Write("folder/"+id, id)
	}
	assert.Empty(t, b.turn(slices.Collect(maps.Keys(trees))...))
	assert.NotContains(t, b.runs(), "merge-tree")

	for id, tree := range trees {
		b.edit(tree, "f", "1", id)
	}
	assert.Len(t, b.turn(slices.Collect(maps.Keys(trees))...), 4*3)
	assert.Equal(t, 1, strings.Count(b.runs(), "merge-tree"))

	assert.Len(t, b.turn("a"), 4*3)
	assert.NotContains(t, b.runs(), "merge-", "a turn that changed nothing")
	stores, err := filepath.Glob(filepath.Join(b.dir, shelvesFolder, "*", "snapshot-*"))
	require.NoError(t, err)
	assert.Len(t, stores, 4)
}

// start gives an actor all chats, and returns what it tells the router.
func (b *bench) start() (next func() []string, stop func()) {
	system := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }))
	told, stopped := make(chan []string, 10), make(chan struct{})
	pid := system.Root.Spawn(Props(b.setup))
	router := system.Root.Spawn(actor.PropsFromFunc(func(ctx actor.Context) {
		switch msg := ctx.Message().(type) {
		case *actor.Started:
			ctx.Watch(pid)
		case *mail.Conflicts:
			told <- flags(msg.ByChat)
		case *actor.Terminated:
			close(stopped)
		}
	}))
	system.Root.Send(pid, &mail.Roster{Router: router})
	system.Root.Send(pid, &mail.Workers{Chats: maps.Clone(b.chats), All: true})
	return func() []string { return <-told }, func() {
		system.Root.Stop(pid)
		<-stopped
	}
}

func TestANewActorGoesOnFromTheHome(t *testing.T) {
	b := newBench(t)
	one, two := b.worktree("one"), b.worktree("two")
	b.edit(one, "f", "1", "one")
	b.edit(two, "f", "1", "two")
	flagged := b.turn("one", "two")
	require.Len(t, flagged, 2)

	b.edit(b.worktree("three"), "f", "1", "three")
	b.finish("three") // while there is no actor
	b.runs()
	next, stop := b.start()
	defer stop()
	assert.Equal(t, flagged, next())
	assert.Len(t, next(), 6)
	runs := b.runs()
	assert.NotContains(t, runs, one.Dir)
	assert.NotContains(t, runs, two.Dir)
}
