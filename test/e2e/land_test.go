package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// landable is a chat whose worktree has a new file, named like the chat.
func landable(c *rig.Client, repo rig.Repository, name string) (*rig.Chat, rig.Repository) {
	chat := c.Create(messages.ChatOptions{Name: name, Worktree: true})
	tree := repo.In(chat.Info().Cwd)
	tree.Write(name, "by "+name)
	return chat, tree
}

func repositoryToLandOn(t *testing.T, r *rig.Rig) rig.Repository {
	t.Helper()
	repo := rig.NewRepository(t, r.Work)
	repo.Write(".gitignore", ".env\n")
	repo.Write(".worktreeinclude", ".env\n")
	repo.Write(".env", "secret")
	repo.Commit("first")
	return repo
}

func noScratchIsLeft(t *testing.T, r *rig.Rig) {
	t.Helper()
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		left, _ := os.ReadDir(filepath.Join(r.Home, "landing"))
		assert.Empty(t, left)
	}, rig.Patience, rig.Poll)
}

func TestLandChecksAndHandsFailuresToTheAgent(t *testing.T) {
	r := rig.Demo(t)
	repo := repositoryToLandOn(t, r)
	c := r.Up()
	a, _ := landable(c, repo, "a")
	b, tree := landable(c, repo, "b")
	c.Named("plain")
	assert.Contains(t, r.Run("land", "plain").Stderr, "has no worktree")

	failed := r.Run("land", "a", "--check", "sleep 601 & head -c 3000000 /dev/zero | tr '\\0' x; echo; echo the cause >&2; exit 7")
	assert.Equal(t, 1, failed.Code)
	assert.Contains(t, failed.Stderr, "the cause\nacpmux-actors: runtime: a was not landed: the check failed with status 7")
	assert.Less(t, len(failed.Stderr), 10_000)
	r.AssertGone("sleep 601")
	assert.Contains(t, r.Run("land", "a", "--check", "sleep 602", "--check-timeout", "0.05").Stderr, "failed to end within 50ms")
	assert.Contains(t, r.OK("land", "a", "--check", "grep -q secret .env && rm a"), "landed 1 file on main")
	assert.Equal(t, "by a", repo.Read("a"))
	assert.Contains(t, r.OK("land", "a"), "nothing to land")
	assert.Contains(t, r.OK("show", "a"), "Landed 1 file on main")
	assert.Equal(t, []string{record.KindLandFailed, record.KindLandFailed, record.KindLanded, record.KindLanded}, a.Log(record.KindLanded, record.KindLandFailed).Kinds())

	tree.Write("a", "by b")
	refusal := c.Refused(messages.Land{SessionID: "b", Fix: true})
	assert.Equal(t, messages.LandConflict, refusal.Reason())
	assert.Equal(t, []any{"a"}, refusal.Data["files"])
	b.Await(record.KindTurnResult)
	prompts := rig.Payloads[record.Message](t, b.Log(record.KindUserMessage))
	require.Len(t, prompts, 1)
	assert.Equal(t, refusal.Data["prompt"], prompts[0].Text)
	tree.Write("a", "by a")
	r.OK("land", "b", "--squash")

	b.Send("HANG")
	assert.Equal(t, messages.LandBusy, c.Refused(messages.Land{SessionID: "b"}).Reason())
	r.OK("session", "set", "plain", "cwd="+tree.Dir)
	assert.Contains(t, c.Refused(messages.Land{SessionID: "plain"}).Message, "b is still at work in the worktree of plain")
	assert.NotContains(t, r.Daemon().Stderr(), "the cause")
	noScratchIsLeft(t, r)
}

func TestAHelperLandsAfterItsLeadIsSquashed(t *testing.T) {
	r := rig.Demo(t)
	repo := repositoryToLandOn(t, r)
	_, lead := landable(r.Up(), repo, "lead")
	lead.Commit("Begin")
	r.OK("new", "-d", "-n", "helper", "-m", "demo", "--worktree", "--base", "acpmux/lead")
	helper := repo.In(r.Dial().Find("helper").Info().Cwd)
	lead.Git("rm", "-q", "lead")
	lead.Write("kept", "by lead")
	r.OK("land", "lead", "--squash")
	assert.Empty(t, r.OK("diff", "lead")+r.OK("diff", "helper"))

	helper.Write("help", "by helper")
	assert.Contains(t, r.OK("land", "helper"), "landed 1 file")
	r.OK("land", "lead", "--squash")
	assert.NoFileExists(t, repo.Path("lead"), "what the lead had removed")
	assert.Equal(t, "Add help\nBegin\nfirst", repo.Git("log", "--format=%s"))
	for _, name := range []string{"helper", "lead"} {
		assert.Empty(t, rig.JSON[messages.Killed](r, "session", "stop", name, "--purge").SavedRef)
	}
}

func TestLandIsGivenUpInMidCheck(t *testing.T) {
	r := rig.Demo(t)
	repo := repositoryToLandOn(t, r)
	first, c := repo.Git("rev-parse", "main"), r.Up()
	a, _ := landable(c, repo, "a")
	hang := func(name string) *rig.Command {
		land := r.Start("land", name, "--check", "sleep 603")
		r.AwaitProcess("sleep 603")
		return land
	}
	gaveUp := func(land *rig.Command, code int, words string) {
		result := land.Wait()
		assert.Equal(t, code, result.Code)
		assert.Contains(t, result.Stderr, words)
		r.AssertGone("sleep 603")
	}

	land := hang("a")
	landable(c, repo, "b") // a check holds up no new worktree
	assert.Equal(t, "busy", c.Refused(messages.SetCwd{SessionID: "a", Cwd: repo.Dir}).Reason())
	land.Interrupt()
	gaveUp(land, 130, "safe to land it again")
	a.Await(record.KindLandFailed, "interrupted")

	land = hang("b")
	r.OK("session", "stop", "--purge", "b")
	gaveUp(land, 1, "the chat was deleted")

	land = hang("a")
	r.SignalDaemon(syscall.SIGTERM)
	gaveUp(land, 1, "the daemon stopped")
	assert.Equal(t, first, repo.Git("rev-parse", "main"))
	noScratchIsLeft(t, r)
}

func TestLandIsWholeOrNothingAfterKill9(t *testing.T) {
	r := rig.Demo(t)
	repo := repositoryToLandOn(t, r)
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	fuse := filepath.Join(r.Dir, "fuse")
	wrapper := r.Write(filepath.Join(r.Dir, "bin", "git"), fmt.Sprintf(`#!/bin/sh
[ -e %[1]q ] && read -r pid command <%[1]q && case " $* " in *" $command "*) rm %[1]q; kill -9 "$pid" ;; esac
exec %[2]q "$@"
`, fuse, git))
	require.NoError(t, os.Chmod(wrapper, 0o700))
	_, tree := landable(r.Up(), repo, "a")

	for _, step := range []struct {
		command string
		lands   bool
	}{{"read-tree", false}, {"merge", true}, {"reset", true}} {
		tree.Write("a", step.command)
		before := repo.Git("rev-parse", "main")
		r.Write(fuse, fmt.Sprintln(r.Daemon().PID(), step.command))
		assert.Equal(t, 1, r.Run("land", "a", "--squash", "--check", "true").Code)
		r.Daemon().Wait()
		r.AssertGone("acpmux-merge")
		assert.Equal(t, step.lands, repo.Git("rev-parse", "main") != before, step.command)
		assert.Equal(t, step.lands, tree.Git("status", "--porcelain") == "", step.command)
		assert.Equal(t, repo.Git("rev-parse", "main"), tree.Git("rev-parse", "HEAD"), step.command)
		assert.Empty(t, repo.Git("status", "--porcelain"), step.command)
		r.StartDaemon()
		noScratchIsLeft(t, r)
	}
	assert.Equal(t, "reset", repo.Read("a"))
	repo.Git("fsck", "--no-dangling")
}
