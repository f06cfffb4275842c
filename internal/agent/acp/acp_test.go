package acp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestSettingsApplyBeforeReady(t *testing.T) {
	r := greeted(t, agent.Launch{Settings: record.Settings{Mode: "plan", Model: "big", Effort: "high", Config: fields{"fast": jsonx.Raw("true")}}}, able)
	r.reply(r.next(methodNew), session)
	for _, want := range [][2]string{
		{"session/set_config_option", `{"sessionId":"s","configId":"m","value":"big"}`},
		{"session/set_config_option", `{"sessionId":"s","configId":"think","value":"high"}`},
		{"session/set_config_option", `{"sessionId":"s","configId":"fast","type":"boolean","value":true}`},
		{"session/set_mode", `{"sessionId":"s","modeId":"plan"}`},
	} {
		r.heard()
		request := r.next(want[0])
		assert.JSONEq(t, want[1], string(request.Params))
		r.reply(request, "{}")
	}
	ready := only[agent.Ready](r)
	assert.Equal(t, "plan", ready.Modes.CurrentModeID)
	assert.Equal(t, []messages.Model{{ModelID: "small"}, {ModelID: "big"}}, ready.Models)
	assert.True(t, ready.Steering)
}

func TestStartsThatFail(t *testing.T) {
	assert.Contains(t, only[agent.StartFailed](greeted(t, agent.Launch{}, `{"protocolVersion":2}`)).Err.Message, `version "2"`)
	only[agent.ResumeFailed](greeted(t, agent.Launch{Resume: "s"}, `{"protocolVersion":1}`))
	only[agent.ResumeFailed](greeted(t, agent.Launch{Resume: "s", Fork: true}, loadOnly))
	only[agent.ResumeFailed](greeted(t, agent.Launch{Resume: "s", Fork: true, ForkAt: "mark"}, able))

	r := greeted(t, agent.Launch{Resume: "s"}, able)
	r.fail(r.next(methodResume), codeNoSession)
	r.fail(r.next(methodLoad), codeNoSession)
	r.heard(agent.ResumeFailed{Reason: "no: why"})

	r = greeted(t, agent.Launch{Resume: "s"}, able)
	r.fail(r.next(methodResume), codeAuthRequired)
	r.fail(r.next(methodLoad), codeAuthRequired)
	assert.Equal(t, "the agent is not logged in (no: why). Run login. It offers: API key", only[agent.StartFailed](r).Err.Message)

	r = greeted(t, agent.Launch{Settings: record.Settings{Mode: "wild"}}, able)
	r.reply(r.next(methodNew), session)
	assert.Contains(t, only[agent.StartFailed](r).Err.Message, `no mode "wild"`)
}

func TestAForkIsReportedAtOnce(t *testing.T) {
	r := greeted(t, agent.Launch{Resume: "parent", Fork: true}, able)
	r.reply(r.next(methodFork), `{"sessionId":"child"}`)
	assert.Contains(t, r.events(), agent.Conversation{AgentSessionID: "child"})
}

func TestHistoryIsLeftOutEvenAfterTheAnswer(t *testing.T) {
	r := greeted(t, agent.Launch{Resume: "s"}, loadOnly)
	r.say(chunk(`"old"`))
	r.reply(r.next(methodLoad), "null")
	r.say(chunk(`"late"`))
	r.reply(r.next("_acpmux/ping"), "{}")
	r.say(notification(`{"sessionUpdate":"available_commands_update","availableCommands":[]}`))
	r.fail(r.next("_acpmux/ping"), messages.CodeUnknownMethod)
	events := r.events()
	require.Len(t, events, 3)
	assert.Equal(t, "s", events[0].(agent.Ready).AgentSessionID)
	assert.Equal(t, record.KindCommands, events[2].(agent.Update).Kind)
}

func TestUpdatesPassWholeInAndBetweenTurns(t *testing.T) {
	r, prompt := prompted(t)
	check := func() {
		r.say(chunk(`"a\n\"é"`))
		r.say(`{"method":"session/update","params":{"update":{"content":{"text":"b","type":"text"},"sessionUpdate":"agent_message_chunk"},"_meta":{"k":1}}}`)
		r.say(notification(`{"sessionUpdate":"novel","n":1e999}`))
		r.heard(
			agent.Update{Kind: record.KindMessageChunk, Text: "a\n\"é"},
			agent.Update{Kind: record.KindMessageChunk, Text: "b", Meta: jsonx.Raw(`{"k":1}`)},
			agent.Update{Kind: "novel", Body: jsonx.Raw(`{"sessionUpdate":"novel","n":1e999}`)},
		)
		r.say(chunk(`"c","extra":"d"`))
		assert.Contains(t, string(only[agent.Update](r).Body), `"text":"c","extra":"d"`)
	}
	check()
	r.reply(prompt, `{"stopReason":"max_tokens"}`)
	r.heard(agent.TurnEnded{PromptID: "p", StopReason: "max_tokens"})
	check()
}

func permission(id string) string {
	return `{"id":` + id + `,"method":"session/request_permission","params":{"toolCall":{"toolCallId":"c"},"options":[{"optionId":"y","kind":"allow_once"}]}}`
}

func TestPermissions(t *testing.T) {
	r, _ := prompted(t)
	r.say(notification(`{"sessionUpdate":"tool_call","toolCallId":"c","title":"ls","kind":"execute"}`))
	r.events()
	for _, id := range []string{`0`, `"0"`, `9007199254740993`} {
		r.say(permission(id))
		asked := only[agent.PermissionAsked](r)
		assert.Equal(t, messages.ToolCall{ToolCallID: "c", Title: "ls", Kind: "execute"}, asked.Request.ToolCall)
		r.send(agent.Decide{Key: asked.Key, OptionID: "y"})
		assert.Equal(t, frame{ID: jsonx.Raw(id), Result: jsonx.Raw(`{"outcome":{"optionId":"y","outcome":"selected"}}`)}, r.next(""))

		r.say(permission(id))
		key := only[agent.PermissionAsked](r).Key
		r.say(`{"method":"$/cancel_request","params":{"requestId":` + id + `}}`)
		r.heard(agent.PermissionRetracted{Key: key})
		r.send(agent.Decide{Key: key, OptionID: "y"})
		assert.Contains(t, string(r.next("").Error), "-32800")
		assert.Empty(t, r.out.Stdin)
	}
}

func TestWhatIsNotOfferedFailsAtOnce(t *testing.T) {
	r, prompt := prompted(t)
	r.say(`{"id":0,"method":"fs/write_text_file"}`)
	assert.Contains(t, string(r.next("").Error), "-32601")
	r.send(agent.SendNow{Key: "k"})
	assert.NotNil(t, only[agent.Answered](r).Err)
	r.reply(prompt, "{}")
	r.events()
	r.send(agent.Prompt{PromptID: "q", Blocks: []messages.Block{{Type: "image", Data: "AA=="}}})
	assert.Equal(t, "prompt.unsupported", only[agent.TurnEnded](r).Err.Reason())
	assert.Empty(t, r.out.Stdin)
}

func TestASteerIsSettledInsideItsTurn(t *testing.T) {
	for outcome, fate := range map[string]agent.Fate{"injected": agent.Read, "promptRequired": agent.Refused} {
		r, prompt := prompted(t)
		r.send(agent.Steer{PromptID: "x", Blocks: messages.Text("also")})
		r.send(agent.Withdraw{PromptID: "x"})
		r.reply(prompt, "{}")
		r.heard(agent.SteerFate{PromptID: "x", Fate: agent.Kept})
		r.reply(r.next("_session/steering"), `{"outcome":"`+outcome+`"}`)
		r.heard(agent.SteerFate{PromptID: "x", Fate: fate}, agent.TurnEnded{PromptID: "p", StopReason: "end_turn"})
		r.send(agent.Steer{PromptID: "y", Blocks: messages.Text("late")})
		r.heard(agent.SteerFate{PromptID: "y", Fate: agent.Refused})
	}
}

func TestALostSession(t *testing.T) {
	r, prompt := prompted(t)
	r.say(notification(`{"sessionUpdate":"available_commands_update"}`))
	r.send(agent.SetMode{Key: "k", ModeID: "plan"})
	r.reply(r.next("session/set_mode"), "{}")
	r.fail(prompt, codeNoSession)
	r.reply(r.next(methodLoad), session)
	r.reply(r.next("_acpmux/ping"), "{}")
	r.reply(r.next("session/set_mode"), "{}")
	assert.Equal(t, prompt.Params, r.next(methodPrompt).Params, "it is loaded with its mode, and prompted again")

	r, prompt = prompted(t)
	r.fail(prompt, codeNoSession)
	r.fail(r.next(methodLoad), codeNoSession)
	assert.NotNil(t, only[agent.TurnEnded](r).Err)
	assert.True(t, r.out.Quit, "a process that cannot load it ends")

	r, prompt = prompted(t)
	r.say(chunk(`"working"`))
	r.events()
	r.fail(prompt, codeNoSession)
	assert.NotNil(t, only[agent.TurnEnded](r).Err)
	assert.Empty(t, r.out.Stdin, "a prompt that had begun is not sent twice")
}

func TestWhatWaitsIsBounded(t *testing.T) {
	r, _ := prompted(t)
	for i := range 2 * maxOpen {
		r.say(permission(fmt.Sprint(i)))
		r.say(notification(fmt.Sprintf(`{"sessionUpdate":"tool_call","toolCallId":"%d"}`, i)))
		r.send(agent.Steer{PromptID: fmt.Sprint(i)})
	}
	state := r.translator.(*translator)
	assert.Equal(t, []int{maxOpen, maxOpen, maxOpen, maxOpen - 1}, []int{len(state.asked), len(state.tools), len(state.calls), len(state.turn.steers)})
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		chunk(`"a"`), chunk("\"\xff\\ud83d\""), chunk(`"a","b":"c"`), permission("0"), permission("\"\xff\""),
		notification("{\"sessionUpdate\":\r\"x\",\"y\":\"\xff\"}"),
		`{"id":4,"result":{"outcome":"injected"}}` + "\n" + `{"id":3,"result":{"usage":{}}}`,
		`{"id":3,"error":{"code":-32002}}` + "\n" + `{"id":5,"result":` + session + "}\n" + `{"id":6}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		r, _ := prompted(t)
		r.send(agent.Steer{PromptID: "x", Blocks: messages.Text("also")})
		state := r.translator.(*translator)
		for line := range strings.SplitSeq(input, "\n") {
			if quick, ok := state.scanChunk([]byte(line)); ok && state.opening.phase == open {
				var full agent.Output
				state.decode([]byte(line), &full)
				require.Equal(t, []agent.Event{quick}, full.Events)
			}
			r.say(line)
		}
		endings := 0
		for _, event := range r.events() {
			switch e := event.(type) {
			case agent.Update:
				msg := (*record.Update)(&e).AppendMsg(nil, "chat")
				require.True(t, json.Valid(msg) && utf8.Valid(msg) && !bytes.ContainsAny(msg, "\r\n"), "%q", msg)
			case agent.TurnEnded:
				endings++
			}
		}
		require.LessOrEqual(t, endings, 1)
		for line := range bytes.Lines(r.out.Stdin) {
			require.True(t, json.Valid(line))
		}
	})
}
