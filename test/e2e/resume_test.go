package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/modelserver"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestResumeGoesOnOnceWithWhatWasCutOff(t *testing.T) {
	r := rig.Demo(t)
	c := r.Up()
	limited, crashed, stopped := c.Named("limited"), c.Named("crashed"), c.Named("stopped")
	for _, chat := range []*rig.Chat{crashed, stopped} {
		turn := chat.Send("SLOW 60")
		chat.Await(record.KindMessageChunk)
		chat.Send("SAY next")
		chat.KillAgent()
		assert.Equal(t, "agent_exited", turn.Failure().Reason())
	}
	r.OK("session", "stop", "stopped")
	failed := r.Run("send", "limited", "--prompt-id", "p", "LIMIT seven_day 3600 once THEN SAY finished")
	assert.Equal(t, 1, failed.Code)
	assert.Regexp(t, "weekly limit lasts until .* resume limited", failed.Stderr)
	limit := limited.Info().Limit

	r.Crash()
	c = r.Up()
	again := rig.Decode[rig.Value](t, []byte(r.Run("send", "limited", "--json", "--prompt-id", "p", "again").Stderr))
	shaped(t, again, `{"error":{"retryable":true,"limit":{"window":"seven_day","resetsAt":%d}}}`, limit.ResetsAt)
	assert.Contains(t, r.OK("show", "limited"), "weekly limit until")

	limited, crashed = c.Follow("limited"), c.Follow("crashed")
	first, second := r.Start("resume", "--all"), r.Start("resume", "--all")
	assert.Contains(t, first.Wait().Stdout+second.Wait().Stdout, "limited: waits out the weekly limit until")
	assert.Equal(t, "limited: goes on\n", r.OK("resume", "limited", "--now"))
	assert.Equal(t, "finished\n", r.OK("wait", "limited", "--print"))
	crashed.Await(record.KindMessageChunk, "next")
	crashed.Until()

	assert.Equal(t, []string{"failed", "completed"}, endings(t, limited))
	assert.Equal(t, []string{"failed", "completed", "completed"}, endings(t, crashed))
	assert.Equal(t, []string{"failed"}, endings(t, c.Find("stopped")))
	shown := r.OK("show", "crashed")
	assert.Contains(t, shown, "Resumed after a crash")
	assert.NotContains(t, shown, "> "+agent.GoOnOpening)
	assert.Equal(t, "limited: has nothing to go on with\n", r.OK("resume", "limited"))
	assert.Equal(t, 2, r.Run("resume").Code)
	assert.Equal(t, 4, r.Run("resume", "limited", "nobody").Code)
}

func TestAWaitingRunGetsItsAnswerThroughARestart(t *testing.T) {
	r := rig.Demo(t)
	r.Configure(jsonx.Object{"onLimit": "wait"})
	c := r.Up()
	chat := c.Named("a")
	send := r.Start("send", "a", "-q", "LIMIT five_hour 2 THEN SAY finished")
	send.AwaitStderr("the turn waits out the 5-hour limit until")
	chat.Send("SAY later")
	r.OK("daemon", "restart")

	result := send.Wait()
	assert.Equal(t, rig.Result{Stdout: "finished\n", Stderr: result.Stderr}, result)
	assert.Equal(t, "later\n", r.OK("wait", "a", "--print"))
	chat = r.Dial().Find("a")
	assert.Len(t, chat.Log(record.KindTurnContinued), 1)
}

func TestClaudeGoesOnAndSeesEachPromptOnce(t *testing.T) {
	const withTool, withImage, unanswered = "BASH echo ran >>count THEN LIMIT", "what is this", "HANG"
	r := rig.Claude(t).Subscribe(modelserver.Account{})
	chat := r.Up().Create(messages.ChatOptions{Name: "a", Policy: messages.PolicyApproveAll, OnLimit: messages.OnLimitWait})

	// Rejected after a tool call, and then the daemon and the agent are killed.
	sent := chat.Send(withTool)
	chat.Await(record.KindTurnWaiting)
	r.Crash()
	c := r.Up()
	chat = c.Follow("a")
	assert.Equal(t, messages.WaitsForLimit, chat.Info().WaitsFor)
	sent = chat.Submit(chat.Prompt(sent.PromptID, withTool))
	c.Do(messages.ResumeChat{SessionID: chat.ID, Now: true})
	assert.Equal(t, "Echo: "+agent.GoOn, sent.Reply())
	assert.Equal(t, "ran\n", r.Read(r.Path("count")))

	// Rejected twice before anything was done.
	r.Model.SetAccount(modelserver.Account{Week: modelserver.Window{Spent: true}})
	prompt := chat.Prompt("", withImage)
	prompt.Blocks = append(prompt.Blocks, picture(t, 8))
	sent = chat.Submit(prompt)
	chat.Await(record.KindTurnWaiting, messages.WindowSevenDay)
	c.Do(messages.ResumeChat{SessionID: chat.ID, Now: true})
	chat.Await(record.KindTurnWaiting, `"try":"anew"`)
	r.Model.SetAccount(modelserver.Account{})
	c.Do(messages.ResumeChat{SessionID: chat.ID, Now: true})
	assert.Regexp(t, `^Echo: what is this.*\[image image/png\]`, sent.Reply())

	// Killed before the model has said a word, so that only Claude Code's transcript shows the prompt.
	chat.Send(unanswered)
	require.Eventually(t, func() bool { return strings.Contains(r.Read(transcriptOf(t, r, chat)), `"`+unanswered+`"`) }, rig.Patience, 10*time.Millisecond)
	chat.KillAgent()
	r.OK("resume", "a")
	chat.Until()

	requests := r.Model.Requests()
	history, afterCrash := requests[len(requests)-1].History, agent.GoOnAfter[messages.CutOffByCrash]
	assert.Equal(t, []string{withTool, agent.GoOn, withImage, unanswered, afterCrash}, among(history, withTool, agent.GoOn, withImage, unanswered, afterCrash))
	assert.Equal(t, []string{"completed", "completed", "failed", "completed"}, endings(t, chat))
}

func TestClaudeCompactsAfterALimit(t *testing.T) {
	r := rig.Claude(t).Subscribe(modelserver.Account{})
	c := r.Up()
	chat := c.Named("a")
	chat.Say("one")
	chat.Say("two")
	r.Model.SetAccount(modelserver.Account{Week: modelserver.Window{Spent: true}})
	limit := chat.Send("/compact").Failure().Limit()
	require.NotNil(t, limit)
	assert.Equal(t, messages.WindowSevenDay, limit.Window)

	r.Model.SetAccount(modelserver.Account{})
	c.Do(messages.ResumeChat{SessionID: chat.ID, Now: true})
	chat.Await(record.KindNotice, "The conversation was compacted")
}
