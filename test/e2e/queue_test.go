package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestQueuedPromptsWaitTheirTurn(t *testing.T) {
	r, w := connect(t)
	create(r, w, "a")
	running, second, third := prompt(w, "a", "p1", "HANG"), prompt(w, "a", "p2", "SAY two"), prompt(w, "a", "p3", "SAY three")
	shaped(t, accepted(w, "p2"), `{"queued":true,"state":"queued","position":1}`)
	shaped(t, accepted(w, "p3"), `{"position":2}`)
	shaped(t, w.Call("_acpmux/info", `{"sessionId":"a"}`), `{"status":"running","turn":{"promptId":"p1"},"queued":2,"queuePaused":false,
		"queue":[{"promptId":"p2","prompt":"SAY two","held":false,"fromAgent":false},{"promptId":"p3"}]}`)

	shaped(t, w.Call("_acpmux/queue_remove", `{"sessionId":"a","promptId":"p1"}`), `{"removed":false}`)
	shaped(t, w.Call("_acpmux/queue_remove", `{"sessionId":"a","promptId":"p2"}`), `{"promptId":"p2","removed":true}`)
	shaped(t, w.Result(second), `{"stopReason":"cancelled","_meta":{"acpmux":{"promptId":"p2","withdrawn":true}}}`)
	shaped(t, w.Result(prompt(w, "a", "p2", "SAY two")), `{"_meta":{"acpmux":{"duplicate":true,"status":"withdrawn"}}}`)

	assert.Equal(t, "{}", w.Call("session/cancel", `{"sessionId":"a"}`).String())
	shaped(t, w.Result(running), `{"stopReason":"cancelled"}`)
	shaped(t, w.Result(third), `{"stopReason":"end_turn","_meta":{"acpmux":{"turnId":%q}}}`, accepted(w, "p3").Str("turnId"))
	assert.Equal(t, "{}", w.Call("session/cancel", `{"sessionId":"a"}`).String(), "even with no turn")
	shaped(t, logged(w, "a", `"queued","queue_removed","dequeued","user_message"`), `[
		{"kind":"user_message","msg":{"promptId":"p1"}},
		{"kind":"queued","msg":{"promptId":"p2","position":1}},
		{"kind":"queued","msg":{"promptId":"p3","position":2}},
		{"kind":"queue_removed","msg":{"promptId":"p2","queued":1}},
		{"kind":"dequeued","msg":{"promptId":"p3","queued":0}},
		{"kind":"user_message","msg":{"promptId":"p3"}}]`)
}

func TestFailedTurnHoldsTheQueueUntilResume(t *testing.T) {
	r, w := connect(t)
	id := create(r, w, "a")
	failing, held := prompt(w, "a", "p1", "BASH true THEN HTTP 400"), prompt(w, "a", "p2", "SAY held")
	accepted(w, "p2")
	respond(w, notified(w, "_acpmux/permission_pending", "sessionId", id), "allow_once")
	shaped(t, w.Await("id", failing), `{"error":{"code":-32603}}`)
	shaped(t, logged(w, "a", `"turn_end","turn_error","turn_result","queue_paused"`), `[{"kind":"turn_error","msg":{"code":-32603}},
		{"kind":"turn_result","msg":{"status":"failed","errorCode":-32603}},{"kind":"queue_paused","msg":{"held":["p2"]}}]`)

	w.Result(prompt(w, "a", "p3", "SAY passes"))
	shaped(t, w.Call("_acpmux/info", `{"sessionId":"a"}`), `{"queuePaused":true,"queue":[{"promptId":"p2","held":true}]}`)
	shaped(t, w.Call("_acpmux/queue_edit", `{"sessionId":"a","op":"resume"}`), `{"op":"resume","ok":true}`)
	w.Result(held)
	assert.Equal(t, []string{"p1", "p3", "p2"}, logged(w, "a", `"turn_started"`).Strs("*.msg.promptId"))
	shaped(t, w.Call("_acpmux/queue_edit", `{"sessionId":"a","op":"resume"}`), `{"ok":false}`)
	shaped(t, w.Refused("_acpmux/queue_edit", `{"sessionId":"a","op":"juggle"}`), `{"code":-32602}`)
	shaped(t, w.Await("id", prompt(w, "a", "p1", "SAY again")), `{"error":{"code":-32603}}`)
}

func TestPromptIDRunsOnce(t *testing.T) {
	r, w := connect(t)
	id := create(r, w, "a")
	shaped(t, w.Refused("session/prompt", `{"sessionId":"a","prompt":[],"_meta":{"acpmux":{"promptId":"p"}}}`), `{"code":-32602}`)
	first := prompt(w, "a", "p", "BASH true")
	asked := notified(w, "_acpmux/permission_pending", "sessionId", id)

	other := r.Wire()
	second := prompt(other, "a", "p", "BASH true")
	shaped(t, accepted(other, "p"), `{"duplicate":true,"turnId":%q}`, accepted(w, "p").Str("turnId"))
	respond(w, asked, "allow_once")
	assert.False(t, w.Result(first).Is("_meta.acpmux.duplicate", true))
	shaped(t, other.Result(second), `{"stopReason":"end_turn","_meta":{"acpmux":{"duplicate":true}}}`)
	shaped(t, w.Result(prompt(w, "a", "p", "other words")), `{"_meta":{"acpmux":{"duplicate":true,"status":"completed"}}}`)
	assert.Len(t, logged(w, "a", `"turn_started"`).List(""), 1)
}

func TestPipelinedPromptsRunInOrderAndAreRemembered(t *testing.T) {
	r, w := connect(t)
	id := create(r, w, "ordered")
	var ids []string
	var last int
	for i := range 70 {
		ids = append(ids, fmt.Sprint("p", i))
		last = prompt(w, []string{id, "ordered", "ord"}[i%3], ids[i], "SAY ok")
	}
	w.Result(last)
	assert.Equal(t, ids, logged(w, id, `"turn_started"`).Strs("*.msg.promptId"))

	r.Crash()
	r.StartDaemon()
	w = r.Wire()
	const repeated = `{"_meta":{"acpmux":{"duplicate":true,"status":"completed"}}}`
	shaped(t, w.Result(prompt(w, id, ids[70-64], "SAY ok")), repeated)
	shaped(t, w.Call("session/prompt", `{"sessionId":%q,"prompt":[{"type":"text","text":"SAY ok"}],"_meta":{"acpmux":{"promptId":"p0","resend":true}}}`, id), repeated)
	assert.Len(t, logged(w, id, `"turn_started"`).List(""), 70)
}

func TestPipelinedRequestsWakeASleepingChatInOrder(t *testing.T) {
	r, w := connect(t)
	create(r, w, "a")
	r.SignalDaemon(syscall.SIGTERM)
	r.StartDaemon()
	w = r.Wire()
	w.Send("_acpmux/set_policy", `{"sessionId":"a","policy":"approve-all"}`)
	w.Send("_acpmux/rename", `{"sessionId":"a","newName":"b"}`)
	first, second := prompt(w, "b", "p1", "HANG"), prompt(w, "b", "p2", "BASH true")
	w.Send("session/cancel", `{"sessionId":"b"}`)
	shaped(t, w.Result(first), `{"stopReason":"cancelled"}`)
	shaped(t, w.Result(second), `{"stopReason":"end_turn"}`)
}

func TestPersonsPromptGoesAheadOfAgentMessages(t *testing.T) {
	r, w := connect(t)
	create(r, w, "a")
	const message = `{"sessionId":"a","prompt":[{"type":"text","text":"SAY ok"}],"_meta":{"acpmux":{"promptId":"m","provenance":{%s}}}}`
	for _, bad := range []string{`"kind":"session_message","from":"x","to":"y"`, `"kind":"agent_message","from":"two\nlines","to":"y","msgId":"1","threadId":"1"`} {
		shaped(t, w.Refused("session/prompt", message, bad), `{"code":-32602,"data":{"reason":"provenance.value_refused"}}`)
	}

	const provenance = `"kind":"agent_message","from":"x","to":"y","msgId":"1","threadId":"2"`
	prompt(w, "a", "p1", "HANG")
	last := w.Send("session/prompt", message, provenance+`,"extra":"dropped"`)
	prompt(w, "a", "p2", "SAY ok")
	shaped(t, accepted(w, "p2"), `{"position":1}`)
	shaped(t, w.Call("_acpmux/info", `{"sessionId":"a"}`), `{"queue":[{"promptId":"p2"},{"promptId":"m","fromAgent":true}]}`)
	w.Call("session/cancel", `{"sessionId":"a"}`)
	w.Result(last)

	sent := logged(w, "a", `"user_message"`)
	assert.Equal(t, []string{"p1", "p2", "m"}, sent.Strs("*.msg.promptId"))
	assert.JSONEq(t, "{"+provenance+"}", sent.At("2.msg._meta.provenance").String())
}

func TestAPromptIdIsFoundInALongLogAndLaterRequestsKeepTheirOrder(t *testing.T) {
	r := rig.Demo(t)
	chat := r.Up().Named("a")
	for i := range 70 { // more than the chat remembers
		chat.Submit(chat.Prompt(fmt.Sprint("p", i), "SAY x")).Result()
	}
	w := r.Wire()
	send := func(id, options string) int {
		return w.Send("session/prompt", `{"sessionId":%q,"prompt":[{"type":"text","text":"SAY %s"}],"_meta":{"acpmux":{"promptId":%[2]q%s}}}`, chat.ID, id, options)
	}
	old, _, last := send("p0", `,"resend":true`), send("new", `,"resend":true`), send("last", "")
	shaped(t, w.Result(old), `{"_meta":{"acpmux":{"duplicate":true}}}`)
	w.Result(last)
	assert.Equal(t, "newlast", strings.TrimLeft(chat.Log().Text(), "x"))
}
