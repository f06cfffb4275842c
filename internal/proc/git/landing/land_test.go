package landing_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/git/landing"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// scene is a person's checkout, and a chat's worktree of it.
type scene struct {
	*testing.T
	landing.Request
	person, agent rig.Repository
}

func newScene(t *testing.T, env ...string) *scene {
	t.Helper()
	t.Parallel()
	person := rig.NewRepository(t, filepath.Join(t.TempDir(), "the 'repo'"), env...)
	for _, name := range []string{"a", "b", "c", "dir/d"} {
		person.Write(name, name+"\n")
	}
	person.Write(".gitignore", "*.env\n")
	first := person.Commit("first")
	agent := person.In(filepath.Join(filepath.Dir(person.Dir), "tree"))
	person.Git("worktree", "add", "-q", "-b", "acpmux/fix", agent.Dir)
	return &scene{T: t, person: person, agent: agent, Request: landing.Request{
		Worktree: messages.Worktree{Path: agent.Dir, Branch: "acpmux/fix", Base: "main", Repository: person.Dir},
		Chat:     "fix", BaseCommit: first, Env: person.Env, Scratch: filepath.Join(t.TempDir(), "scratch"),
	}}
}

func (s *scene) land() landing.Landed {
	s.Helper()
	landed, err := landing.Land(s.Context(), s.Request)
	require.NoError(s, err)
	assert.Equal(s, landed.Commit, s.person.Git("rev-parse", "main"))
	assert.NoDirExists(s, s.Scratch)
	return landed
}

// refused also requires that no file has changed, in a checkout or in the repository, but for new objects.
func (s *scene) refused(reason string, files ...string) (text string) {
	s.Helper()
	before := s.files()
	_, err := landing.Land(s.Context(), s.Request)
	var obstacle *landing.Obstacle
	require.ErrorAs(s, err, &obstacle)
	assert.Equal(s, reason, obstacle.Reason, obstacle.Text)
	assert.ElementsMatch(s, files, obstacle.Files)
	assert.Equal(s, before, s.files())
	assert.NoDirExists(s, s.Scratch)
	return obstacle.Text
}

func (s *scene) files() map[string]string {
	all := map[string]string{}
	require.NoError(s, filepath.WalkDir(filepath.Dir(s.person.Dir), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.Contains(path, "/.git/objects/") {
			content, _ := os.ReadFile(path)
			all[path] = string(content)
		}
		return err
	}))
	return all
}

// conflicted runs a git command that stops at a conflict.
func (s *scene) conflicted(in rig.Repository, args ...string) {
	s.Helper()
	_, err := git.At(in.Dir, in.Env).WithConfig("user.name=Pat", "user.email=pat@example.com").Run(s.Context(), args...)
	require.True(s, git.Exited(err, 1), err)
}

func (s *scene) caughtUp() {
	s.Helper()
	assert.Equal(s, "## acpmux/fix", s.agent.Git("status", "--porcelain", "--branch"))
	assert.Equal(s, s.person.Git("rev-parse", "main"), s.agent.Git("rev-parse", "HEAD"))
}

func TestLandKeepsThePersonsOtherChanges(t *testing.T) {
	s := newScene(t)
	odd := []string{"-dash", "with space", `"quoted'`, "日本語", "new\nline", ":(glob)*"}
	for _, name := range odd {
		s.agent.Write(name, "\x00"+name)
	}
	s.agent.Git("mv", "a", "renamed")
	require.NoError(t, os.RemoveAll(s.agent.Path("dir")))
	s.agent.Write("dir", "now a file")
	s.person.Write("theirs", "committed")
	s.person.Commit("second")
	s.person.Write("b", "staged")
	s.person.Git("add", "b")
	s.person.Write("c", "unstaged")
	s.person.Write("untracked", "")
	s.person.Write("my.env", "ignored")
	s.person.Write(".git/hooks/post-merge", "#!/bin/sh\ntouch hooked")
	require.NoError(t, os.Chmod(s.person.Path(".git/hooks/post-merge"), 0o700))
	for _, setting := range []string{"merge.ff=false", "merge.autoStash=true", "branch.main.mergeOptions=--squash", "commit.gpgSign=true", "user.useConfigOnly=true"} {
		key, value, _ := strings.Cut(setting, "=")
		s.person.Git("config", key, value)
	}

	assert.Equal(t, len(odd)+4, s.land().Files)
	assert.Equal(t, "M  b\n M c\n?? untracked\n!! my.env", s.person.Git("status", "--porcelain", "--ignored"))
	for _, name := range odd {
		assert.Equal(t, "\x00"+name, s.person.Read(name))
	}
	assert.Equal(t, "acpmux: Merge branch 'acpmux/fix' into main", s.person.Git("log", "-1", "--format=%an: %s"))
	s.caughtUp()
	assert.Zero(t, s.land().Files)
}

func TestLandSquashesAgainWithoutFalseConflicts(t *testing.T) {
	s := newScene(t)
	s.Squash = true
	s.agent.Write("a", "one")
	s.agent.Commit("Begin")
	s.agent.Write("a", "two")
	s.person.Write("b", "theirs")
	s.person.Commit("second")
	s.land()
	assert.Equal(t, "Begin\n\nFrom the chat fix.\n\n* Begin\n* Update a\n", s.person.Git("log", "-1", "--format=%B"))
	s.caughtUp()

	s.agent.Write("a", "three")
	s.agent.Commit("Go on")
	s.land()
	assert.Equal(t, "Go on\nBegin\nsecond\nfirst", s.person.Git("log", "--format=%s"))
	assert.Equal(t, "three", s.person.Read("a"))
}

func TestLandRefusesAConflictUntilItIsResolved(t *testing.T) {
	s := newScene(t)
	s.agent.Write("a", "ours\n")
	s.agent.Write("b", "\x00ours")
	s.agent.Write("manual", "<<<<<<< is how one begins\n>>>>>>> and ends\n")
	s.person.Write("a", "theirs\n")
	s.person.Write("b", "\x00theirs")
	s.person.Commit("second")
	s.refused(messages.LandConflict, "a", "b")

	s.agent.Commit("work")
	s.conflicted(s.agent, "rebase", "main")
	s.refused(messages.LandConflict, "a", "b")
	s.agent.Git("rebase", "--abort")
	s.conflicted(s.agent, "merge", "main")
	s.refused(messages.LandConflict, "a", "b")
	s.agent.Commit("with its markers")
	s.refused(messages.LandConflict, "a")

	s.agent.Git("reset", "-q", "--hard", "HEAD^")
	s.conflicted(s.agent, "merge", "main")
	s.agent.Write("a", "both\n")
	s.agent.Git("add", "b")
	s.land()
	assert.Equal(t, "both\n", s.person.Read("a"))
	assert.NoFileExists(t, s.person.Path(".git/worktrees/tree/MERGE_HEAD"))
	s.caughtUp()
}

func TestLandOverwritesNothingOfThePersons(t *testing.T) {
	s := newScene(t)
	for _, name := range []string{"a", "b", "c", "new", "forced.env", "file/below", "folder"} {
		s.agent.Write(name, "ours")
	}
	s.agent.Git("add", "-f", "forced.env")
	for _, name := range []string{"a", "b", "new", "forced.env", "file", "folder/in.env"} {
		s.person.Write(name, "theirs")
	}
	s.person.Git("add", "b")
	require.NoError(t, os.Remove(s.person.Path("c")))
	s.Check = func(context.Context, string, []string) *landing.Obstacle {
		panic("a land that cannot succeed is not checked")
	}
	s.refused(messages.LandInTheWay, "a", "b", "c", "new", "forced.env", "file", "folder/in.env")
}

func TestLandMindsWhatTheBaseIsDoing(t *testing.T) {
	s := newScene(t)
	s.agent.Write("new", "ours")
	for _, branch := range []string{"side", "main"} {
		s.person.Git("checkout", "-q", "-B", branch, "acpmux/fix")
		s.person.Write("a", branch)
		s.person.Commit(branch)
	}
	s.conflicted(s.person, "merge", "side")
	s.refused(messages.LandInTheWay, "a")
	s.person.Git("merge", "--abort")
	s.conflicted(s.person, "rebase", "side")
	assert.Contains(t, s.refused(messages.LandInTheWay), "rebase")
	s.person.Git("rebase", "--abort")

	s.person.Git("checkout", "-q", "side")
	s.person.Git("branch", "-m", "main", "trunk")
	s.refused(messages.LandImpossible)
	s.person.Git("branch", "-m", "trunk", "main")
	s.land()
	assert.Equal(t, "## side", s.person.Git("status", "--porcelain", "--branch"))
	assert.Equal(t, "ours", s.person.Git("show", "main:new"))
}

func TestLandFollowsAnAgentToAnotherBranch(t *testing.T) {
	s := newScene(t)
	s.agent.Write("a", "one")
	s.agent.Commit("one")
	s.agent.Git("checkout", "-q", "-b", "elsewhere", "main")
	s.refused(messages.LandOffBranch)

	s.agent.Git("checkout", "-q", "-b", "feature", "acpmux/fix")
	s.agent.Write("b", "two")
	feature := s.agent.Commit("two")
	s.Squash = true
	assert.Equal(t, 2, s.land().Files)
	assert.Equal(t, feature, s.agent.Git("rev-parse", "feature"))
	s.caughtUp()

	require.NoError(t, os.RemoveAll(s.agent.Dir))
	s.refused(messages.LandImpossible)
}

func TestLandChecksTheMergeThatItLands(t *testing.T) {
	s := newScene(t)
	s.agent.Write("a", "ours")
	s.Check = func(context.Context, string, []string) *landing.Obstacle {
		return &landing.Obstacle{Reason: messages.LandCheckFailed}
	}
	s.refused(messages.LandCheckFailed, "a")

	var seen []string
	s.Check = func(_ context.Context, dir string, _ []string) *landing.Obstacle {
		trial := s.person.In(dir)
		assert.Empty(t, trial.Git("status", "--porcelain"))
		seen = append(seen, trial.Read("a")+" "+trial.Read("b"))
		trial.Write("a", "formatted")
		if len(seen) == 1 {
			s.person.Write("b", "meanwhile")
			s.person.Commit("meanwhile")
			s.agent.Write("a", "later")
		}
		return nil
	}
	s.land()
	assert.Equal(t, []string{"ours b\n", "ours meanwhile"}, seen)
	assert.Equal(t, "ours", s.person.Read("a"))
	assert.Equal(t, " M a", s.agent.Git("status", "--porcelain"))
	assert.Equal(t, "later", s.agent.Read("a"))
}

func TestLandWaitsForAnotherOfItsRepository(t *testing.T) {
	s := newScene(t)
	s.agent.Write("a", "ours")
	second := s.Request
	second.Scratch += "2"
	ended := make(chan landing.Landed, 1)
	s.Check = func(context.Context, string, []string) *landing.Obstacle {
		go func() {
			landed, err := landing.Land(t.Context(), second)
			assert.NoError(t, err)
			ended <- landed
		}()
		return nil
	}
	assert.Equal(t, landing.Landed{Commit: s.land().Commit}, <-ended)
}

func TestLandFindsTheCheckoutOfASeparateRepository(t *testing.T) {
	s := newScene(t)
	elsewhere := filepath.Join(t.TempDir(), "elsewhere")
	s.person.Git("init", "-q", "--template=", "--separate-git-dir", elsewhere)
	s.person.Git("config", "core.worktree", s.person.Dir)
	s.Worktree.Repository = elsewhere
	s.agent.Write("a", "ours")
	s.land()
	assert.Equal(t, "ours", s.person.Read("a"))
}

func TestLandTakesBackHalfACheckout(t *testing.T) {
	s := newScene(t)
	s.person.Write(".git/info/attributes", "z filter=broken\n")
	for key, value := range map[string]string{"clean": "cat", "smudge": "false", "required": "true"} {
		s.person.Git("config", "filter.broken."+key, value)
	}
	s.person.Write("c", "staged")
	s.person.Git("add", "c")
	s.agent.Git("rm", "-q", "b")
	for _, name := range []string{"a", "new/file", "z"} {
		s.agent.Write(name, "ours")
	}
	require.NoError(t, os.RemoveAll(s.agent.Path("dir")))
	s.agent.Write("dir", "now a file")

	_, err := landing.Land(t.Context(), s.Request)
	require.ErrorContains(t, err, "smudge filter broken failed")
	assert.NoDirExists(t, s.person.Path("new"))
	assert.Equal(t, "a\n", s.person.Read("a"))
	require.NoError(t, os.RemoveAll(s.person.Path(".git/info")))
	assert.Equal(t, "M  c", s.person.Git("status", "--porcelain"))
	assert.Equal(t, "first", s.person.Git("log", "--format=%s"))
}

func TestLandMovesNoBranchUnderACheckoutThatItCannotFind(t *testing.T) {
	s := newScene(t)
	s.agent.Write("a", "ours")
	s.person.Git("checkout", "-q", "--detach")
	other := s.person.In(s.person.Dir + "2")
	s.person.Git("worktree", "add", "-q", other.Dir, "main")
	require.NoError(t, os.Rename(other.Dir, other.Dir+"-moved"))
	assert.Contains(t, s.refused(messages.LandInTheWay), "git worktree repair")

	other.Dir += "-moved"
	other.Git("worktree", "repair")
	other.Git("branch", "-m", "trunk")
	other.Git("symbolic-ref", "refs/heads/main", "refs/heads/trunk")
	s.land()
	assert.Equal(t, "ours", other.Read("a"), "the base has become an alias")
}

// An older git knows neither setting.
func TestLandWithTablesOfRefsAndHooksInTheConfig(t *testing.T) {
	s := newScene(t, "GIT_DEFAULT_REF_FORMAT=reftable")
	hooked := filepath.Join(t.TempDir(), "hooked")
	s.person.Git("config", "hook.all.command", "echo >"+hooked)
	for _, event := range []string{"post-index-change", "reference-transaction", "post-checkout", "post-merge"} {
		s.person.Git("config", "--add", "hook.all.event", event)
	}
	s.agent.Write("a", "ours")
	s.Check = func(_ context.Context, dir string, _ []string) *landing.Obstacle {
		assert.Equal(t, "ours", s.person.In(dir).Git("show", "HEAD:a"))
		return nil
	}
	s.land()
	assert.NoFileExists(t, hooked)
}

func TestLandSignsWhereTheConfigAsks(t *testing.T) {
	s := newScene(t)
	s.person.Write(".git/signer", "#!/bin/sh\ncat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo signature")
	require.NoError(t, os.Chmod(s.person.Path(".git/signer"), 0o700))
	s.person.Git("config", "gpg.program", s.person.Path(".git/signer"))
	s.person.Git("config", "commit.gpgSign", "true")
	for _, s.Squash = range []bool{false, true} {
		s.agent.Write("a", s.agent.Read("a")+"more")
		assert.False(t, s.land().Unsigned)
		assert.Contains(t, s.person.Git("cat-file", "commit", "main"), "gpgsig signature")
	}
	s.person.Git("config", "gpg.program", "false")
	s.agent.Write("a", "last")
	assert.True(t, s.land().Unsigned)
}

func TestLandBringsBackNothingThatThePersonDropped(t *testing.T) {
	s := newScene(t)
	s.person.Write("secret", "")
	s.person.Write("b", "theirs")
	s.BaseCommit = s.person.Commit("second")
	s.agent.Git("reset", "-q", "--hard", "main")
	s.agent.Write("a", "ours")
	s.person.Git("rm", "-q", "secret")
	s.person.Git("commit", "-q", "--amend", "--no-edit")
	assert.Contains(t, s.refused(messages.LandConflict, "secret"), "git rebase --autostash --onto main "+s.BaseCommit[:10])

	s.agent.Git("rebase", "-q", "--autostash", "--onto", "main", s.BaseCommit)
	assert.Equal(t, 1, s.land().Files)
	s.person.Git("reset", "-q", "--hard", "HEAD^")
	s.BaseCommit = s.person.Git("rev-parse", "main")
	s.person.Git("commit", "-q", "--amend", "-m", "reworded")
	assert.Equal(t, 1, s.land().Files, "its own work can land again, and a rewrite that dropped nothing is no obstacle")
}

func TestLandIsGivenUpIfItsWorktreeCouldNotFollow(t *testing.T) {
	s := newScene(t)
	s.agent.Write("regretted", "")
	s.person.Write("b", "theirs")
	base := s.person.Commit("second")
	for _, meanwhile := range []func(){
		func() { s.agent.Commit("during the check") },
		func() { s.agent.Write("b", "theirs") },
		func() { s.person.Write(".git/worktrees/tree/MERGE_HEAD", base) },
	} {
		s.Check = func(context.Context, string, []string) *landing.Obstacle {
			meanwhile()
			return nil
		}
		_, err := landing.Land(t.Context(), s.Request)
		require.ErrorContains(t, err, "changed during the land")
		s.Squash = true
	}
	assert.Equal(t, base, s.person.Git("rev-parse", "main"))
}

func TestLandLeavesNoWorkBehindInASubmodule(t *testing.T) {
	s := newScene(t)
	module := rig.NewRepository(t, s.agent.Path("module"))
	module.Write("m", "one")
	module.Commit("one")
	s.agent.Commit("Add a module")
	s.refused(messages.LandImpossible, "module")
	module.Git("update-ref", "refs/remotes/origin/main", "HEAD")
	assert.Equal(t, 1, s.land().Files)
	module.Write("m", "two")
	s.refused(messages.LandImpossible, "module")
}
