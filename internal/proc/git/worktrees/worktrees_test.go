package worktrees

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// ground is a repository with one commit, and a folder for its worktrees.
type ground struct {
	*testing.T
	main   rig.Repository
	folder Folder
}

// tenant is a chat in a worktree.
type tenant struct {
	rig.Repository
	Site
	guest Guest
}

func newGround(t *testing.T) ground {
	t.Parallel()
	g := ground{t, rig.NewRepository(t, filepath.Join(t.TempDir(), "a 'répo'")), Folder(filepath.Join(t.TempDir(), "worktrees"))}
	g.main.Write("a", "a\n")
	g.main.Write(".gitignore", ".env*\ncache/\n")
	g.main.Commit("first")
	return g
}

func (g ground) guest() Guest { return Guest{ID: uuid.NewString(), Env: g.main.Env} }

func (g ground) try(guest Guest, order Order) (tenant, error) {
	plan, err := order.Check(g.Context(), guest)
	if err != nil {
		return tenant{}, err
	}
	site, err := g.folder.Add(g.Context(), plan)
	if err != nil {
		return tenant{}, err
	}
	return tenant{g.main.In(site.Worktree.Path), site, guest}, nil
}

func (g ground) add(order Order) tenant {
	g.Helper()
	if order.Cwd == "" {
		order.Cwd = g.main.Dir
	}
	made, err := g.try(g.guest(), order)
	require.NoError(g, err)
	return made
}

func (g ground) leave(w tenant) Fate {
	return g.folder.Leave(g.Context(), w.guest, *w.Worktree, Parting{})
}

func (g ground) assertLeft(branches ...string) {
	g.Helper()
	assert.Equal(g, branches, strings.Fields(g.main.Git("branch", "--format=%(refname:short)")))
	assert.Empty(g, g.folder.Paths())
	assert.Empty(g, g.folder.names())
	registered, _ := os.ReadDir(g.main.Path(".git/worktrees"))
	assert.Empty(g, registered)
}

// conflict has the base and the worktree change one line, and runs a command that stops over that.
func (g ground) conflict(w tenant, command ...string) {
	g.main.Write("a", "theirs\n")
	g.main.Commit("theirs")
	w.Write("a", "ours\n")
	w.Commit("ours")
	w.Write("later", "precious")
	w.Commit("later")
	_, err := git.At(w.Dir, w.Env).WithConfig("user.name=Pat", "user.email=pat@example.com").Run(g.Context(), command...)
	require.True(g, git.Exited(err, 1), err)
}

func TestWhatHasNotLandedIsSaved(t *testing.T) {
	t.Parallel()
	for name, work := range map[string]func(ground, tenant){
		"untracked": func(_ ground, w tenant) { w.Write("-\"新 file\"/\n", "precious") },
		"committed": func(_ ground, w tenant) { w.Write("a", "precious"); w.Commit("work") },
		"only staged": func(_ ground, w tenant) {
			w.Write("a", "precious")
			w.Git("add", "a")
			w.Write("a", "a\n")
		},
		"only staged, under a lock": func(g ground, w tenant) {
			w.Write("a", "precious")
			w.Git("add", "a")
			w.Write("a", "a\n")
			g.main.Write(".git/worktrees/"+filepath.Base(w.Dir)+"/index.lock", "")
		},
		"overlooked": func(_ ground, w tenant) { w.Git("update-index", "--assume-unchanged", "a"); w.Write("a", "precious") },
		"under a ref of the worktree's own": func(_ ground, w tenant) {
			w.Write("a", "precious")
			w.Git("update-ref", "refs/worktree/mine", w.Commit("work"))
			w.Git("reset", "-q", "--hard", "HEAD~")
		},
		"only in history": func(_ ground, w tenant) {
			w.Write("a", "precious")
			w.Commit("work")
			w.Git("revert", "--no-edit", "HEAD")
		},
		"on a detached HEAD that was left": func(_ ground, w tenant) {
			w.Git("checkout", "-q", "--detach")
			w.Write("a", "precious")
			w.Commit("work")
			w.Git("checkout", "-q", "-")
		},
		"on its branch while another is checked out": func(_ ground, w tenant) {
			w.Write("a", "precious")
			w.Commit("work")
			w.Git("checkout", "-q", "--orphan", "other")
			w.Write("a", "other")
		},
		"in a rebase": func(g ground, w tenant) { w.Git("checkout", "-q", "--detach"); g.conflict(w, "rebase", "main") },
		"in a merge":  func(g ground, w tenant) { g.conflict(w, "merge", "main") },
		"in a folder that is gone": func(g ground, w tenant) {
			w.Git("checkout", "-q", "--detach")
			w.Write("a", "precious")
			w.Commit("work")
			require.NoError(g, os.RemoveAll(w.Dir))
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGround(t)
			w := g.add(Order{Name: "x"})
			work(g, w)
			require.Equal(t, Fate{SavedRef: "refs/heads/acpmux/x"}, g.leave(w))
			assert.Contains(t, g.main.Git("log", "-p", "acpmux/x"), "+precious")
			g.assertLeft("acpmux/x", "main")
			assert.Equal(t, Fate{SavedRef: "refs/heads/acpmux/x"}, g.leave(w), "a repeat says the same")
		})
	}
}

func TestWhatHasLandedLeavesNothing(t *testing.T) {
	g := newGround(t)
	merged, squashed := g.add(Order{Name: "merged"}), g.add(Order{Name: "squashed"})
	for _, w := range []tenant{merged, squashed} {
		w.Write(filepath.Base(w.Dir), "work")
		w.Write("cache/module/file", "ignored")
		w.Write("cache/CACHEDIR.TAG", "")
		w.Commit("work")
		require.NoError(t, os.Chmod(w.Path("cache/module"), 0o500))
	}
	g.main.Git("merge", "-q", "acpmux/merged")
	g.main.Git("merge", "-q", "--squash", "acpmux/squashed")
	g.main.Commit("squashed")
	assert.Zero(t, g.leave(merged))
	assert.Zero(t, g.leave(squashed))
	g.assertLeft("main")
}

func TestWhatNoRefCanHoldKeepsTheWorktree(t *testing.T) {
	g := newGround(t)
	library := rig.NewRepository(t, t.TempDir())
	library.Write("code", "code")
	library.Commit("library")
	local := []string{"-c", "protocol.file.allow=always", "submodule", "--quiet"}
	g.main.Git(append(local, "add", library.Dir, "library")...)
	g.main.Commit("use a library")
	w := g.add(Order{Name: "x"})
	keptBy := func(cause string) {
		t.Helper()
		assert.ErrorContains(t, g.leave(w).Kept, cause)
		assert.FileExists(t, w.Path("a"))
	}

	w.Git("clone", "-q", library.Dir, "cache/clone")
	clone := w.In(w.Path("cache/clone"))
	clone.Commit("only here")
	keptBy(`"cache/clone" in it is a repository with work`)
	clone.Git("reset", "-q", "--hard", "HEAD~")

	w.Git("worktree", "lock", w.Dir)
	keptBy("locked")
	w.Git("worktree", "unlock", w.Dir)

	w.Git(append(local, "update", "--init")...)
	inner := w.In(w.Path("library"))
	inner.Write("code", "changed")
	keptBy(`"library" in it`)
	inner.Commit("only here")
	w.Git("submodule", "--quiet", "deinit", "--force", "library")
	keptBy(`"library" in it`)
	w.Git("--git-dir="+w.Git("rev-parse", "--git-path", "modules/library"), "--work-tree=.", "push", "-q", "origin", "HEAD:refs/heads/pushed")
	w.Git(append(local, "update", "--init")...)
	assert.Zero(t, g.leave(w))
	g.assertLeft("main")
}

func TestIgnoredFilesThatAreNowhereElseAreSetAside(t *testing.T) {
	g := newGround(t)
	g.main.Write(includeFile, ".env*\ncache/")
	for _, name := range []string{".env", ".env.untouched", "cache/copied", "cache/untouched"} {
		g.main.Write(name, "")
	}
	_, err := g.try(g.guest(), Order{Name: "x", Cwd: g.main.Path("cache")})
	require.ErrorContains(t, err, "ignores the folder cache/")

	w := g.add(Order{Name: "x"})
	precious := []string{".env", "cache/copied", "cache/new/file", "notes/plan"}
	for _, name := range append(precious, "cache/node_modules/left-pad") {
		w.Write(name, "precious")
	}
	w.Write("notes/.gitignore", "*")
	require.NoError(t, os.Chmod(w.Path("cache/new"), 0o500))
	fate := g.leave(w)
	assert.Equal(t, Fate{Ignored: fate.Ignored}, fate)
	kept, err := surveyOf(t.Context(), fate.Ignored)
	require.NoError(t, err)
	assert.ElementsMatch(t, append(precious, "notes/.gitignore"), slices.Collect(maps.Keys(kept)))
	assert.Equal(t, fate, g.leave(w), "a repeat says the same")
	g.assertLeft("main")

	g.folder.Sweep(t.Context(), nil, time.Now().AddDate(0, 0, messages.IgnoredFilesDays-1), nil)
	assert.DirExists(t, fate.Ignored)
	g.folder.Sweep(t.Context(), nil, time.Now().AddDate(0, 0, messages.IgnoredFilesDays+1), nil)
	assert.NoDirExists(t, fate.Ignored)
}

func TestWhatIsWrittenDuringADeletionIsNotLost(t *testing.T) {
	g := newGround(t)
	// writesAt has a line added to the worktree whenever git is run with a command, and a condition holds.
	writesAt := func(name, command, condition string) tenant {
		w, bin := g.add(Order{Name: name}), g.main.In(t.TempDir())
		w.Write("early", "")
		bin.Write("script", `case "$*" in *`+command+`*) `+condition+` && echo precious >>"$late";; esac; PATH=${PATH#*:} exec git "$@"`)
		g.main.Git("-c", `alias.install=!cd "$1" && { echo '#!/bin/sh'; cat script; } >git && chmod +x git #`, "install", bin.Dir) // a file that this process wrote may be busy
		w.guest.Env = append(slices.Clone(w.guest.Env[1:]), "PATH="+bin.Dir+":"+os.Getenv("PATH"), "late="+w.Path("late"))
		return w
	}
	assert.Equal(t, Fate{SavedRef: "refs/heads/acpmux/once"}, g.leave(writesAt("once", "update-ref", `[ ! -e "$late" ]`)))
	assert.Equal(t, "precious", g.main.Git("show", "acpmux/once:late"))

	w := writesAt("always", "write-tree", "true")
	assert.Equal(t, Fate{Kept: errWrittenTo, At: w.Dir}, g.leave(w))
	assert.Equal(t, "?? early\n?? late", w.Git("status", "--porcelain"))
}

func TestAChatThatMovesKeepsItsBeginning(t *testing.T) {
	g := newGround(t)
	first, w := g.main.Git("rev-parse", "HEAD"), g.add(Order{Name: "x"})
	own, second := w.Commit("own"), g.main.Commit("second")
	for _, c := range []struct{ cwd, began, want string }{{g.main.Dir, first, first}, {g.main.Dir, own, second}, {w.Dir, "", first}} {
		site, err := g.folder.Enter(t.Context(), g.guest(), c.cwd, c.began)
		require.NoError(t, err)
		assert.Equal(t, c.want, site.BaseCommit)
	}
}

func TestABranchThatOthersUseStaysAsItIs(t *testing.T) {
	g := newGround(t)
	lead := g.add(Order{Name: "lead"})
	helper := g.add(Order{Name: "helper", Cwd: lead.Dir})
	assert.Equal(t, "acpmux/lead", helper.Worktree.Base)
	assert.Equal(t, g.main.Dir, helper.Worktree.Repository)
	assert.Zero(t, g.leave(lead))

	helper.Git("checkout", "-q", "--detach")
	helper.Write("b", "precious")
	g.main.Git("checkout", "-q", "acpmux/helper")
	assert.Equal(t, Fate{SavedRef: "refs/heads/acpmux/helper-saved"}, g.leave(helper))
	assert.Empty(t, g.main.Git("status", "--porcelain"))
	g.assertLeft("acpmux/helper", "acpmux/helper-saved", "acpmux/lead", "main")
}

func TestAnyNameAndAnyBase(t *testing.T) {
	g := newGround(t)
	first := g.main.Git("rev-parse", "HEAD")
	g.main.Git("branch", "acpmux/Taken")
	g.main.Git("branch", "acpmux/taken-2/below")
	g.main.Git("tag", "v1")
	g.main.Git("tag", "main")
	second := g.main.Commit("second")
	for _, c := range []struct{ name, base, branch, landsOn, start string }{
		{"a...b.", "", "acpmux/a-.b-", "main", second},
		{"x.lock", "main", "acpmux/x-lock", "main", second},
		{"x.lock.", "v1", "acpmux/x.lock-", "", first},
		{"taken", "HEAD~1", "acpmux/taken-3", "", first},
	} {
		w := g.add(Order{Name: c.name, Base: c.base})
		assert.Equal(t, []string{c.branch, c.landsOn, c.start}, []string{w.Git("branch", "--show-current"), w.Worktree.Base, w.BaseCommit}, c.name)
		assert.Zero(t, g.leave(w), c.name)
	}
	for _, base := range []string{"nope", "--all", "^main", "main..v1", "HEAD:a", "@{9}", "@{upstream}"} {
		_, err := g.try(g.guest(), Order{Name: "x", Cwd: g.main.Dir, Base: base})
		assert.ErrorIs(t, err, ErrUnknownBase, base)
	}
	g.main.Git("branch", "-D", "acpmux/Taken", "acpmux/taken-2/below")
	g.main.Git("branch", "acpmux", first)
	require.NoError(t, os.Mkdir(g.main.Path("empty"), 0o700))
	w := g.add(Order{Name: "x", Cwd: g.main.Path("empty")})
	assert.Equal(t, "acpmux-x", w.Worktree.Branch)
	assert.Equal(t, w.Path("empty"), w.Cwd)
	assert.DirExists(t, w.Cwd)
}

func TestIncludedFilesAreCopiedHoweverTheListIsSaved(t *testing.T) {
	g := newGround(t)
	for _, name := range []string{".env", ".env.é", ".env.not", ".env.unlisted", "cache/deep/file", "untracked", "../outside"} {
		g.main.Write(name, name)
	}
	require.NoError(t, os.Symlink("../outside", g.main.Path(".env.out")))
	require.NoError(t, os.Symlink(".env", g.main.Path(".env.in")))
	const list = ".env\n# links too\n.env.[io]*\n.env.é \n.env.n*\n!.env.not\ncache/\nuntracked\na"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(list)
	require.NoError(t, err)
	for _, saved := range []string{list, "\ufeff" + strings.ReplaceAll(list, "\n", "\r\n"), utf16} {
		g.main.Write(includeFile, saved)
		w := g.add(Order{Name: "x"})
		assert.Equal(t, ".env\x00.env.in\x00.env.out\x00.env.é\x00cache/deep/file\x00", w.Git("ls-files", "-z", "--others"))
		w.Write(".env", "its own")
		assert.Equal(t, []string{"its own", "../outside", ".env"}, []string{w.Read(".env.in"), w.Read(".env.out"), g.main.Read(".env")})
	}

	g.main.Write(".gitignore", "untracked")
	w := g.add(Order{Name: "x"})
	assert.NoFileExists(t, w.Path("untracked"), "it would be committed")
	assert.Contains(t, strings.Join(w.Warnings, ""), `"untracked"`)
}

func TestAFailedWorktreeLeavesNothing(t *testing.T) {
	g := newGround(t)
	g.main.Write(includeFile, ".env")
	g.main.Write(".env", "")
	require.NoError(t, os.Truncate(g.main.Path(".env"), maxIncludedBytes+1<<20))
	_, err := g.try(g.guest(), Order{Name: "x", Cwd: g.main.Dir})
	require.EqualError(t, err, ".worktreeinclude: its files have 2049 MiB, over the limit of 2048")
	g.assertLeft("main")
}

func TestWhatACrashLeavesIsSweptOrTakenUp(t *testing.T) {
	g := newGround(t)
	cutShort := func(w tenant) {
		n, err := g.folder.open(t.Context(), filepath.Base(w.Dir))
		require.NoError(t, err)
		defer n.close()
		n.Whole, n.Chats = false, nil
		require.NoError(t, n.save())
		require.NoError(t, os.Remove(w.Path("a")))
	}
	order := Order{Name: "x", Cwd: g.main.Dir}
	w := g.add(order)
	cutShort(w)
	for range 2 {
		again, err := g.try(w.guest, order)
		require.NoError(t, err)
		assert.Equal(t, w.Site, again.Site)
		assert.FileExists(t, w.Path("a"))
	}

	cutShort(g.add(Order{Name: "half"}))
	require.NoError(t, os.Rename(w.Dir, filepath.Join(g.folder.notePath(filepath.Base(w.Dir)), trashFolder))) // it may not be as it was saved
	abandoned := g.folder.Sweep(t.Context(), g.main.Env, time.Now(), func(string) bool { return false })
	require.Len(t, abandoned, 1)
	assert.Equal(t, *w.Worktree, abandoned[0])
	assert.Zero(t, g.leave(w))
	g.assertLeft("main")
}
