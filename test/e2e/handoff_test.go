package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestClaudeHandoffAndBackDoublesAndLosesNothing(t *testing.T) {
	r := rig.Claude(t)
	c, configDir := r.Up(), filepath.Join(r.Dir, "it's $HOME")
	chat := c.Create(messages.ChatOptions{
		Name: "fix", Policy: messages.PolicyApproveAll, Env: map[string]string{"CLAUDE_CONFIG_DIR": configDir, "MY_TOKEN": "hush-hush"},
	})
	resume := func(command, prompt string) {
		shell := exec.CommandContext(r.Context(), "/bin/sh", "-c", strings.TrimSpace(command)+" -p '"+prompt+"'")
		shell.Dir, shell.Env = "/", r.Env
		out, err := shell.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	c.Create(messages.ChatOptions{Name: "toy", Harness: "demo"}).Say("SAY hi")
	assert.Equal(t, "handoff.unsupported", c.Refused(messages.HandOff{SessionID: "toy"}).Reason())
	assert.Equal(t, "handoff.no_conversation", c.Refused(messages.HandOff{SessionID: "fix"}).Reason())
	chat.Say("one")
	c.Do(messages.Fork{SessionID: chat.ID})
	assert.Equal(t, "handoff.no_conversation", c.Refused(messages.HandOff{SessionID: "fix-fork"}).Reason())

	before := chat.Info()
	command := r.OK("session", "handoff", "fix")
	info := chat.Info()
	assert.ErrorIs(t, syscall.Kill(before.AgentPID, 0), syscall.ESRCH)
	assert.Equal(t, "cd "+r.Work+" && CLAUDE_CONFIG_DIR='"+r.Dir+`/it'\''s $HOME' claude --resume `+info.AgentSessionID+"\n", command)
	assert.Equal(t, []any{"claude", 0, messages.StatusIdle}, []any{info.Watching, info.AgentPID, info.Status})
	assert.Equal(t, command, rig.JSON[messages.HandedOff](r, "session", "handoff", "fix").Command+"\n")
	assert.Equal(t, "watch.read_only", c.Refused(chat.Prompt("", "hi")).Reason())
	assert.Contains(t, r.Run("prune", "--older-than", "0s", "--dry-run").Stderr, "spared: fix watches a conversation")
	r.OK("archive", "fix")
	assert.NotContains(t, namesListed(r), "fix")
	resume(command, "two")
	chat = c.Follow("fix")
	require.Eventually(t, func() bool { return chat.Info().Preview == "Echo: two" }, rig.Patience, rig.Poll)
	assert.False(t, chat.Info().Archived, "a watched turn brings it back")
	r.OK("session", "take-over", "fix")
	chat.Say("back")
	assert.InDelta(t, 2**before.CostUSD, *chat.Info().CostUSD, *before.CostUSD/2, "the terminal's turn is not the chat's to pay for")

	// The second time it is at work, and its transcript has been cleaned away.
	chat.Send("BASH until [ -e go ]; do sleep 0.05; done")
	chat.Await(record.KindToolCall, "until")
	chat.Steer("unread")
	chat.Send("queued")
	refused := r.Run("session", "handoff", "fix")
	assert.Equal(t, []any{1, ""}, []any{refused.Code, refused.Stdout})
	assert.Contains(t, refused.Stderr, "--force")
	forced := r.Run("session", "handoff", "fix", "--force")
	assert.Equal(t, command, forced.Stdout)
	assert.Contains(t, forced.Stderr, "held until it is taken over: 2 prompts")
	listed := rig.JSON[messages.ConversationList](r, "adopt", "--env", "CLAUDE_CONFIG_DIR="+configDir).Conversations
	require.Len(t, listed, 1)
	assert.Equal(t, []any{"one", "fix", true, 0}, []any{listed[0].FirstWords, listed[0].Name, listed[0].Here, listed[0].LivePID})
	require.NoError(t, os.Chtimes(listed[0].Path, time.Time{}, time.Now().AddDate(0, -2, 0)))
	require.NoError(t, os.Remove(listed[0].Path))
	require.Equal(t, command, r.OK("session", "handoff", "fix"))
	r.SignalDaemon(syscall.SIGKILL)
	resume(command, "three")

	chat = r.Up().Follow("fix")
	assert.Equal(t, 2, rig.JSON[messages.Summary](r, "session", "take-over", "fix").Queued)
	assert.Equal(t, "Echo: four", chat.Say("four"))
	for _, earlier := range []string{"Echo: one", "Echo: two", "Echo: three"} {
		assert.True(t, r.Model.Runs("four")[0].Contains(earlier), earlier)
		assert.Equal(t, 1, strings.Count(chat.Log().Text(), earlier), earlier)
	}
	assert.Equal(t, []string{"completed", "completed", "completed", "cancelled", "completed", "completed"}, endings(t, chat))
	assert.Empty(t, chat.Log(record.KindNote), "the turns that it watched are not from outside")
	assert.NotContains(t, r.OK("export", "fix", "--json"), "hush-hush")
}
