package agents

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/modelserver"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// helpers are what each does in its worktree. The first and the last change the same line.
var helpers = []struct{ name, harness, work string }{
	{"first", "claude", `echo first >shared.txt; git mv old.txt 'new "name".txt'; printf '\0\1\377' >./-picture.bin`},
	{"second", "codex", `echo second >'日本語 ü.txt'`},
	{"third", "claude", `echo third >shared.txt; git -c user.name=a -c user.email=a@example.com commit -qam Third; echo draft >"it's.txt"`},
}

func TestALeadsHelpersWorkInWorktreesThroughARestart(t *testing.T) {
	r := rig.Agent(t, "codex")
	repo := rig.NewRepository(t, r.Work)
	repo.Write("shared.txt", "base\n")
	repo.Write("old.txt", "a file that is renamed\n")
	repo.Commit("Begin")
	lead := r.Up().Create(messages.ChatOptions{Name: "lead", Harness: "claude", Lead: true, Policy: messages.PolicyApproveAll})

	// Each helper does its work, and then waits for a pipe to close.
	var steps []string
	for _, h := range helpers {
		pipe := filepath.Join(r.Dir, h.name)
		require.NoError(t, syscall.Mkfifo(pipe, 0o600))
		script := r.Write(pipe+".sh", h.work+"; cat "+pipe)
		steps = append(steps, "MCP acpmux spawn_chat "+string(jsonx.Must(jsonx.Object{
			"name": h.name, "harness": h.harness, "worktree": true, "prompt": "BASH sh " + script + " NEXT SAY report-of-" + h.name,
		})))
	}
	lead.Send(strings.Join(append(steps, "MCP acpmux wait_for", "SAY all in"), " THEN "))
	var pipes []*os.File
	for _, h := range helpers {
		pipes = append(pipes, openOnceRead(t, r, filepath.Join(r.Dir, h.name)))
	}
	r.OK("daemon", "restart")
	for _, pipe := range pipes {
		require.NoError(t, pipe.Close())
	}

	r.OK("wait", "lead")
	assert.Equal(t, "all in\n", r.OK("last", "lead"))
	c := r.Dial()
	assert.Equal(t, 1, c.Find("lead").Info().TurnCount, "a result that was read opens no turn")
	requests := r.Model.Requests()
	last := requests[slices.IndexFunc(requests, func(q modelserver.Request) bool { return q.Step == len(helpers)+1 })]
	heard, shown := strings.ReplaceAll(last.Messages, "SAY report-of-", ""), r.OK("show", "lead")
	for _, h := range helpers {
		assert.Equal(t, 1, strings.Count(heard, "report-of-"+h.name), h.name)
		assert.Equal(t, 1, strings.Count(shown, "╭ from "+h.name), shown)
		assert.Equal(t, lead.ID, c.Find(h.name).Info().LeadID)
	}

	assert.Eventually(t, func() bool { return len(c.Find("third").Info().Conflicts) > 0 }, rig.Patience, rig.Poll)
	assert.Equal(t, []messages.Conflict{{SessionID: c.Find("first").ID, Name: "first", Files: []string{"shared.txt"}}}, c.Find("third").Info().Conflicts)
	assert.Empty(t, c.Find("second").Info().Conflicts)
	assert.Empty(t, repo.Git("status", "--porcelain"), "the person's checkout is as it was")

	r.OK("land", "first", "--check", "test -f ./-picture.bin")
	r.OK("land", "second", "--squash")
	refused := r.Run("land", "third")
	assert.Equal(t, 1, refused.Code)
	assert.Contains(t, refused.Stderr, "shared.txt")
	for name, content := range map[string]string{
		"shared.txt": "first\n", `new "name".txt`: "a file that is renamed\n", "-picture.bin": "\x00\x01\xff", "日本語 ü.txt": "second\n",
	} {
		assert.Equal(t, content, repo.Read(name))
	}
	assert.NoFileExists(t, repo.Path("old.txt"))
	assert.Empty(t, repo.Git("status", "--porcelain"))

	folder := c.Find("third").Info().Cwd
	deleted := rig.JSON[messages.Killed](r, "session", "stop", "third", "--purge")
	assert.NoDirExists(t, folder)
	assert.Equal(t, []string{"third", "draft"}, []string{repo.Git("show", deleted.SavedRef+":shared.txt"), repo.Git("show", deleted.SavedRef+":it's.txt")})
	repo.Git("fsck", "--no-dangling")
}

// openOnceRead returns when a helper has come to its pipe.
func openOnceRead(t *testing.T, r *rig.Rig, path string) (pipe *os.File) {
	t.Helper()
	opened := assert.Eventually(t, func() bool {
		pipe, _ = os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0)
		return pipe != nil
	}, rig.Patience, rig.Poll)
	require.True(t, opened, r.OK("show", "lead"))
	return pipe
}
