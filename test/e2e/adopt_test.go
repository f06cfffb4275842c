package e2e

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// outsider is a Claude Code that the daemon did not start.
type outsider struct {
	t     *testing.T
	id    string
	cmd   *exec.Cmd
	stdin io.WriteCloser
	file  string
}

func startOutsider(t *testing.T, r *rig.Rig, configDir string) *outsider {
	t.Helper()
	o := &outsider{t: t, id: uuid.NewString()}
	o.cmd = exec.CommandContext(t.Context(), filepath.Join(r.Dir, "bin", "claude"),
		"-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json", "--session-id", o.id)
	o.cmd.Dir, o.cmd.Env = r.Work, append([]string{"CLAUDE_CONFIG_DIR=" + configDir}, r.Env...)
	o.file = filepath.Join(configDir, "projects", "*", o.id+".jsonl")
	var err error
	o.stdin, err = o.cmd.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, o.cmd.Start())
	t.Cleanup(o.kill)
	return o
}

// say sends a prompt, and waits until the transcript holds a text.
func (o *outsider) say(prompt, until string) {
	o.t.Helper()
	_, err := o.stdin.Write(append(jsonx.Must(jsonx.Object{"type": "user", "message": jsonx.Object{"role": "user", "content": prompt}}), '\n'))
	require.NoError(o.t, err)
	o.await(until)
}

func (o *outsider) await(text string) {
	o.t.Helper()
	require.Eventually(o.t, func() bool {
		paths, _ := filepath.Glob(o.file)
		if len(paths) == 0 {
			return false
		}
		data, _ := os.ReadFile(paths[0])
		return strings.Contains(string(data), text)
	}, rig.Patience, rig.Poll)
}

func (o *outsider) kill() {
	_ = o.cmd.Process.Kill()
	_ = o.cmd.Wait()
}

func adoption(name string, adopt messages.Adoption) messages.NewChat {
	return messages.NewChat{Options: messages.ChatOptions{Name: name, Adopt: &adopt}}
}

func promptsOf(t *testing.T, chat *rig.Chat) (prompts []string) {
	t.Helper()
	for _, m := range rig.Payloads[record.Message](t, chat.Log(record.KindUserMessage)) {
		prompts = append(prompts, strings.Split(m.Client, "#")[0]+": "+m.Text)
	}
	return prompts
}

func TestClaudeAdoptedChatReadsAsItDidLiveAndResumes(t *testing.T) {
	r := rig.Claude(t)
	c, file := r.Up(), r.Write(r.Path("greeting.txt"), "hello world\n")
	live := c.Create(messages.ChatOptions{Policy: messages.PolicyApproveAll})
	live.Say("TOOL Read " + string(jsonx.Must(jsonx.Object{"file_path": file})) +
		" THEN TOOL Edit " + string(jsonx.Must(jsonx.Object{"file_path": file, "old_string": "world", "new_string": "there"})) + " THEN THINK edited")
	turn := live.Send("BASH until [ -e go ]; do sleep 0.05; done")
	live.Await(record.KindToolCall, "until")
	regretted := live.Steer("regretted words")
	live.Steer("kept words")
	require.True(t, regretted.Edit(messages.OpWithdraw).OK)
	r.Write(r.Path("go"), "")
	turn.Result()
	tools := func(chat *rig.Chat) (updates []string) {
		for _, v := range values(t, chat.Log(record.KindToolCall, record.KindToolCallUpdate)) {
			updates = append(updates, v.At("params.update").String())
		}
		return updates
	}
	id, wantTools, wantText := live.Info().AgentSessionID, tools(live), live.Log().Text()
	request := adoption("taken", messages.Adoption{AgentSessionID: id})
	require.Equal(t, live.ID, rig.Ask[messages.Opened](c, request).SessionID, "a chat already has it")
	c.Do(messages.Kill{SessionID: live.ID, Purge: true})

	opened := rig.Ask[messages.Opened](c, request)
	chat := c.Follow("taken")
	info := chat.Info()
	assert.Equal(t, []any{r.Work, messages.StatusIdle, 0, "", "kept words", id},
		[]any{info.Cwd, info.Status, info.AgentPID, info.Watching, info.LastPrompt, info.AgentSessionID})
	prompts := promptsOf(t, chat)
	require.Len(t, prompts, 3)
	assert.Equal(t, "adopt: kept words", prompts[2])
	assert.Equal(t, []string{"completed", "completed"}, endings(t, chat))
	assert.Equal(t, wantText, chat.Log().Text())
	got := tools(chat)
	require.Len(t, got, len(wantTools))
	for i := range got {
		assert.JSONEq(t, wantTools[i], got[i])
	}
	assert.Equal(t, opened.SessionID, rig.Ask[messages.Opened](r.Dial(), request).SessionID)

	assert.Equal(t, "Echo: and now", chat.Say("and now"))
	assert.True(t, r.Model.Runs("and now")[0].Contains("kept words"))
	assert.Equal(t, id, chat.Info().AgentSessionID)
}

func TestClaudeAdoptOfALiveConversation(t *testing.T) {
	r := rig.Claude(t)
	elsewhere := filepath.Join(r.Dir, "elsewhere")
	r.Configure(jsonx.Object{"harnesses": jsonx.Object{"work": jsonx.Object{
		"kind": messages.KindClaude, "argv": []string{"claude"}, "env": jsonx.Object{"CLAUDE_CONFIG_DIR": elsewhere},
	}}})
	c, o := r.Up(), startOutsider(t, r, elsewhere)
	o.say("first words", "Echo: first words")
	for _, id := range []string{o.id, "../" + o.id, "*"} {
		refusal := c.Refused(adoption("", messages.Adoption{AgentSessionID: id, Harness: "claude"}))
		assert.Equal(t, []any{messages.CodeInvalidParams, "adopt.not_found"}, []any{refusal.Code, refusal.Reason()})
	}
	assert.Equal(t, "adopt.unsupported", c.Refused(adoption("", messages.Adoption{AgentSessionID: o.id, Harness: "demo"})).Reason())
	refusal := c.Refused(adoption("", messages.Adoption{AgentSessionID: o.id, Harness: "work"}))
	assert.Equal(t, []any{messages.CodeInvalidParams, "adopt.live"}, []any{refusal.Code, refusal.Reason()})

	for _, ifLive := range []string{"fork", "open", "refuse"} {
		if ifLive == "refuse" {
			o.kill() // it leaves its registration behind
		}
		c.Do(adoption(ifLive, messages.Adoption{AgentSessionID: o.id, Harness: "work", IfLive: ifLive}))
		chat := c.Follow(ifLive)
		if ifLive == "fork" {
			o.say("later words", "Echo: later words")
		}
		chat.Say("go on " + ifLive)
		run := r.Model.Runs("go on " + ifLive)[0]
		assert.True(t, run.Contains("first words"), ifLive)
		assert.Equal(t, ifLive != "fork", run.Contains("later words"), ifLive)
		assert.Equal(t, ifLive != "fork", chat.Info().AgentSessionID == o.id, ifLive)
		c.Do(messages.Kill{SessionID: chat.ID, Purge: true})
	}
}

func TestClaudeWatchOutlivesRestartsUntilTakenOver(t *testing.T) {
	r := rig.Claude(t)
	c, o := r.Up(), startOutsider(t, r, filepath.Join(r.UserHome, ".claude"))
	o.say("one", "Echo: one")
	request := adoption("seen", messages.Adoption{AgentSessionID: o.id, Watch: true})
	assert.Equal(t, "claude", rig.Ask[messages.Opened](c, request).Chat.Watching)
	chat := c.Follow("seen")
	assert.Equal(t, []string{record.KindTurnStarted, record.KindUserMessage}, chat.Log(record.KindTurnStarted, record.KindUserMessage).Kinds())
	for _, request := range []messages.Request{
		chat.Prompt("", "hi"), messages.SetMode{SessionID: chat.ID, ModeID: "plan"}, messages.SetModel{SessionID: chat.ID, ModelID: "opus"},
	} {
		refusal := c.Refused(request)
		assert.Equal(t, []any{messages.CodeRefused, "watch.read_only"}, []any{refusal.Code, refusal.Reason()})
	}

	c.Do(messages.Fork{SessionID: chat.ID})
	fork := c.Follow("seen-fork")
	fork.Say("aside")
	assert.True(t, r.Model.Runs("aside")[0].Contains("Echo: one"))

	c.Create(messages.ChatOptions{Name: "pat", Harness: "demo"})
	o.say("pat -> you: two", "Echo: pat")
	chat.Await(record.KindMessageChunk, "Echo: pat")
	assert.Equal(t, "pat: two", chat.Info().LastPrompt)

	o.say("GATE g", `"content":"GATE g"},"uuid"`)
	chat.Await(record.KindUserMessage, "GATE g")
	r.SignalDaemon(syscall.SIGTERM)
	assert.Equal(t, messages.StatusRunning, r.Up().Find("seen").Info().Status)
	r.Crash()
	r.Model.Open("g")
	o.await("Passed.")
	c = r.Up()
	chat = c.Follow("seen")
	chat.Until(messages.UntilReady)
	assert.Contains(t, chat.Log().Text(), "Passed.")

	c.Do(messages.Kill{SessionID: chat.ID})
	assert.Equal(t, messages.StatusClosed, chat.Info().Status)
	o.say("four", "Echo: four")
	assert.Equal(t, "adopt.live", c.Refused(messages.TakeOver{SessionID: chat.ID}).Reason())
	o.kill()
	assert.Empty(t, rig.Ask[messages.Summary](c, messages.TakeOver{SessionID: chat.ID}).Watching)
	assert.Equal(t, []string{"watch: one", "watch: pat -> you: two", "watch: GATE g", "watch: four"}, promptsOf(t, chat))
	assert.Equal(t, []string{"completed", "completed", "completed", "completed"}, endings(t, chat))
	assert.Equal(t, "watch.not_watching", c.Refused(messages.TakeOver{SessionID: chat.ID}).Reason())

	assert.Equal(t, "Echo: five", chat.Say("five"))
	assert.True(t, r.Model.Runs("five")[0].Contains("Echo: four"))
	assertGapless(t, chat.Log())
}

func TestClaudeAdoptedTurnsEndAsTheyDid(t *testing.T) {
	r := rig.Claude(t)
	c := r.Up()
	live := c.Named("live")
	cancelled := live.Send("GATE g")
	live.Await(record.KindMessageChunk, "Waiting.")
	c.Do(messages.Cancel{SessionID: live.ID})
	cancelled.Result()
	require.Contains(t, live.Send("HTTP 400").Failure().Message, "400")
	live.Send("/context").Result()
	live.Say("last")
	id := live.Info().AgentSessionID
	c.Do(messages.Kill{SessionID: live.ID, Purge: true})

	c.Do(adoption("taken", messages.Adoption{AgentSessionID: id}))
	chat := c.Find("taken")
	assert.Equal(t, []string{"adopt: GATE g", "adopt: HTTP 400", "adopt: /context", "adopt: last"}, promptsOf(t, chat))
	assert.Equal(t, []string{"cancelled", "failed", "completed", "completed"}, endings(t, chat))
}

func TestPromptLineNamesAListedSender(t *testing.T) {
	r := rig.Demo(t)
	c := r.Up()
	c.Named("pat")
	chat := c.Named("me")
	r.OK("send", "me", "pat -> anyone: hello")
	assert.Equal(t, "pat: hello", chat.Info().LastPrompt)
	chat.Say("pat -> anyone: my own words")
	assert.Equal(t, "pat -> anyone: my own words", chat.Info().LastPrompt)
}
