package claude

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestRecordedSteers(t *testing.T) {
	for name, want := range map[string]string{
		"steer-read":                   "s1:read p1:end_turn",
		"steer-withdrawn":              "s1:withdrawn p1:end_turn p2:end_turn",
		"steer-withdraw-too-late":      "s1:read p1:end_turn",
		"steer-becomes-turn":           "p1:end_turn s1:read :end_turn p2:end_turn s2:read s3:read :end_turn",
		"steer-priority-later":         "s2:read s3:read p1:end_turn s1:read :end_turn",
		"interrupt-cancel-queued":      "s1:dropped s2:dropped p1:cancelled p2:end_turn",
		"interrupt-with-steers":        "p1:cancelled s1:read s2:read :end_turn",
		"mcp-reconnect-blocks-input":   "s1:read p1:cancelled s2:read :end_turn p2:end_turn",
		"send-now-interrupt":           "p1:end_turn s1:read :end_turn opened :end_turn",
		"send-now-interrupt-streaming": "p1:end_turn s1:read :end_turn",
		"send-now-no-origin":           "p1:end_turn s1:read :end_turn",
		"send-now-permission-pending":  "p1:end_turn s1:read :end_turn",
		"send-now-long-steps":          "s1:read p1:end_turn s2:read p2:end_turn s3:read p3:end_turn",
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, want, strings.Join(replay(t, name)[0].turns(), " "))
		})
	}
}

func TestSteerRaces(t *testing.T) {
	const (
		doWithdraw, doSendNow = "withdraw", "send now"
		aborted               = `{"type":"result","is_error":true,"terminal_reason":"aborted_tools","user_message_uuids":["$U"]}`
		steerResult           = `{"type":"result","user_message_uuids":["$S"]}`
	)
	state := func(s string) string { return strings.Replace(lifecycle(s), "$U", "$S", 1) }
	read, cancelled := state("started"), state("cancelled")
	yes, no := success(`{"cancelled":true}`), success(`{"cancelled":false}`)
	for name, c := range map[string]struct {
		script []string
		want   string
	}{
		"confirmed before the lifecycle": {[]string{doWithdraw, yes, cancelled}, "s:withdrawn"},
		"refused, then read":             {[]string{doWithdraw, no, read}, "s:read"},
		"refused, yet dropped unread":    {[]string{doWithdraw, ourResult, no, cancelled}, "p:end_turn s:withdrawn"},
		"read, then refused":             {[]string{doWithdraw, read, no}, "s:read"},
		"an error keeps it":              {[]string{doWithdraw, refusal("no")}, "s:kept"},
		"a second try":                   {[]string{doWithdraw, no, doWithdraw, cancelled, yes}, "s:withdrawn"},
		"a cancel wins":                  {[]string{doCancel, doWithdraw, cancelled, no}, "s:dropped"},
		"the answer is lost":             {[]string{doWithdraw, cancelled, ourResult}, "s:dropped p:end_turn"},
		"the answer comes late":          {[]string{doWithdraw, ourResult, cancelled, yes}, "p:end_turn s:withdrawn"},
		"read, then interrupted":         {[]string{read, doCancel, cancelled, aborted}, "s:read p:cancelled"},
		"an echo proves nothing":         {[]string{`{"type":"user","uuid":"$S","isReplay":true}`}, ""},
		"not taken":                      {[]string{state("refused")}, "s:refused"},
		"listed only in the result":      {[]string{`{"type":"result","user_message_uuids":["$U","$S"]}`}, "s:read p:end_turn"},
		"cancel between turns":           {[]string{ourResult, doCancel, success(`{"cancelled":["$S"]}`), cancelled}, "p:end_turn s:dropped"},
		"its turn gets no result":        {[]string{ourResult, read, doCancel, cancelled}, "p:end_turn s:read :cancelled"},
		"its turn is cancelled":          {[]string{ourResult, read, doCancel, initFrame, cancelled, steerResult}, "p:end_turn s:read :cancelled"},
		"it joins Claude's own turn":     {[]string{ourResult, initFrame, requesting, read, steerResult}, "p:end_turn opened s:read :end_turn"},
		"send now, then cancel":          {[]string{doSendNow, doCancel, aborted}, "p:cancelled"},
		"send now hides no failure":      {[]string{doSendNow, `{"type":"result","is_error":true}`}, "p:failed"},
	} {
		t.Run(name, func(t *testing.T) {
			r := inTurn(t)
			r.steer("s")
			commands := map[string]agent.Command{
				doWithdraw: agent.Withdraw{PromptID: "s"}, doSendNow: agent.SendNow{Key: "k", PromptID: "s"}, doCancel: agent.Cancel{},
			}
			for _, step := range c.script {
				if command, ok := commands[step]; ok {
					r.send(command)
				} else {
					r.read(step)
				}
			}
			assert.Equal(t, c.want, strings.Join(r.turns(), " "))
		})
	}
}

func TestWithoutLifecycleASteerIsReadAtItsEcho(t *testing.T) {
	r := ready(t)
	r.prompt("p", "hello")
	r.steer("s")
	r.read(`{"type":"system","subtype":"init"}`)
	r.send(agent.SendNow{Key: "k", PromptID: "s"})
	assert.Contains(t, one[agent.Answered](r).Err.Message, "does not offer")
	r.read(`{"type":"user","uuid":"$S","isReplay":true}`)
	assert.Equal(t, []string{"s:read"}, r.turns())

	r.send(agent.Withdraw{PromptID: "s"})
	assert.Equal(t, "user", r.sent("type"), "neither was asked for")
}

func TestSteerLines(t *testing.T) {
	r := inTurn(t)
	id := r.steer("s")
	assert.Empty(t, r.sent("priority"))
	r.send(agent.Withdraw{PromptID: "s"})
	assert.JSONEq(t, `{"subtype":"cancel_async_message","message_uuid":"`+id+`"}`, r.sent("request"))
	r.send(agent.SendNow{Key: "k", PromptID: "s"})
	assert.JSONEq(t, `{"subtype":"interrupt","send_now":true,"message_uuid":"`+id+`"}`, r.sent("request"))
	r.read(success(`{"send_now":"delivering"}`))
	assert.Equal(t, done("k"), one[agent.Answered](r))

	r.events = nil
	pdf := messages.Block{Type: "resource", Resource: &messages.Resource{MimeType: "application/pdf", Blob: "AAAA"}}
	r.send(agent.Steer{PromptID: "pdf", Blocks: []messages.Block{pdf}})
	r.send(agent.SendNow{Key: "k", PromptID: "pdf"})
	assert.Equal(t, "later", r.sent("priority"))
	assert.Contains(t, one[agent.Answered](r).Err.Message, "PDF")

	r.send(agent.Steer{PromptID: "empty"})
	assert.Equal(t, []string{"empty:refused"}, r.turns())
}
