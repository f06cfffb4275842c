package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// connect starts a demo daemon and returns a raw connection that has introduced itself.
func connect(t *testing.T) (*rig.Rig, *rig.Wire) {
	t.Helper()
	r := rig.Demo(t)
	r.StartDaemon()
	w := r.Wire()
	w.Call("initialize", `{"protocolVersion":1,"clientInfo":{"name":"wire","version":"1"}}`)
	return r, w
}

func create(r *rig.Rig, w *rig.Wire, name string) string {
	return w.Call("session/new", `{"cwd":%q,"mcpServers":[],"_meta":{"acpmux":{"harness":"demo","name":%q}}}`, r.Work, name).Str("sessionId")
}

func prompt(w *rig.Wire, chat, promptID, text string) int {
	return w.Send("session/prompt", `{"sessionId":%q,"prompt":[{"type":"text","text":%q}],"_meta":{"acpmux":{"promptId":%q}}}`, chat, text, promptID)
}

// notified waits for the params of a notification that has a value at a path.
func notified(w *rig.Wire, method, path string, value any) rig.Value {
	return w.AwaitFunc(func(frame rig.Value) bool { return frame.Is("method", method) && frame.Is("params."+path, value) }).At("params")
}

func accepted(w *rig.Wire, promptID string) rig.Value {
	return notified(w, "_acpmux/prompt_accepted", "promptId", promptID)
}

func logged(w *rig.Wire, chat, kinds string) rig.Value {
	return w.Call("_acpmux/events", `{"sessionId":%q,"kinds":[%s]}`, chat, kinds).At("events")
}

func TestInitializeAdvertisesWhatIsServed(t *testing.T) {
	_, w := connect(t)
	hello := w.Result(1)
	shaped(t, hello, `{"protocolVersion":1,"agentInfo":{"name":"acpmux"},"authMethods":[],
		"agentCapabilities":{"loadSession":true,"promptCapabilities":{"image":true,"audio":false,"embeddedContext":true},
			"sessionCapabilities":{"list":{},"fork":{},"close":{},"delete":{}}},
		"_meta":{"acpmux":{"origin":"local","auth":"localSocket"}}}`)
	assert.Equal(t, "acpmux-v1", hello.Str("_meta.acpmux.capabilities.0"))
	assert.Equal(t, "{}", w.Call("authenticate", `{}`).String())
	shaped(t, w.Call("_acpmux/status", `{}`), `{"capabilities":%s,"sessions":0,"liveAgents":0,"harnesses":["demo"],"peers":[],"ready":true}`,
		hello.At("_meta.acpmux.capabilities"))
	shaped(t, w.Call("_acpmux/harnesses", `{}`), `{"harnesses":{"demo":{"kind":"claude-stdio"}},"families":{},"defaults":{}}`)

	extensions := hello.Strs("_meta.acpmux.extensions")
	assert.Subset(t, extensions, []string{"_acpmux/attach", "_acpmux/wait", "_acpmux/shutdown"})
	for _, method := range extensions {
		if method != "_acpmux/shutdown" && method != "_acpmux/restart" {
			assert.NotEqual(t, -32601, w.Await("id", w.Send(method, `{}`)).Int("error.code"), method)
		}
	}
}

func TestTurnOnTheWire(t *testing.T) {
	r, w := connect(t)
	opened := w.Call("session/new", `{"cwd":%q,"mcpServers":[],"_meta":{"acpmux":{"harness":"demo","name":"a","tags":["x"]}}}`, r.Work)
	id := opened.Str("sessionId")
	shaped(t, opened, `{"modes":{"currentModeId":"default"},"_meta":{"acpmux":{"sessionId":%q,"name":"a","harness":"demo","cwd":%q,
		"status":"ready","policy":"ask","tags":["x"],"turnCount":0,"attached":1,"turn":null,"lastTurn":null,"queue":[]}}}`, id, r.Work)
	bystander := r.Wire()
	bystander.Call("_acpmux/attach", `{"sessionId":"a"}`)

	request := w.Send("session/prompt", `{"sessionId":"a","prompt":[{"type":"text","text":"SAY hi"}]}`)
	result := w.Result(request)
	promptID, turnID := result.Str("_meta.acpmux.promptId"), result.Str("_meta.acpmux.turnId")
	assert.Equal(t, "end_turn", result.Str("stopReason"))
	for _, generated := range []string{promptID, turnID} {
		assert.EqualValues(t, 7, uuid.MustParse(generated).Version())
	}
	shaped(t, accepted(w, promptID), `{"sessionId":%q,"turnId":%q,"queued":false,"state":"started"}`, id, turnID)

	var order []string
	for _, frame := range w.Frames() {
		order = append(order, frame.Str("params.state")+frame.Str("params.update.sessionUpdate"))
		if frame.Is("id", request) {
			order = append(order, "reply")
		}
	}
	assert.Equal(t, []string{"started", "agent_message_chunk", "reply"}, among(order, "started", "agent_message_chunk", "reply"))

	notified(w, "session/update", "update.sessionUpdate", "session_info_update") // the turn's last record
	log := logged(w, id, "")
	for i, rec := range log.List("") {
		shaped(t, rec, `{"sessionId":%q,"seq":%d}`, id, i+1)
	}
	turn := []string{"user_message", "turn_started", "status", "agent_message_chunk", "turn_end", "turn_result", "status"}
	kinds := log.Strs("*.kind")
	assert.Equal(t, "created", kinds[0])
	assert.Equal(t, turn, among(kinds[slices.Index(kinds, "user_message"):], turn...))

	message := notified(w, "_acpmux/event", "kind", "user_message")
	shaped(t, message, `{"dir":"mux","msg":{"text":"SAY hi","prompt":[{"type":"text","text":"SAY hi"}],"promptId":%q,"turnId":%q}}`, promptID, turnID)
	assert.Regexp(t, `^wire#[0-9a-f]{6}$`, message.Str("msg.client"))
	turnSeq := notified(w, "_acpmux/event", "kind", "turn_started").Int("seq")
	assert.Equal(t, turnSeq, result.Int("_meta.acpmux.turnSeq"))
	shaped(t, notified(bystander, "_acpmux/event", "kind", "turn_result"), `{"msg":{"status":"completed","stopReason":"end_turn","turnSeq":%d}}`, turnSeq)
	assert.Empty(t, bystander.Notified("_acpmux/prompt_accepted").List(""))

	chunk := logged(w, id, `"agent_message_chunk"`).At("0")
	shaped(t, chunk, `{"dir":"in","msg":{"jsonrpc":"2.0","method":"session/update","params":{"update":{"content":{"type":"text","text":"hi"}}}}}`)
	shaped(t, notified(w, "session/update", "update.sessionUpdate", "agent_message_chunk"),
		`{"sessionId":%q,"_meta":{"acpmux":{"seq":%d,"at":%d,"kind":"agent_message_chunk"}}}`, id, chunk.Int("seq"), chunk.Int("at"))
	shaped(t, w.Call("_acpmux/info", `{"sessionId":"a"}`), `{"status":"ready","turnCount":1,"lastPrompt":"SAY hi","preview":"hi","attached":2,
		"unread":false,"pending":[],"lastSeq":%d,"lastTurn":{"promptId":%q,"status":"completed"}}`, len(kinds), promptID)
}

func TestPaging(t *testing.T) {
	r, w := connect(t)
	create(r, w, "a")
	for _, id := range []string{"p1", "p2", "p3"} {
		turn := w.Result(prompt(w, "a", id, "SAY "+id)).Int("_meta.acpmux.turnSeq")
		w.AwaitFunc(func(frame rig.Value) bool { // the breakdown follows the answer
			return frame.Is("params.update.sessionUpdate", "session_info_update") && frame.Int("params._meta.acpmux.seq") > turn
		})
	}
	last := w.Call("_acpmux/info", `{"sessionId":"a"}`).Int("lastSeq")
	page := func(method, paging string, hasMore bool, seqs ...int) {
		t.Helper()
		got := w.Call(method, `{"sessionId":"a",%s}`, paging)
		shaped(t, got, `{"hasMore":%t,"lastSeq":%d}`, hasMore, last)
		var gotSeqs []int
		for _, rec := range got.List("events") {
			gotSeqs = append(gotSeqs, rec.Int("seq"))
		}
		assert.Equal(t, seqs, gotSeqs, "%s %s", method, paging)
	}
	page("_acpmux/events", `"limit":2`, true, 1, 2)
	page("_acpmux/attach", `"limit":2`, true, last-1, last)
	page("_acpmux/events", `"afterSeq":3,"limit":2`, true, 4, 5)
	page("_acpmux/attach", `"afterSeq":0,"limit":1`, true, 1)
	page("_acpmux/events", `"beforeSeq":6,"limit":2`, true, 4, 5)
	page("_acpmux/events", `"beforeSeq":3,"limit":2`, false, 1, 2)
	page("_acpmux/events", `"maxBytes":1`, true, 1)
	shaped(t, w.Call("_acpmux/events", `{"sessionId":"a","afterSeq":%d}`, last), `{"events":[],"hasMore":false}`)
	future := w.Refused("_acpmux/events", `{"sessionId":"a","afterSeq":%d}`, last+1)
	assert.Equal(t, -32602, future.Int("code"))
	assert.Regexp(t, "^cursor_future", future.Str("message"))

	shaped(t, w.Call("_acpmux/events", `{"sessionId":"a","kinds":["user_message"],"limit":2}`),
		`{"hasMore":true,"events":[{"msg":{"promptId":"p1"}},{"msg":{"promptId":"p2"}}]}`)
	shaped(t, w.Call("_acpmux/events", `{"sessionId":"a","kinds":["user_message"],"limit":3}`), `{"hasMore":false}`)
	assert.Equal(t, slices.Repeat([]string{"user_message", "turn_started", "agent_message_chunk", "turn_result", "session_info_update"}, 3), logged(w, "a", `"transcript"`).Strs("*.kind"))
	assert.NotContains(t, logged(w, "a", `"mux"`).Strs("*.dir"), "in")
	assert.NotContains(t, logged(w, "a", `"wire"`).Strs("*.dir"), "mux")
}

func TestAttachOptionsAndDetach(t *testing.T) {
	r, w := connect(t)
	create(r, w, "a")
	stream := r.Wire()
	stream.Call("_acpmux/attach", `{"sessionId":"a"}`)
	stream.Call("_acpmux/attach", `{"sessionId":"a","eventStream":true,"kinds":["agent_message_chunk","turn_result"]}`)
	w.Result(prompt(w, "a", "p1", "SAY one"))
	notified(stream, "_acpmux/event", "kind", "turn_result")
	assert.Equal(t, "{}", stream.Call("_acpmux/detach", `{"sessionId":"a"}`).String())
	w.Result(prompt(w, "a", "p2", "SAY two"))

	shaped(t, stream.Call("_acpmux/info", `{"sessionId":"a"}`), `{"attached":1}`)
	assert.Equal(t, []string{"agent_message_chunk", "turn_result"}, stream.Notified("_acpmux/event").Strs("*.kind"))
	assert.Empty(t, stream.Notified("session/update").List(""))
}

func TestLoadReplaysHistoryBeforeItAnswers(t *testing.T) {
	r, w := connect(t)
	id := create(r, w, "a")
	w.Result(prompt(w, "a", "p1", "SAY one"))
	w.Result(prompt(w, "a", "p2", "SAY two"))
	for _, method := range []string{"session/load", "session/resume"} {
		editor := r.Wire()
		request := editor.Send(method, `{"sessionId":"a"}`)
		shaped(t, editor.Result(request), `{"modes":{},"_meta":{"acpmux":{"sessionId":%q}}}`, id)
		var said []string
		// The last turn's breakdown may follow the reply, as a live update.
		for _, update := range editor.NotifiedBefore(request, "session/update").List("") {
			shaped(t, update, `{"sessionId":%q,"_meta":{"acpmux":{"replay":true}}}`, id)
			if text := update.Str("update.content.text"); text != "" {
				said = append(said, update.Str("update.sessionUpdate")+" "+text)
			}
		}
		assert.Equal(t, []string{"user_message_chunk SAY one", "agent_message_chunk one", "user_message_chunk SAY two", "agent_message_chunk two"}, said)
		assert.Equal(t, 2, editor.Call("_acpmux/info", `{"sessionId":"a"}`).Int("attached"))
		editor.Call("_acpmux/detach", `{"sessionId":"a"}`)
	}
}

func TestNamingAChat(t *testing.T) {
	r, w := connect(t)
	alpha := create(r, w, "walrus")
	create(r, w, "walnut")
	for _, params := range []string{`"sessionId":"` + alpha + `"`, `"sessionId":"` + alpha[:35] + `"`, `"session":"walrus"`, `"name":"walr"`} {
		assert.Equal(t, alpha, w.Call("_acpmux/info", `{%s}`, params).Str("sessionId"), params)
	}
	ambiguous := w.Refused("_acpmux/info", `{"sessionId":"wal"}`)
	shaped(t, ambiguous, `{"code":-32602,"data":{"reason":"ambiguous_session"}}`)
	assert.Len(t, ambiguous.List("data.candidates"), 2)
	unknown := w.Refused("_acpmux/info", `{"sessionId":"zebra"}`)
	assert.Equal(t, -32002, unknown.Int("code"))
	assert.Regexp(t, "^no session matches", unknown.Str("message"))

	for _, name := range []string{"walnut", ".hidden", "-flag", "a b", "../up", "é", strings.Repeat("n", 81)} {
		shaped(t, w.Refused("_acpmux/rename", `{"sessionId":"walrus","newName":%q}`, name), `{"code":-32602}`)
		shaped(t, w.Refused("session/new", `{"cwd":%q,"_meta":{"acpmux":{"harness":"demo","name":%q}}}`, r.Work, name), `{"code":-32602}`)
	}
	shaped(t, w.Call("_acpmux/rename", `{"sessionId":"walrus","newName":"wal"}`), `{"name":"wal"}`)
	assert.Equal(t, alpha, w.Call("_acpmux/info", `{"sessionId":"wal"}`).Str("sessionId"), "a whole name beats a prefix")
	shaped(t, logged(w, alpha, `"renamed"`), `[{"msg":{"from":"walrus","to":"wal"}}]`)
	create(r, w, "walrus")
}

func TestListsAndWatchers(t *testing.T) {
	r, w := connect(t)
	create(r, w, "a")
	create(r, w, "b")
	watcher := r.Wire()
	assert.Equal(t, []string{"b", "a"}, watcher.Call("_acpmux/watch", `{}`).Strs("sessions.*.name"))
	c := create(r, w, "c")
	notified(watcher, "_acpmux/session_changed", "session.name", "c")
	w.Result(prompt(w, "b", "p", "SAY hi"))
	w.Call("session/close", `{"sessionId":"b"}`)
	w.Result(prompt(w, "a", "p", "SAY hi"))
	change := notified(watcher, "_acpmux/session_changed", "session.lastTurn.status", "completed")
	assert.Equal(t, "b", change.Str("session.name"))
	assert.True(t, change.Has("kind") && change.Has("recordKind") && change.Int("seq") > 0, change)

	first := w.Call("_acpmux/sessions", `{"limit":2}`)
	assert.Equal(t, []string{"a", "b"}, first.Strs("sessions.*.name"))
	shaped(t, w.Call("_acpmux/sessions", `{"limit":2,"cursor":%s}`, first.At("nextCursor")), `{"sessions":[{"name":"c"}],"nextCursor":null}`)
	shaped(t, w.Call("_acpmux/sessions", `{"status":"closed"}`), `{"sessions":[{"name":"b"}]}`)
	shaped(t, w.Call("_acpmux/sessions", `{"excludeStatus":["closed"]}`), `{"sessions":[{"name":"a"},{"name":"c"}]}`)

	rows := w.Call("session/list", `{}`).List("sessions")
	require.Len(t, rows, 3)
	shaped(t, rows[2], `{"sessionId":%q,"cwd":%q,"title":"c","_meta":{"acpmux":{"name":"c"}}}`, c, r.Work)
	updated, err := time.Parse(time.RFC3339, rows[2].Str("updatedAt"))
	require.NoError(t, err)
	assert.EqualValues(t, rows[2].Int("_meta.acpmux.updatedAt")/1000, updated.Unix())

	assert.Equal(t, "{}", w.Call("session/delete", `{"sessionId":"c"}`).String())
	assert.JSONEq(t, `{"sessionId":"`+c+`"}`, notified(watcher, "_acpmux/session_changed", "kind", "purged").At("session").String())
}

func TestKillKeepsAChatAndPurgeDeletesIt(t *testing.T) {
	r, w := connect(t)
	id := create(r, w, "a")
	w.Result(prompt(w, "a", "p1", "first"))
	running := prompt(w, "a", "p2", "BASH true")
	permission := notified(w, "_acpmux/permission_pending", "sessionId", id).Str("permissionId")
	pid := w.Call("_acpmux/info", `{"sessionId":"a"}`).Int("agentPid")

	shaped(t, w.Call("_acpmux/kill", `{"sessionId":"a"}`), `{"sessionId":%q,"purged":false}`, id)
	_, alive := r.Process(pid)
	assert.False(t, alive)
	w.Await("id", running)
	shaped(t, w.Call("_acpmux/info", `{"sessionId":"a"}`), `{"status":"closed","pending":[],"turn":null}`)
	shaped(t, logged(w, id, `"permission_decision"`), `[{"msg":{"permissionId":%q,"outcome":{"outcome":"cancelled"}}}]`, permission)
	w.Result(prompt(w, "a", "p3", "HISTORY"))
	assert.Contains(t, w.Call("_acpmux/info", `{"sessionId":"a"}`).Str("preview"), "first")

	shaped(t, w.Call("_acpmux/kill", `{"sessionId":"a","purge":true}`), `{"purged":true}`)
	shaped(t, w.Refused("_acpmux/info", `{"sessionId":%q}`, id), `{"code":-32002}`)
	assert.NoDirExists(t, r.Home+"/chats/"+id)
}

func TestEphemeralChatGoesWithItsConnection(t *testing.T) {
	r, w := connect(t)
	w.Call("_acpmux/watch", `{}`)
	owner := r.Wire()
	id := owner.Call("session/new", `{"cwd":%q,"_meta":{"acpmux":{"harness":"demo","ephemeral":true}}}`, r.Work).Str("sessionId")
	create(r, owner, "lasting")
	prompt(owner, id, "p", "HANG")
	accepted(owner, "p")
	require.NoError(t, owner.Close())

	assert.Equal(t, id, notified(w, "_acpmux/session_changed", "kind", "purged").Str("sessionId"))
	shaped(t, w.Call("_acpmux/status", `{}`), `{"sessions":1,"liveAgents":1}`)
}

func TestWait(t *testing.T) {
	r, w := connect(t)
	a, b := create(r, w, "a"), create(r, w, "b")
	shaped(t, w.Call("_acpmux/wait", `{}`), `{"sessions":[],"timedOut":false}`)
	idle := w.Call("_acpmux/wait", `{"sessions":["a"]}`)
	shaped(t, idle, `{"resolved":true,"sessions":[{"name":"a","resolved":true,"matched":["ready"]}]}`)
	shaped(t, w.Call("_acpmux/wait", `{"sessions":["a"],"afterSeq":{%q:%d},"timeoutMs":20}`, a, idle.Int("sessions.0.stateSeq")), `{"resolved":false,"timedOut":true}`)
	shaped(t, w.Refused("_acpmux/wait", `{"sessions":["zebra"]}`), `{"code":-32002}`)

	running := w.Send("_acpmux/wait", `{"sessions":["a"],"until":["running"]}`)
	prompt(w, "a", "p1", "HANG")
	shaped(t, w.Result(running), `{"sessions":[{"matched":["running"]}]}`)
	prompt(w, "b", "p2", "BASH true")
	accepted(w, "p2")
	shaped(t, w.Call("_acpmux/wait", `{"sessions":["a","b"]}`), `{"sessions":[{"resolved":false},{"resolved":true,"matched":["permission"]}]}`)
	shaped(t, w.Call("_acpmux/wait", `{"all":true,"timeoutMs":20}`), `{"timedOut":true}`)

	all := w.Send("_acpmux/wait", `{"sessions":["a","b"],"all":true}`)
	w.Call("_acpmux/attach", `{"sessionId":"a","visible":false}`)
	w.Line(`{"jsonrpc":"2.0","method":"session/cancel","params":{"sessionId":"a"}}`)
	shaped(t, w.Result(all), `{"resolved":true,"sessions":[{"resolved":true},{"resolved":true}]}`)
	shaped(t, w.Call("_acpmux/wait", `{"sessions":["a"],"until":["done"]}`), `{"sessions":[{"unread":true}]}`)
	shaped(t, w.Call("_acpmux/attach", `{"sessionId":"a"}`), `{"session":{"unread":false}}`)

	purged := w.Send("_acpmux/wait", `{"sessions":["b"],"until":["done"]}`)
	w.Call("_acpmux/wait", `{"sessions":["b"],"until":["done"],"timeoutMs":1}`) // the first one is in place by now
	w.Call("session/delete", `{"sessionId":"b"}`)
	shaped(t, w.Result(purged), `{"sessions":[{"sessionId":%q,"status":"closed","missing":true}]}`, b)
}

func TestSettingsAreLoggedAndApplied(t *testing.T) {
	r, w := connect(t)
	create(r, w, "a")
	w.Send("session/set_mode", `{"sessionId":"a","modeId":"plan"}`)
	w.Send("session/set_model", `{"sessionId":"a","modelId":"first"}`)
	w.Result(prompt(w, "a", "p1", "SETTINGS"))
	shaped(t, w.Call("_acpmux/info", `{"sessionId":"a"}`), `{"preview":"mode=plan model=first","currentModeId":"plan","model":"first"}`)
	shaped(t, logged(w, "a", `"mode","model"`), `[{"msg":{"modeId":"plan"}},{"msg":{"modelId":"first"}}]`)

	w.Call("session/close", `{"sessionId":"a"}`)
	w.Call("session/set_model", `{"sessionId":"a","modelId":"second"}`)
	w.Result(prompt(w, "a", "p2", "SETTINGS"))
	shaped(t, w.Call("_acpmux/info", `{"sessionId":"a"}`), `{"preview":"mode=plan model=second"}`)
}

func TestAttachCanReplayWhatWasMissed(t *testing.T) {
	r, w := connect(t)
	create(r, w, "a")
	w.Result(prompt(w, "a", "p1", "SAY one"))
	w.Result(prompt(w, "a", "p2", "SAY two"))
	late := r.Wire()
	shaped(t, late.Call("_acpmux/attach", `{"sessionId":"a","replayAfter":%d}`, accepted(w, "p2").Int("afterSeq")), `{"events":[]}`)
	assert.Equal(t, []string{"two"}, among(late.Notified("session/update").Strs("*.update.content.text"), "one", "two"))
}
