package e2e

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestClaudeKilledMidTurnFailsOnceAndRemembers(t *testing.T) {
	r := rig.Claude(t)
	c := r.Up()
	chat := c.Named("victim")
	chat.Say("the word is walrus")
	c.Do(messages.SetMode{SessionID: chat.ID, ModeID: "acceptEdits"})
	c.Do(messages.SetModel{SessionID: chat.ID, ModelID: "chosen-model"})
	doomed := chat.Send("SLEEP 25")
	r.AwaitProcess("sleep 25")

	chat.KillAgent()
	assert.Regexp(t, "(?i)kill", doomed.Failure().Message)
	assert.Equal(t, messages.StatusDisconnected, chat.Info().Status)
	if _, err := os.Stat("/proc/self/environ"); err == nil { // only Linux can trace a command to its dead agent
		r.AssertGone("sleep 25")
	}

	write := "WRITE " + r.Path("unasked.txt")
	chat.Say(write)
	assert.FileExists(t, r.Path("unasked.txt"), "the mode still lets edits through")
	assert.Equal(t, "chosen-model", r.Model.Runs(write)[0].Model)
	assert.Contains(t, r.Model.Runs(write)[0].History, "the word is walrus")
	assert.Len(t, r.Model.Runs("SLEEP 25"), 1)
	assert.Equal(t, []string{"completed", "failed", "completed"}, endings(t, chat))
	assert.Empty(t, chat.Log(record.KindContextLost))
}

func TestClaudeKilledInItsFirstTurnStartsAgain(t *testing.T) {
	r := rig.Claude(t)
	chat := r.Up().Named("young")
	doomed := chat.Send("HANG")
	chat.Await(record.KindConversation) // about when its transcript is a stub that it neither resumes nor replaces
	chat.KillAgent()
	assert.Equal(t, messages.CodeInternal, doomed.Failure().Code)
	assert.Equal(t, "alive", chat.Say("SAY alive"))
}

func TestClaudeKeepsPlanModeAndModelOnRespawn(t *testing.T) {
	r := rig.Claude(t)
	c := r.Up()
	chat := c.Named("planner")
	chat.Say("before")
	c.Do(messages.SetMode{SessionID: chat.ID, ModeID: "plan"})
	c.Do(messages.SetModel{SessionID: chat.ID, ModelID: "chosen-model"})
	chat.KillAgent()

	chat.Say("after")
	const planning = "Plan mode is active"
	assert.False(t, r.Model.Runs("before")[0].Contains(planning))
	assert.True(t, r.Model.Runs("after")[0].Contains(planning))
	assert.Equal(t, "chosen-model", r.Model.Runs("after")[0].Model)
	assert.Equal(t, "plan", chat.Info().CurrentModeID)
}

func TestClaudeLostTranscriptIsAnnounced(t *testing.T) {
	r := rig.Claude(t)
	r.OK("run", "-n", "amnesiac", "remember this")
	r.OK("session", "stop", "amnesiac")
	require.NoError(t, os.RemoveAll(filepath.Join(r.UserHome, ".claude", "projects")))

	result := r.Run("send", "-q", "amnesiac", "HISTORY")
	assert.Equal(t, "History: "+agent.RecapOpening+"\n\nUser: remember this\n\nAssistant: Echo: remember this\n\nThe new message follows. | HISTORY\n", result.Stdout)
	assert.Regexp(t, "(?i)context|conversation", result.Stderr, "the loss is shown")
	assert.Len(t, r.Dial().Find("amnesiac").Log(record.KindContextLost), 1)
}

func TestClaudeDaemonKilledLosesNothingAndRepeatsNothing(t *testing.T) {
	r := rig.Claude(t)
	c := r.Up()
	c.Named("durable")
	chat := c.Follow("durable")
	done, running := chat.Prompt("done", "first"), chat.Prompt("running", "SLEEP 25")
	chat.Submit(done).Result()
	chat.Submit(running)
	r.AwaitProcess("sleep 25")
	chat.Submit(chat.Prompt("q1", "second"))
	chat.Submit(chat.Prompt("q2", "third"))

	r.SignalDaemon(syscall.SIGKILL)
	r.AssertGone("")
	<-c.Done()
	seen := chat.Seen()

	c = r.Up()
	chat = c.Follow("durable")
	logged := chat.Log()
	assertGapless(t, logged)
	for _, saw := range seen {
		assert.Equal(t, saw.Kind, logged[saw.Seq-1].Kind)
	}
	assert.Equal(t, seen.Text(), logged.Text())
	info := rig.JSON[rig.Value](r, "session", "info", "durable")
	shaped(t, info, `{"lastTurn":{"promptId":"running","status":"failed","detail":"outcome_unknown"},
		"queuePaused":true,"queue":[{"promptId":"q1","held":true},{"promptId":"q2","held":true}]}`)

	repeat := chat.Submit(done)
	assert.True(t, repeat.Duplicate)
	assert.Equal(t, "completed", repeat.Result().Outcome.Status)
	assert.NotZero(t, r.Run("send", "durable", "--prompt-id", "running", "SLEEP 25").Code, "an unknown outcome is no success")
	last := chat.Submit(chat.Prompt("q2", "third"))
	assert.True(t, last.Duplicate)

	r.OK("queue", "durable", "resume")
	assert.Equal(t, "Echo: third", last.Reply())
	for _, prompt := range []string{"first", "SLEEP 25", "second", "third"} {
		assert.Len(t, r.Model.Runs(prompt), 1, prompt)
	}
	assert.Subset(t, r.Model.Runs("third")[0].History, []string{"first", "second"})
	assert.Equal(t, []string{"completed", "failed", "completed", "completed"}, endings(t, chat))
}

func TestClaudeUnderAStubbornWrapperLeavesNoProcess(t *testing.T) {
	for name, end := range map[string]func(*rig.Rig){
		"chat stopped":   func(r *rig.Rig) { r.OK("session", "stop", "wrapped") },
		"daemon stopped": func(r *rig.Rig) { r.SignalDaemon(syscall.SIGTERM) },
		"daemon killed":  func(r *rig.Rig) { r.SignalDaemon(syscall.SIGKILL) },
	} {
		t.Run(name, func(t *testing.T) {
			r := rig.Claude(t)
			wrapper := r.Write(r.Path("wrapper.sh"), "(trap '' TERM HUP INT; exec sleep 300) &\nclaude \"$@\"\n")
			r.Configure(jsonx.Object{"harnesses": jsonx.Object{"claude": messages.Harness{Kind: messages.KindClaude, Argv: []string{"sh", wrapper}}}})
			assert.Equal(t, "Echo: hello", r.Up().Named("wrapped").Say("hello"))
			r.AwaitProcess("sleep 300")
			end(r)
			r.AssertGone("sleep 300")
			r.AssertGone("stream-json")
		})
	}
}

func TestNewChatIsRepeatedAfterACrashBeforeItsFirstRecord(t *testing.T) {
	r := rig.Demo(t)
	request := messages.NewChat{Cwd: r.Work, Options: messages.ChatOptions{Harness: r.Harness, RequestID: uuid.NewString()}}
	first, err := r.Up().NewChat(r.Context(), request)
	require.NoError(t, err)
	r.SignalDaemon(syscall.SIGTERM)
	folder := store.Store{Dir: filepath.Join(r.Home, "chats")}.Chat(first.SessionID)
	require.NoError(t, folder.Remove())
	_, err = folder.Create()
	require.NoError(t, err)

	again, err := r.Up().NewChat(r.Context(), request)
	require.NoError(t, err)
	assert.Equal(t, first.SessionID, again.SessionID)
}
