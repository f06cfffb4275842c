package bridge

import (
	"fmt"
	"io"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestEveryKindOfOutputIsStandard(t *testing.T) {
	r := rig.Demo(t)
	e := startEditor(t, r, "--policy", "approve-all")
	id := e.create()
	script := "THINK so THEN TODO THEN EDIT THEN BASH ls THEN AGENT 0.1 THEN WORKFLOW w secs=0.1 THEN NOISE THEN SAY over"
	assert.Equal(t, "end_turn", e.stopReason(e.prompt(id, script)))
	for _, kind := range []string{"agent_thought_chunk", "plan", "tool_call", "tool_call_update", "usage_update"} {
		e.await(`{"params":{"update":{"sessionUpdate":%q}}}`, kind)
	}
	assert.Empty(t, e.prompts(), "its own prompt came back")
	chat := r.Dial().Find(id)
	assert.NotEmpty(t, chat.Log(record.KindSubagentSpawned))
	text := e.text()
	assert.True(t, strings.HasPrefix(chat.Log().Text(), text), "a subagent's words are in %q", text)
	assert.Contains(t, text, "over")
}

func TestPermissionsAndQuestionsAreAnsweredInTheEditor(t *testing.T) {
	r := rig.Demo(t)
	e := startEditor(t, r)
	id := e.create()
	turn := e.prompt(id, "BASH touch x THEN ASK")
	e.choose(e.permission(), "allow_once")
	question := e.await(`{"params":{"toolCall":{"title":"Which colour?"}}}`)
	e.choose(question, question.Str("params.options.1.optionId"))
	assert.Equal(t, "end_turn", e.stopReason(turn))

	decisions := rig.Payloads[record.PermissionDecision](t, r.Dial().Find(id).Log(record.KindPermissionDecision))
	require.Len(t, decisions, 2)
	assert.Equal(t, "allow_once", decisions[0].Outcome.OptionID)
	assert.Equal(t, map[string]string{"Which colour?": question.Str("params.options.1.name")}, decisions[1].Answers)
	assert.Zero(t, e.count("$/cancel_request"))
}

func TestAPermissionAnsweredElsewhereIsRetracted(t *testing.T) {
	r := rig.Demo(t)
	e := startEditor(t, r)
	id := e.create()
	turn := e.prompt(id, "BASH touch x")
	request := e.permission()
	r.OK("session", "allow", id)
	e.await(`{"method":"$/cancel_request","params":{"requestId":%s}}`, request.At("id"))
	e.choose(request, "reject_once")
	assert.Equal(t, "end_turn", e.stopReason(turn))
}

func TestListAndLoadReachAChatOfAnotherClient(t *testing.T) {
	r := rig.Demo(t)
	chat := r.Up().Named("other")
	first := chat.Send("BASH touch old")
	chat.Pending()
	r.OK("session", "allow", "other")
	first.Result()
	second := chat.Send("BASH touch new")
	chat.Until(messages.UntilPermission)

	e := startEditor(t, r)
	id := chat.Info().SessionID
	assert.Equal(t, []string{id}, e.call("session/list", "{}").Strs("sessions.*.sessionId"))
	e.load(id)
	assert.Equal(t, []string{"BASH touch old", "BASH touch new"}, e.prompts())
	request := e.permission()
	assert.Contains(t, request.Str("params.toolCall.title"), "touch new")
	chat.Steer("regretted").Edit("withdraw")
	chat.Steer("meant")
	e.choose(request, "allow_once")
	second.Result()
	chat.Say("SAY last")
	e.sees("last")
	assert.Equal(t, []string{"meant", "SAY last"}, e.prompts()[2:])
	assert.Equal(t, chat.Log().Text(), e.text())
	assert.Equal(t, 1, e.count("session/request_permission"))

	resumed := startEditor(t, r)
	resumed.call("session/resume", `{"sessionId":"other","cwd":%q}`, r.Work)
	resumed.stopReason(resumed.prompt("other", "SAY only"))
	assert.Equal(t, "only", resumed.text())
	resumed.await(`{"params":{"sessionId":"other"}}`)

	e.call("session/delete", `{"sessionId":%q}`, id)
	assert.Empty(t, e.call("session/list", "{}").List("sessions"))
}

func TestTheTurnOutlivesCloseAndQuit(t *testing.T) {
	r := rig.Demo(t)
	e := startEditor(t, r)
	id := e.create()
	turn := e.prompt(id, "BASH touch x THEN SAY survived")
	e.permission()
	e.call("session/close", `{"sessionId":%q}`, id)
	assert.Equal(t, "cancelled", e.stopReason(turn))
	assert.Equal(t, 1, e.count("$/cancel_request"))

	e.load(id)
	assert.Equal(t, []string{"BASH touch x THEN SAY survived"}, e.prompts())
	e.prompt(id, "SAY parting")
	e.quit()

	next := startEditor(t, r)
	next.load(id)
	next.choose(next.permission(), "allow_once")
	next.sees("survived")
	next.sees("parting")
}

func TestCancelEndsTheEditorsOwnPromptFirst(t *testing.T) {
	r := rig.Demo(t)
	chat := r.Up().Named("a")
	theirs := chat.Send("HANG")
	e := startEditor(t, r)
	e.load("a")
	queued := e.prompt("a", "SAY never")
	e.cancel("a")
	assert.Equal(t, "cancelled", e.stopReason(queued))
	assert.Equal(t, messages.StatusRunning, chat.Info().Status)
	e.cancel("a")
	assert.Equal(t, "cancelled", theirs.Result().StopReason)

	own := e.prompt("a", "HANG")
	e.cancel("a")
	assert.Equal(t, "cancelled", e.stopReason(own))
}

func TestAPromptMadeASteerElsewhereEndsInAStandardWay(t *testing.T) {
	r := rig.Demo(t)
	chat := r.Up().Named("a")
	chat.Send("SLEEP 60")
	chat.Await(record.KindToolCall)
	e := startEditor(t, r)
	e.load("a")
	turn := e.prompt("a", "mine")
	chat.Await(record.KindQueued)
	r.Dial().Do(messages.EditQueue{SessionID: "a", Op: "send_now", PromptID: chat.Info().Queue[0].PromptID})
	assert.Equal(t, "end_turn", e.stopReason(turn))
}

func TestTheBridgeOutlivesTheDaemon(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			r := rig.Demo(t)
			r.Configure(jsonx.Object{"agentGraceMs": 0})
			r.StartDaemon()
			e := startEditor(t, r)
			id := e.create()
			turn := e.prompt(id, "SAY before THEN BASH touch x")
			e.permission()
			r.SignalDaemon(signal)

			ending := e.reply(turn)
			assert.Equal(t, "end_turn", e.stopReason(e.prompt(id, "SAY after")))
			assert.Equal(t, 1, e.count("$/cancel_request"))
			chat := r.Dial().Find(id)
			results := rig.Payloads[record.TurnResult](t, chat.Log(record.KindTurnResult))
			require.Len(t, results, 2, "each prompt runs once")
			assert.Equal(t, results[0].Error, ending.Str("error.message"))
			assert.Equal(t, results[0].StopReason, ending.Str("result.stopReason"))
			assert.Equal(t, chat.Log().Text(), e.text())
			assert.Empty(t, e.prompts())
		})
	}
}

func TestAnIdleEditorWaitsForTheDaemonAndMissesNothing(t *testing.T) {
	r := rig.Demo(t)
	r.StartDaemon()
	e := startEditor(t, r)
	id := e.create()
	e.stopReason(e.prompt(id, "SAY one"))
	r.SignalDaemon(syscall.SIGTERM)
	r.Signal(e.cmd.Process.Pid, syscall.SIGSTOP)
	r.Up().Find(id).Say("SAY two")
	r.Signal(e.cmd.Process.Pid, syscall.SIGCONT)
	e.sees("two")
	assert.Equal(t, "onetwo", e.text())
	assert.Equal(t, []string{"SAY two"}, e.prompts())
}

func TestAStalledEditorHoldsNothingUpAndMissesNothing(t *testing.T) {
	r := rig.Demo(t)
	chat := r.Up().Named("a")
	e := startEditor(t, r)
	e.load("a")
	resume := make(chan struct{})
	e.stall <- resume
	want := chat.Say("FLOOD 2000000")
	close(resume)
	e.stopReason(e.prompt("a", "SAY end"))
	assert.Zero(t, strings.Compare(want+"end", e.text()), "the text differs") // Equal would print megabytes
}

func TestSettingsChangeFromBothSides(t *testing.T) {
	r := rig.Demo(t)
	r.Up().Named("a")
	e := startEditor(t, r)
	opened := e.load("a")
	require.Equal(t, []string{"mode", "model"}, opened.Strs("configOptions.*.id")[:2])
	model := opened.Str("configOptions.1.options.1.value")
	set := e.call("session/set_config_option", `{"sessionId":"a","configId":"model","value":%q}`, model)
	assert.Equal(t, model, set.Str("configOptions.1.currentValue"))
	e.call("session/set_mode", `{"sessionId":"a","modeId":"acceptEdits"}`)
	r.OK("session", "set", "a", "mode=plan")
	e.await(`{"params":{"update":{"sessionUpdate":"current_mode_update","currentModeId":"plan"}}}`)
	e.stopReason(e.prompt("a", "SETTINGS"))
	assert.Contains(t, e.text(), "mode=plan")
}

func TestBadInputGetsAnErrorAndTheBridgeGoesOn(t *testing.T) {
	r := rig.Demo(t)
	e := startEditor(t, r)
	_, err := io.WriteString(e.in, "nonsense\n\n"+`{"id":{},"method":"initialize"}`+"\n")
	require.NoError(t, err)
	e.await(`{"id":null,"error":{"code":-32700}}`)
	e.await(`{"id":null,"error":{"code":-32600}}`)
	for _, bad := range []struct {
		method, params string
		code           int
	}{
		{"_acpmux/shutdown", "{}", -32601},
		{"session/new", `{"cwd":7}`, -32602},
		{"session/new", `{"cwd":"relative"}`, -32602},
		{"session/load", `{"sessionId":"nobody"}`, -32002},
		{"session/prompt", `{"sessionId":"nobody","prompt":[]}`, -32002},
		{"session/prompt", fmt.Sprintf(`{"sessionId":%q,"prompt":[]}`, e.create()), -32602},
	} {
		assert.Equal(t, bad.code, e.reply(e.send(bad.method, "%s", bad.params)).Int("error.code"), bad)
	}
}

func TestADaemonThatCannotStartIsAnError(t *testing.T) {
	r := rig.Demo(t)
	r.Env = append(r.Env, "ACPMUX_HOME="+r.Write(r.Path("file"), ""))
	e := startEditor(t, r)
	assert.Contains(t, e.reply(e.send("session/list", "{}")).Str("error.message"), "daemon")
}
