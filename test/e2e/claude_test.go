package e2e

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/modelserver"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestClaudeRunPrintsTheReply(t *testing.T) {
	r := rig.Claude(t)
	assert.Equal(t, rig.Result{Stdout: "Echo: hello\n"}, r.Run("run", "hello"))
	assert.Len(t, r.Model.Runs("hello"), 1)
}

func TestClaudeTwoClientsSeeTheSameRecords(t *testing.T) {
	r := rig.Claude(t)
	chat := r.Up().Create(messages.ChatOptions{Name: "shared", Policy: messages.PolicyApproveAll})
	one, two := r.Dial().Follow("shared"), r.Dial().Follow("shared")
	start := chat.Info().LastSeq

	chat.Say("BASH echo hi THEN THINK done")
	end := one.Await(record.KindTurnResult).Seq
	two.Await(record.KindTurnResult)

	logged := chat.Log().After(start)[:end-start]
	assertGapless(t, logged)
	assert.Equal(t, logged, one.Seen().After(start)[:end-start])
	assert.Equal(t, logged, two.Seen().After(start)[:end-start])
	assert.Equal(t, "done", logged.Text())
	thoughts := values(t, chat.Log(record.KindThoughtChunk))
	require.Len(t, thoughts, 1)
	assert.Equal(t, "Let me think.", thoughts[0].Str("params.update.content.text"))
}

func TestClaudeStreamsTextBeforeTheTurnEnds(t *testing.T) {
	r := rig.Claude(t)
	r.OK("new", "-d", "-n", "live")
	send := r.Start("send", "live", "GATE g")
	send.AwaitStdout("Waiting.")
	r.Model.Open("g")
	result := send.Wait()
	assert.Zero(t, result.Code)
	assert.Equal(t, "Waiting. Passed.\n", result.Stdout)
}

func TestClaudeWriteWaitsForPermissionWithNobodyAttached(t *testing.T) {
	r := rig.Claude(t)
	file := r.Path("note.txt")
	r.OK("new", "-d", "-n", "writer", "WRITE "+file+" approved")
	require.Equal(t, 2, r.Run("wait", "writer").Code)
	assert.NoFileExists(t, file)
	assert.Contains(t, r.OK("pending"), "note.txt")
	info := r.Dial().Find("writer").Info()
	assert.Equal(t, messages.StatusWaiting, info.Status)
	assert.Zero(t, info.Attached)

	r.OK("session", "allow", "writer")
	r.OK("wait", "writer")
	assert.Equal(t, "approved\n", r.Read(file))
}

func TestClaudeDeniedWriteDoesNotHappen(t *testing.T) {
	r := rig.Claude(t)
	chat := r.Up().Named("writer")
	sent := chat.Send("WRITE " + r.Path("note.txt"))
	chat.Pending()
	r.OK("session", "deny", "writer")
	sent.Result()
	assert.NoFileExists(t, r.Path("note.txt"))
	chat.Await(record.KindToolCallUpdate, `"status":"failed"`)
}

func TestClaudeToolCallsHaveTitlesAndDiffs(t *testing.T) {
	r := rig.Claude(t)
	file := r.Write(r.Path("greeting.txt"), "hello world\n")
	chat := r.Up().Create(messages.ChatOptions{Policy: messages.PolicyApproveAll})
	chat.Say(strings.Join([]string{
		"TOOL Read " + string(jsonx.Must(jsonx.Object{"file_path": file})),
		"TOOL Edit " + string(jsonx.Must(jsonx.Object{"file_path": file, "old_string": "world", "new_string": "there"})),
		"BASH cat greeting.txt",
	}, " THEN "))

	calls := values(t, chat.Log(record.KindToolCall))
	require.Len(t, calls, 3)
	read, edit, bash := calls[0].At("params.update"), calls[1].At("params.update"), calls[2].At("params.update")
	shaped(t, read, `{"kind":"read","locations":[{"path":%q}]}`, file)
	shaped(t, edit, `{"kind":"edit","content":[{"type":"diff","path":%q,"oldText":"world","newText":"there"}]}`, file)
	shaped(t, bash, `{"kind":"execute"}`)
	assert.Contains(t, edit.Str("title"), "greeting.txt")
	assert.Contains(t, bash.Str("title"), "cat greeting.txt")
	chat.Await(record.KindToolCallUpdate, bash.Str("toolCallId"), `"status":"completed"`, "hello there")
}

func TestClaudeQuestionIsForThePersonUnderAnyPolicy(t *testing.T) {
	r := rig.Claude(t)
	c := r.Up()
	chat := c.Create(messages.ChatOptions{Policy: messages.PolicyApproveAll})
	sent := chat.Send("ASK")
	pending := chat.Pending()
	require.Len(t, pending.Request.Questions, 1)
	question := pending.Request.Questions[0]
	assert.Equal(t, []messages.Choice{{Label: "Red", Description: "Warm"}, {Label: "Blue", Description: "Cool"}}, question.Options)

	answer := chat.Answer(pending, "allow_once")
	answer.Answers = map[string]string{question.Question: "Blue"}
	c.Do(answer)
	sent.Result()
	assert.True(t, r.Model.Saw(`"Which colour?"="Blue"`))
}

func TestClaudeAttachmentsReachTheModel(t *testing.T) {
	r := rig.Claude(t)
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 16, 16))))
	const pdf = "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n" +
		"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n"

	reply := r.OK("run", "-n", "files", "--attach", r.Write(r.Path("a.png"), picture.String()), "--attach", r.Write(r.Path("b.pdf"), pdf), "look")
	assert.Contains(t, reply, "[image image/png]")
	assert.Contains(t, reply, "[document application/pdf]")
	assert.True(t, r.Model.Saw(base64.StdEncoding.EncodeToString([]byte(pdf))))

	c := r.Dial()
	images := rig.Payloads[record.Message](t, c.Find("files").Log(record.KindUserMessage))[0].Images
	require.Len(t, images, 1)
	assert.Equal(t, messages.Blob{MimeType: "image/png", Data: base64.StdEncoding.EncodeToString(picture.Bytes())},
		rig.Ask[messages.Blob](c, messages.GetBlob{SessionID: "files", ID: images[0].ID}))
}

func TestClaudeCancelEndsTheTurnAndKeepsTheProcess(t *testing.T) {
	r := rig.Claude(t)
	c := r.Up()
	chat := c.Named("busy")
	pid := chat.Info().AgentPID
	for prompt, reach := range map[string]func(){
		"GATE never":               func() { chat.Await(record.KindMessageChunk, "Waiting.") },
		"SLEEP 25":                 func() { r.AwaitProcess("sleep 25") },
		"WRITE " + r.Path("x.txt"): func() { chat.Pending() },
	} {
		sent := chat.Send(prompt)
		reach()
		c.Do(messages.Cancel{SessionID: chat.ID})
		assert.Equal(t, "cancelled", sent.Result().StopReason, prompt)
	}
	r.AssertGone("sleep 25")
	assert.Equal(t, "Echo: next", chat.Say("next"))
	assert.Equal(t, []string{"cancelled", "cancelled", "cancelled", "completed"}, endings(t, chat))
	assert.Empty(t, chat.Info().Pending)
	assert.Equal(t, pid, chat.Info().AgentPID)
	assert.NoFileExists(t, r.Path("x.txt"))
}

func TestClaudeModeAndModelApplyToTheNextTurn(t *testing.T) {
	r := rig.Claude(t)
	r.OK("new", "-d", "-n", "tuned", "-m", "claude/first-model")
	chat := r.Dial().Follow("tuned")
	chat.Say("one")
	assert.Equal(t, "first-model", r.Model.Runs("one")[0].Model)

	r.OK("session", "set", "tuned", "model=second-model", "mode=acceptEdits")
	write := "WRITE " + r.Path("free.txt")
	chat.Say(write)
	assert.FileExists(t, r.Path("free.txt"))
	assert.Equal(t, "second-model", r.Model.Runs(write)[0].Model)
	assert.Equal(t, "acceptEdits", chat.Info().CurrentModeID)
	assert.Equal(t, "second-model", chat.Info().Model)

	assert.NotZero(t, r.Run("session", "set", "tuned", "mode=nonsense").Code)
	assert.Equal(t, "acceptEdits", chat.Info().CurrentModeID)
}

func TestClaudeForkStopsAtTheLastFinishedTurn(t *testing.T) {
	r := rig.Claude(t)
	c := r.Up()
	parent := c.Named("parent")
	parent.Say("shared")
	running := parent.Send("GATE g")
	parent.Await(record.KindMessageChunk, "Waiting.")

	child := c.Find(rig.Ask[messages.Opened](c, messages.Fork{SessionID: "parent", Options: messages.ForkOptions{Name: "child"}}).SessionID)
	r.Model.Open("g")
	running.Result()
	assert.Equal(t, "History: shared | HISTORY", child.Say("HISTORY"))
	child.Say("only in the child")
	assert.Equal(t, "History: shared | GATE g | HISTORY", parent.Say("HISTORY"))

	assert.Equal(t, parent.ID, child.Info().ParentID)
	assert.NotEqual(t, parent.Info().AgentSessionID, child.Info().AgentSessionID)
	assert.Equal(t, []string{"user_message", "forked", "user_message", "user_message"}, child.Log(record.KindUserMessage, record.KindForked).Kinds())
	assertGapless(t, child.Log())
}

func TestClaudeResumesAfterStopAndRestart(t *testing.T) {
	r := rig.Claude(t)
	r.OK("new", "-d", "-n", "kept")
	r.OK("session", "stop", "kept") // before any turn, so the agent has nothing to resume
	r.OK("send", "kept", "first")
	r.OK("daemon", "shutdown")
	r.AssertGone("")
	assert.Equal(t, "History: first | HISTORY\n", r.OK("send", "-q", "kept", "HISTORY"))
	assert.Empty(t, r.Dial().Find("kept").Log(record.KindContextLost))
}

func TestClaudeResumesTheConversationThatClearBegan(t *testing.T) {
	r := rig.Claude(t)
	chat := r.Up().Named("cleared")
	chat.Say("forgotten")
	chat.Send("/clear").Result()
	chat.Say("kept")
	chat.KillAgent()
	assert.Equal(t, "History: kept | HISTORY", chat.Say("HISTORY"))
}

func TestClaudeIdleAgentStopsAndResumes(t *testing.T) {
	r := rig.Claude(t)
	r.Configure(jsonx.Object{"agentIdleTimeoutMs": 300})
	c := r.Up()
	chat := c.Named("dozy")
	turn := chat.Send("SLOW 1").Result().Outcome.TurnSeq // a turn outlasts the limit unharmed
	rig.Await(c, func(r *messages.Record) bool { return r.Seq > turn && r.Kind == record.KindStopped })
	assert.Equal(t, messages.StatusIdle, chat.Info().Status)
	r.AssertGone("stream-json")
	assert.Zero(t, rig.Ask[messages.DaemonStatus](c, messages.GetStatus{}).LiveAgents)
	assert.Equal(t, "History: SLOW 1 | HISTORY", chat.Say("HISTORY"))
}

func TestClaudeModelErrorsAreShown(t *testing.T) {
	r := rig.Claude(t)
	chat := r.Up().Named("unlucky")
	assert.Equal(t, "Recovered.", chat.Say("HTTP 500 1"))
	assert.NotEmpty(t, chat.Log(record.KindRetry))

	failure := chat.Send("HTTP 400").Failure()
	assert.Equal(t, messages.CodeInternal, failure.Code)
	assert.Contains(t, failure.Message, "mock 400")
	assert.Equal(t, 1, r.Run("wait", "unlucky").Code)
	assert.Equal(t, "fine", chat.Say("SAY fine"))
}

func TestClaudeWithoutCredentialsSaysSo(t *testing.T) {
	r := rig.Claude(t)
	r.Env = slices.DeleteFunc(r.Env, func(entry string) bool { return strings.HasPrefix(entry, "ANTHROPIC_API_KEY=") })
	result := r.Run("run", "hello")
	assert.Equal(t, 1, result.Code)
	assert.Contains(t, strings.ToLower(result.Stderr), "not logged in")
}

func TestClaudePromptFromInsideAChatNamesItsSender(t *testing.T) {
	r := rig.Claude(t)
	c := r.Up()
	sender, receiver := c.Create(messages.ChatOptions{Name: "sender", Policy: messages.PolicyApproveAll}), c.Named("receiver")
	assert.Contains(t, sender.Say("BASH acpmux-actors send -q receiver ping"), "Echo: ping")
	shaped(t, values(t, receiver.Log(record.KindUserMessage))[0].At("_meta.provenance"),
		`{"kind":"session_message","from":%q,"fromName":"sender","to":%q}`, sender.ID, receiver.ID)
	assert.False(t, r.Model.Runs("ping")[0].Contains("session_message"), "provenance never reaches the agent")

	sender.Say("BASH acpmux-actors send -q receiver /clear")
	assert.Contains(t, receiver.Say("HISTORY"), "ping", "another agent's prompt runs no slash command")

	sender.Say("BASH acpmux-actors session rename @ renamed")
	assert.Equal(t, "renamed", sender.Info().Name)
}

func TestClaudeBackgroundTaskOpensATurnOfItsOwn(t *testing.T) {
	r := rig.Claude(t)
	r.Configure(jsonx.Object{"agentIdleTimeoutMs": 300})
	c := r.Up()
	chat := c.Create(messages.ChatOptions{Policy: messages.PolicyApproveAll})
	chat.Say("BGBASH until [ -e go ]; do sleep 0.05; done; sleep 1") // outlasts the idle limit
	r.Write(r.Path("go"), "")
	_, noticed := r.Model.Await(r.Context(), func(req modelserver.Request) bool { return strings.Contains(req.Prompt, "<task-notification>") })
	require.True(t, noticed)
	chat.Await(record.KindMessageChunk, "Noted: task completed.")

	assert.Equal(t, "mine", chat.Say("SAY mine"))
	results := rig.Payloads[record.TurnResult](t, chat.Log(record.KindTurnResult))
	require.Len(t, results, 3)
	assert.Empty(t, results[1].PromptID)
}
