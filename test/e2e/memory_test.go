package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/modelserver"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func transcriptOf(t *testing.T, r *rig.Rig, chat *rig.Chat) string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(r.UserHome, ".claude", "projects", "*", chat.Info().AgentSessionID+".jsonl"))
	require.NoError(t, err)
	require.Len(t, paths, 1)
	return paths[0]
}

func runOutside(t *testing.T, r *rig.Rig, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(r.Context(), filepath.Join(r.Dir, "bin", "claude"), append([]string{"-p"}, args...)...)
	cmd.Dir, cmd.Env = r.Work, r.Env
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
}

func TestClaudeTurnAddedFromOutsideIsAnnounced(t *testing.T) {
	r := rig.Claude(t)
	c := r.Up()
	chat := c.Create(messages.ChatOptions{Name: "a", Policy: messages.PolicyApproveAll})
	chat.Say("one")
	c.Do(messages.SetModel{SessionID: chat.ID, ModelID: "sonnet"})
	chat.Say("/compact")
	chat.Say("AGENT SAY inner")
	chat.Say("two")
	assert.Empty(t, chat.Log(record.KindNote), "none of that came from outside")

	for i, outside := range []string{"beside a live agent", "beside a stopped one"} {
		runOutside(t, r, "--resume", chat.Info().AgentSessionID, outside)
		chat.Say("after")
		chat.Say("and again")
		notes := values(t, chat.Log(record.KindNote))
		require.Len(t, notes, i+1)
		assert.Contains(t, notes[i].Str("text"), outside)
		c.Do(messages.Kill{SessionID: chat.ID})
	}
	assert.Contains(t, r.OK("show", "a"), "The conversation changed outside this chat")
}

func TestClaudeConversationOutlastsTheCleanUp(t *testing.T) {
	r := rig.Claude(t)
	c := r.Up()
	chat := c.Named("a")
	chat.Say("remember the walrus")
	transcript := transcriptOf(t, r, chat)
	r.SignalDaemon(syscall.SIGTERM)

	require.NoError(t, os.Chtimes(transcript, time.Time{}, time.Now().AddDate(0, 0, -40)))
	outsider := startOutsider(t, r, filepath.Join(r.UserHome, ".claude"))
	outsider.say("hello", "Echo: hello")
	require.Eventually(t, func() bool {
		_, err := os.Stat(transcript)
		return err != nil
	}, rig.Patience, rig.Poll, "Claude Code has not cleaned up")
	outsider.kill()

	c = r.Up()
	chat = c.Find("a")
	assert.Equal(t, "History: remember the walrus | HISTORY", chat.Say("HISTORY"))
	assert.Empty(t, chat.Log(record.KindContextLost))

	c.Do(messages.Kill{SessionID: chat.ID})
	require.NoError(t, os.Remove(transcript))
	assert.Contains(t, chat.Say("HISTORY"), "User: remember the walrus", "what a person deleted stays deleted, and is retold")
	assert.Len(t, chat.Log(record.KindContextLost), 1)
}

func TestClaudeTimerFiresAfterTheIdleLimitAndARestart(t *testing.T) {
	r := rig.Claude(t)
	r.Configure(jsonx.Object{"agentIdleTimeoutMs": 2000})
	c := r.Up()
	chat := c.Named("a")
	chat.Say(`TOOL CronCreate {"cron":"* * * * *","prompt":"tick"}`)
	chat.Await(record.KindTimers, `"count":1`)
	c.Named("control").Await(record.KindStopped, "idle")
	assert.Empty(t, chat.Log(record.KindStopped))
	assert.Contains(t, r.OK("ls"), "1 timer")

	r.Crash()
	before := len(r.Model.Runs("tick"))
	r.StartDaemon() // and nobody looks at the chat
	_, fired := r.Model.Await(r.Context(), func(modelserver.Request) bool { return len(r.Model.Runs("tick")) > before })
	require.True(t, fired)

	r.OK("session", "stop", "a")
	assert.Contains(t, r.OK("ls"), "1 paused timer")
}

func TestReadChatsStayReadWithoutTheirCheckpoints(t *testing.T) {
	r := rig.Demo(t)
	r.Up().Named("read").Say("SAY seen")
	r.OK("new", "-d", "-n", "unread", "-m", "demo", "SLOW 0.5")
	r.OK("wait", "unread", "--until", "done")
	r.SignalDaemon(syscall.SIGTERM)
	checkpoints, err := filepath.Glob(filepath.Join(r.Home, "chats", "*", "checkpoint.ndjson"))
	require.NoError(t, err)
	require.Len(t, checkpoints, 2)
	for _, path := range checkpoints {
		require.NoError(t, os.Remove(path))
	}
	c := r.Up()
	assert.False(t, c.Find("read").Info().Unread)
	assert.True(t, c.Find("unread").Info().Unread)
}

func TestAnEphemeralChatGoesAfterACrash(t *testing.T) {
	r := rig.Demo(t)
	watcher := r.Up()
	watcher.Do(messages.WatchChats{})
	command := r.Start("exec", "-m", "demo", "-n", "once", "HANG")
	rig.Await(watcher, func(changed *messages.ChatChanged) bool { return changed.Session.Status == messages.StatusRunning })
	r.Crash()
	assert.Equal(t, 1, command.Wait().Code)

	watcher = r.Up()
	assert.Len(t, rig.Ask[messages.ChatList](watcher, messages.WatchChats{}).Sessions, 1, "its maker may yet come back")
	rig.Await(watcher, func(changed *messages.ChatChanged) bool { return changed.Kind == "purged" })
	assert.Empty(t, r.OK("ls"))
}

func TestAChatWhoseFolderIsGoneAcceptsNothing(t *testing.T) {
	r := rig.Demo(t)
	c := r.Up()
	chat := c.Named("a")
	chat.Say("SAY before")
	folder := filepath.Join(r.Home, "chats", chat.ID)
	require.NoError(t, os.Rename(folder, r.Path("moved")))
	for range 2 {
		result := r.Run("send", "a", "--no-wait", "--json", "SAY lost")
		assert.Equal(t, 1, result.Code)
		assert.Contains(t, result.Stderr, `"storage_failed"`)
	}
	assert.Contains(t, r.OK("ls"), "fault:")

	require.NoError(t, os.Rename(r.Path("moved"), folder))
	rig.Await(c, func(rec *messages.Record) bool { return rec.Kind == record.KindStopped })
	assert.Equal(t, "History: SAY before | HISTORY", chat.Say("HISTORY"))

	require.NoError(t, os.RemoveAll(folder))
	assert.Equal(t, "storage_failed", c.Refused(chat.Prompt("", "SAY lost")).Reason())
	assert.Equal(t, "deleted a\n", r.OK("session", "stop", "a", "--purge"))
	assert.Empty(t, r.OK("ls"))
}

func TestClaudeTimerOfAnyKindIsCountedAtOnceAndAfterACrash(t *testing.T) {
	r := rig.Claude(t)
	c := r.Up()
	for _, durable := range []bool{false, true} {
		chat := c.Create(messages.ChatOptions{Policy: messages.PolicyApproveAll})
		chat.Send(fmt.Sprintf(`TOOL CronCreate {"cron":"0 0 1 1 *","prompt":"tick","durable":%t} THEN GATE g`, durable))
		chat.Await(record.KindTimers, `"count":1`)
		chat.Await(record.KindMessageChunk, "Waiting")
		require.Eventually(t, func() bool { // Claude Code writes its transcript a little behind
			paths, _ := filepath.Glob(filepath.Join(r.UserHome, ".claude", "projects", "*", chat.Info().AgentSessionID+".jsonl"))
			return len(paths) == 1 && strings.Contains(r.Read(paths[0]), "Scheduled re")
		}, rig.Patience, rig.Poll)
		chat.KillAgent()
		chat.Await(record.KindResumed, "")
		chat.Say("SAY on")
		assert.Equal(t, 1, chat.Info().Timers, "durable: %t", durable)
		assert.Len(t, chat.Log(record.KindTimers), 1, "durable: %t", durable)
	}
}

func TestClaudeRecapWaitsForAPromptThatIsNoCommand(t *testing.T) {
	r := rig.Claude(t)
	c := r.Up()
	chat := c.Named("a")
	chat.Say("remember the walrus")
	transcript := transcriptOf(t, r, chat)
	c.Do(messages.Kill{SessionID: chat.ID})
	require.NoError(t, os.Remove(transcript))
	chat.Say("/context")
	chat.Say("SAY on")
	assert.Equal(t, 1, strings.Count(chat.Say("HISTORY"), "User: remember the walrus"))
}
