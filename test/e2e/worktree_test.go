package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// checkoutIn makes the rig's Work a repository with one commit.
func checkoutIn(t *testing.T, r *rig.Rig) rig.Repository {
	t.Helper()
	repo := rig.NewRepository(t, r.Work)
	repo.Write("sub/a", "a\n")
	repo.Commit("first")
	return repo
}

func assertNoWorktree(t *testing.T, r *rig.Rig, repo rig.Repository, branches ...string) {
	t.Helper()
	assert.Equal(t, branches, strings.Fields(repo.Git("branch", "--format=%(refname:short)")))
	assert.Equal(t, 1, strings.Count(repo.Git("worktree", "list", "--porcelain"), "worktree "))
	left, _ := filepath.Glob(filepath.Join(r.Home, "worktrees", "*", "*"))
	assert.Empty(t, left)
}

func TestClaudeKeepsItsConversationFromWorktreeToFork(t *testing.T) {
	r := rig.Claude(t)
	repo, c := checkoutIn(t, r), r.Up()
	chat := c.Create(messages.ChatOptions{Name: "x", Worktree: true, Policy: messages.PolicyApproveEdits})
	own := repo.In(chat.Info().Cwd)
	write := "WRITE " + own.Path("new") + " hello"
	assert.Contains(t, chat.Say(write), "File created", "nobody is asked")

	fork := rig.JSON[messages.Summary](r, "session", "fork", "x", "y", "--worktree")
	assert.Equal(t, "?? new", repo.In(fork.Cwd).Git("status", "--short"))
	assert.Equal(t, "main", fork.Worktree.Base)
	assert.Equal(t, "History: "+write+" | HISTORY\n", r.OK("send", "y", "HISTORY"))
	assert.Empty(t, repo.Git("status", "--short"))

	require.NoError(t, os.RemoveAll(own.Dir))
	assert.Contains(t, r.Run("send", "x", "hello").Stderr, "session set x cwd=")
	assert.True(t, chat.Info().FolderGone)
	r.OK("session", "set", "x", "cwd=sub")
	assert.Equal(t, "History: "+write+" | HISTORY", chat.Say("HISTORY"))
	assert.True(t, r.Model.Saw("Primary working directory: "+r.Path("sub")))
	assert.Nil(t, chat.Info().Worktree)
}

func TestAChatThatGetsNoWorktreeSaysWhyAndLeavesNothing(t *testing.T) {
	r := rig.Demo(t)
	r.Configure(jsonx.Object{"defaultHarness": "demo", "harnesses": jsonx.Object{"broken": messages.Harness{Argv: []string{"sh", "-c", "[ -z \"$WORKS\" ] || echo >early; exit 3"}}}})
	refused := func(cause string, args ...string) {
		t.Helper()
		result := r.Run(append([]string{"new", "-n", "x"}, args...)...)
		assert.NotZero(t, result.Code)
		assert.Contains(t, result.Stderr, cause)
	}
	r.StartDaemon()
	refused("not in a git repository", "--worktree")
	repo := rig.NewRepository(t, r.Work)
	refused("no commit", "--worktree", "--base", "main")
	repo.Commit("first")
	refused(`the base "nope"`, "--worktree", "--base", "nope")
	refused("needs --worktree", "--base", "main")
	refused("git is not installed", "--worktree", "--env", "PATH=/nowhere")
	refused("before it was ready", "--worktree", "-m", "broken")
	assertNoWorktree(t, r, repo, "main")
	refused("saved as refs/heads/acpmux/x", "--worktree", "-m", "broken", "--env", "WORKS=1")
	assert.Equal(t, repo.Git("rev-parse", "HEAD"), rig.JSON[messages.Summary](r, "new", "-n", "x").BaseCommit)
}

func TestManyWorktreesAtOnceAndTheLastChatInEachRemovesIt(t *testing.T) {
	r := rig.Demo(t)
	repo, c := checkoutIn(t, r), r.Up()
	atOnce := func(n int, request func(i int) messages.Request) {
		var open []*client.Pending
		for i := range n {
			pending, err := c.Start(r.Context(), request(i))
			require.NoError(t, err)
			open = append(open, pending)
		}
		for _, pending := range open {
			require.NoError(t, pending.Wait(r.Context(), nil))
		}
	}
	const many = 8
	atOnce(many, func(i int) messages.Request {
		return messages.NewChat{Cwd: r.Path("sub"), Options: messages.ChatOptions{Name: fmt.Sprint("w", i), Harness: "demo", Worktree: true}}
	})
	atOnce(many, func(i int) messages.Request { return messages.Fork{SessionID: fmt.Sprint("w", i)} })
	shared := c.Find("w0").Info()
	assert.Equal(t, filepath.Join(shared.Worktree.Path, "sub"), shared.Cwd)
	assert.Regexp(t, "branch\tacpmux/w0\nbase\tmain\n", r.OK("session", "info", "w0-fork"))
	repo.In(shared.Cwd).Write("b", "work")
	assert.Equal(t, "deleted w0; since another chat works in it, its worktree stays at "+shared.Worktree.Path+"\n", r.OK("session", "stop", "w0", "--purge"))
	assert.Equal(t, "refs/heads/acpmux/w0", r.Wire().Call("session/delete", `{"sessionId":"w0-fork"}`).Str("_meta.acpmux.savedRef"))
	assert.Equal(t, "work", repo.Git("show", "acpmux/w0:sub/b"))

	atOnce(2*(many-1), func(i int) messages.Request {
		return messages.Kill{SessionID: fmt.Sprint("w", 1+i/2, []string{"", "-fork"}[i%2]), Purge: true}
	})
	assertNoWorktree(t, r, repo, "acpmux/w0", "main")
}

func TestAShutdownRemovesNoWorktreeAndDoctorFindsIt(t *testing.T) {
	r := rig.Demo(t)
	repo, c := checkoutIn(t, r), r.Up()
	own := repo.In(c.Create(messages.ChatOptions{Name: "x", Worktree: true, Ephemeral: true}).Info().Cwd)
	own.Write("b", "work")
	r.SignalDaemon(syscall.SIGTERM)
	r.StartDaemon()
	assert.Contains(t, r.Run("doctor").Stdout, own.Dir+" has no chat")
	assert.Contains(t, r.Run("exec", "-m", "demo", "--cwd", own.Dir, "hi").Stderr, "is saved as refs/heads/acpmux/x")
	assert.Equal(t, "work", repo.Git("show", "acpmux/x:b"))
	assertNoWorktree(t, r, repo, "acpmux/x", "main")
}

func TestACheckoutThatIsCancelledOrKilledLeavesNothing(t *testing.T) {
	r := rig.Demo(t)
	repo := checkoutIn(t, r)
	repo.Write(".gitattributes", "a filter=slow\n")
	repo.Commit("filter")
	repo.Git("config", "filter.slow.smudge", "while echo endless; do sleep 0.05; done")
	c := r.Up()
	request := messages.NewChat{Cwd: r.Work, Options: messages.ChatOptions{Name: "x", Harness: "demo", Worktree: true, RequestID: uuid.NewString()}}
	begin := func() *client.Pending {
		pending, err := c.Start(r.Context(), request)
		require.NoError(t, err)
		r.AwaitProcess("sleep 0.05")
		return pending
	}

	pending := begin()
	_ = c.Call(r.Context(), messages.CancelNewChat{RequestID: request.Options.RequestID}, nil) // the chat may never have been
	require.ErrorContains(t, pending.Wait(r.Context(), nil), "stopped")
	assertNoWorktree(t, r, repo, "main")
	r.AssertGone("echo endless")

	begin()
	r.Crash()
	r.AssertGone("echo endless")
	repo.Git("config", "--unset", "filter.slow.smudge")
	made := rig.Ask[messages.Opened](r.Up(), request).Chat
	assert.Equal(t, "acpmux/x", made.Worktree.Branch)
	assert.Empty(t, repo.In(made.Cwd).Git("status", "--short"))
}

func TestTerminalHintsAtAWorktreeWhenTheCheckoutIsInUse(t *testing.T) {
	r := rig.Demo(t)
	checkoutIn(t, r)
	r.Up().Named("first").Send("SLEEP 600")
	hinted := func(args ...string) string {
		return onTerminal(t, r, append([]string{"new", "-d", "-m", "demo"}, args...)...).end(0)
	}
	assert.Contains(t, hinted("--cwd", "sub"), "1 other chat at work (first)")
	assert.NotContains(t, hinted("--worktree"), "at work")
}

func TestAChatMovesOnlyWhenIdleAndWithinTheCallersRights(t *testing.T) {
	s := startSite(t, jsonx.Object{"webRoots": []string{"~/"}})
	r, web := s.r, s.open("")
	c := r.Dial()
	chat, loose := c.Named("a"), c.Create(messages.ChatOptions{Name: "loose", Policy: messages.PolicyApproveEdits})
	move := func(name, cwd string) rig.Value {
		return web.call("_acpmux/set_cwd", `{"sessionId":%q,"cwd":%q}`, name, cwd)
	}
	assert.Equal(t, "cwd.origin_refused", move("a", r.Home).Str("error.data.reason"))
	assert.Equal(t, "policy.origin_refused", move("loose", "~").Str("error.data.reason"))
	assert.Equal(t, r.UserHome, move("a", "~").Str("result.cwd"))
	assert.Equal(t, "bad_cwd", c.Refused(messages.SetCwd{SessionID: chat.ID, Cwd: r.Path("none")}).Reason())
	loose.Send("SLEEP 600")
	assert.Equal(t, "busy", c.Refused(messages.SetCwd{SessionID: loose.ID, Cwd: r.Home}).Reason())
	r.Crash()
	assert.Equal(t, r.UserHome, r.Up().Find("a").Info().Cwd)
}
