package fleet

import (
	"crypto/sha256"
	"encoding/base64"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestCommandsTakeHostAndName(t *testing.T) {
	a, b, c := trio(t)
	assert.Regexp(t, `(?s)a\s+connected.*serving on 127.0.0.1:.*b\s+reachable.*c\s+reachable`, a.OK("fleet", "ls"))
	assert.Equal(t, "c/fix\n", b.OK("new", "-d", "-m", "demo", "--host", "c", "--cwd", c.Work, "-n", "fix"))
	assert.Equal(t, c.Work, c.Dial().Find("fix").Info().Cwd)
	assert.Equal(t, "needle\n", b.OK("send", "c/fi", "SAY needle"))
	assert.Equal(t, "once\n", b.OK("exec", "-m", "demo", "--host", "a", "SAY once"))
	assert.Equal(t, "here\n", b.OK("run", "-m", "demo", "--host", "b", "-n", "own", "SAY here"))
	assert.Equal(t, "own\n", b.OK("ensure", "b/own"))
	assert.False(t, rig.JSON[rig.Value](a.Rig, "ensure", "fix", "--host", "c").Is("created", true))
	assert.Equal(t, "c/fix2\n", a.OK("ensure", "c/fix2", "-m", "demo"))
	assert.Equal(t, "c/copy\n", a.OK("session", "fork", "c/fix", "c/copy"))
	assert.Equal(t, "renamed c/copy to c/twin\n", a.OK("session", "rename", "c/copy", "c/twin"))
	assert.Equal(t, c.Dial().Find("fix").ID, strings.TrimPrefix(a.Dial().Find("c/twin").Info().ParentID, "c/"))
	a.OK("session", "stop", "c/fix2", "--purge")
	a.lists("b/own", "c/fix", "c/twin")
	c.lists("b/own", "fix", "twin")

	for want, args := range map[string][]string{
		"c/twin": {"ls"}, "needle\n": {"last", "c/fix"}, "SAY needle": {"show", "c/fix"}, "needle": {"find", "c/fix", "NEEDLE"},
		"completed": {"history", "c/fix"}, "Messages": {"context", "c/fix"}, "tracker": {"mcp", "ls", "c/fix"},
		`"sessionId":"c/`: {"session", "tail", "c/fix"}, "c/fix": {"wait", "c/fix"}, "b/own": {"wait", "--all", "c/fix", "b/own"},
		"mode=plan": {"session", "set", "c/fix", "mode=plan"}, "docs": {"mcp", "reconnect", "c/fix", "docs"},
		"c/twin\t": {"__complete", "send", "c/t"}, "c\treachable": {"__complete", "new", "--host", ""},
	} {
		assert.Contains(t, a.OK(args...), want, args)
	}
	assert.Contains(t, a.Run("doctor").Stdout, "connected as a, with 2 other hosts")

	fails(t, a.Run("send", "c/none", "x"), 4, `"none" on c`)
	fails(t, a.Run("send", "z/fix", "x"), 4, `no host "z"`)
	fails(t, a.Run("send", "c/b/own", "x"), 2, "relays nothing further")
	fails(t, a.Run("new", "--host", "c", "--cwd", "src"), 2, "absolute path")
	fails(t, a.Run("new", "-m", "demo", "--host", "c", "--cwd", c.Path("none")), 2, "name a folder of c with --cwd")
	fails(t, a.Run("new", "--host", "c", "-n", "b/x"), 2, "--host names c")

	echo := a.OK("send", "c/fix", "--attach", a.Write(a.Path("a.bin"), "\x00\x01"))
	_, path, _ := strings.Cut(strings.TrimSpace(echo), " is stored at ")
	require.True(t, strings.HasPrefix(path, c.Home), "it is not stored where the agent is: %s", echo)
	assert.Equal(t, "\x00\x01", c.Read(path))
	c.Write(c.Path("notes.md"), "")
	found := rig.Ask[messages.Completions](b.Dial(), messages.Complete{SessionID: "c/fix", Kind: messages.CompleteFile, Query: "nmd"})
	assert.Equal(t, []messages.Completion{{Name: "notes.md"}}, found.Items)
}

func TestSteerSentOnAIsWithdrawnFromBInAChatOnC(t *testing.T) {
	a, b, c := trio(t)
	local := c.Dial().Named("x")
	turn := local.Send("SLEEP 600")
	local.Await(record.KindToolCall)
	steer := a.Dial().Find("c/x").Steer("use tabs")
	assert.Equal(t, "c/"+local.ID, steer.SessionID)
	assert.Contains(t, b.OK("queue", "c/x"), "use tabs")
	assert.Equal(t, "use tabs\n", b.OK("withdraw", "c/x"))
	assert.Equal(t, "withdrawn", steer.Result().StopReason)
	b.OK("session", "cancel", "c/x")
	assert.Equal(t, "cancelled", turn.Result().StopReason)
	assert.NotContains(t, local.Say("HISTORY"), "use tabs")
}

func TestPermissionIsAnnouncedOnceAndAnsweredFromAnotherHost(t *testing.T) {
	a, b, c := trio(t)
	local := c.Dial().Named("x")
	attached, watcher := a.Dial(), a.Dial()
	attached.Do(messages.WatchChats{})
	watcher.Do(messages.WatchChats{})
	chat := attached.Follow("c/x")
	ask := func() {
		turn := local.Send("BASH make")
		rig.Await(watcher, func(p *messages.PermissionPending) bool { return p.TurnID == turn.TurnID && p.SessionID == chat.ID })
		assert.Equal(t, 2, b.Run("wait", "c/x").Code)
		assert.Contains(t, b.OK("pending"), "c/x")
		b.OK("session", "allow", "c/x")
		assert.Contains(t, turn.Reply(), "Done.")
	}
	ask()
	attached.Do(messages.Detach{SessionID: "c/x"})
	ask()
	attached.Follow("c/x")
	c.OK("session", "stop", "x", "--purge")
	rig.Await(attached, func(e *messages.ChatChanged) bool { return e.Kind == "purged" })
	a.lists()
	assert.Equal(t, messages.CodeNotFound, attached.Refused(messages.GetInfo{SessionID: chat.ID}).Code) // both ways have now said all

	var ways []string
	for _, pending := range rig.Events[*messages.PermissionPending](attached) {
		ways = append(ways, pending.Via)
	}
	assert.Equal(t, []string{"attach", "watch"}, ways)
	assert.Len(t, slices.DeleteFunc(rig.Events[*messages.ChatChanged](attached), func(e *messages.ChatChanged) bool { return e.Kind != "purged" }), 1)
}

func TestLargeMessagesAreRelayedWhole(t *testing.T) {
	_, b, c := trio(t)
	c.OK("new", "-d", "-m", "demo", "-n", "x")
	local, remote := c.Dial().Find("x"), b.Dial().Follow("c/x")
	remote.Say("BIG 10000000")
	relayed := slices.MaxFunc(remote.Seen(), func(x, y messages.Record) int { return len(x.Msg) - len(y.Msg) }).Msg
	assert.Greater(t, len(relayed), 10_000_000)
	assert.Positive(t, strings.Index(c.Read(filepath.Join(c.Home, "chats", local.ID, "events.ndjson")), string(relayed)), "the log has no such record")

	prompt, file := remote.Prompt("", "SAY got it"), strings.Repeat("é0123456789\n", 100_000)
	prompt.Blocks = append(prompt.Blocks, messages.Block{Type: "resource", Resource: &messages.Resource{URI: "file:///f", Text: file}})
	assert.Equal(t, "got it", remote.Submit(prompt).Reply())
	id := rig.Payloads[rig.Value](t, local.Log(record.KindUserMessage))[1].Str("prompt.1.blobId")
	stored, err := base64.StdEncoding.DecodeString(b.Wire().Call("_acpmux/blob", `{"sessionId":"c/x","id":%q}`, id).Str("data"))
	require.NoError(t, err)
	assert.Equal(t, sha256.Sum256([]byte(file)), sha256.Sum256(stored))
}

func TestDuplicateWorkflowIsFoundAcrossHosts(t *testing.T) {
	a, b, c := trio(t)
	watch := a.Start("workflows", "--watch")
	b.Dial().Named("x").Say(`WORKFLOW audit secs=600 {"pr":1}`)
	c.Dial().Named("y").Say(`WORKFLOW audit secs=600 {"pr":1}`)
	c.Dial().Named("z").Say(`WORKFLOW audit secs=600 {"pr":2}`)
	for _, text := range []string{"duplicate of b/x", "duplicate of c/y", "c/z"} {
		watch.AwaitStdout(text)
	}
	twins := func() map[string]int {
		counts := map[string]int{}
		for _, w := range rig.JSON[messages.WorkflowList](a.Rig, "workflows").Workflows {
			counts[w.ChatName] = len(w.DuplicateOf)
		}
		return counts
	}
	assert.Equal(t, map[string]int{"b/x": 1, "c/y": 1, "c/z": 0}, twins())
	a.OK("workflows", "stop", "c/y")
	watch.AwaitStdout("cancelled")
	assert.Equal(t, map[string]int{"b/x": 0, "c/z": 0}, twins())

	c.link.cut()
	watch.AwaitStderr("unreachable, so their workflows are missing: c")
	watch.Interrupt()
	assert.NotContains(t, watch.Wait().Stdout, "gone")
}

func TestACPClientLoadsAndPromptsARemoteChat(t *testing.T) {
	a, _, c := trio(t)
	local := c.Dial().Named("x")
	local.Say("SAY before")
	id := "c/" + local.ID
	a.lists("c/x")
	w := a.Wire()
	assert.Equal(t, []string{id}, w.Call("session/list", `{}`).Strs("sessions.*.sessionId"))
	w.Call("session/load", `{"sessionId":%q,"cwd":"/","mcpServers":[]}`, id)
	assert.Equal(t, "end_turn", w.Call("session/prompt", `{"sessionId":%q,"prompt":[{"type":"text","text":"SAY after"}]}`, id).Str("stopReason"))
	updates := w.Notified("session/update")
	assert.Equal(t, "SAY beforebeforeafter", strings.Join(updates.Strs("*.update.content.text"), ""))
	assert.Equal(t, []string{id}, slices.Compact(updates.Strs("*.sessionId")))
}

func TestLabelsAndProvenanceNameTheHost(t *testing.T) {
	a, b, c := trio(t)
	local := c.Dial().Named("x")
	caller, env := b.inside("boss")
	c.lists("x", "b/boss")

	b.OK("send", "c/x", "SAY from a shell")
	_, err := b.page(true).Prompt(b.Context(), messages.Prompt{SessionID: "c/x", Blocks: messages.Text("SAY from the page")})
	require.NoError(t, err)
	b.Env = append(b.Env, env...)
	b.OK("send", "c/x", "SAY from a chat")
	sent := rig.Payloads[rig.Value](t, local.Log(record.KindUserMessage))
	require.Len(t, sent, 3)
	assert.Regexp(t, `^acpmux-peer#\w{6}$`, sent[0].Str("client"))
	assert.Regexp(t, `^page#\w{6}@b$`, sent[1].Str("client"))
	assert.False(t, sent[0].Has("_meta.provenance") || sent[1].Has("_meta.provenance"))
	assert.JSONEq(t, `{"kind":"session_message","from":"b/`+caller.SessionID+`","fromName":"b/boss","to":"`+local.ID+`"}`, sent[2].At("_meta.provenance").String())

	// Each host links the card to the sender as it knows it.
	for viewer, want := range map[*host]string{a: "b/" + caller.SessionID, b: caller.SessionID, c: "b/" + caller.SessionID} {
		var parts []messages.Part
		for _, row := range rig.Ask[messages.Transcript](viewer.Dial(), messages.ReadTranscript{SessionID: "c/x"}).Rows {
			if row.Prompt != nil {
				parts = append(parts, row.Prompt.Parts...)
			}
		}
		require.Len(t, parts, 3)
		assert.Empty(t, parts[1].From)
		assert.Equal(t, []string{"b/boss", want}, []string{parts[2].From, parts[2].FromID}, viewer.name)
	}

	forged := messages.Prompt{SessionID: "c/x", Blocks: messages.Text("hi")}
	forged.Options.Provenance = &messages.Provenance{Kind: "session_message", From: "b/" + caller.SessionID, FromName: "b/boss"}
	assert.Equal(t, messages.CodeInvalidParams, a.Dial().Refused(forged).Code)
	a.DialAs(&caller).Find("c/x").Say("SAY with another host's token")
	w := a.Wire()
	w.Call("initialize", `{"protocolVersion":1,"clientInfo":{"name":"page#1@b"}}`)
	w.Call("session/prompt", `{"sessionId":"c/x","prompt":[{"type":"text","text":"SAY as another host"}]}`)
	sent = rig.Payloads[rig.Value](t, local.Log(record.KindUserMessage))
	assert.False(t, sent[3].Has("_meta.provenance"))
	assert.Regexp(t, `^page1b#\w{6}@a$`, sent[4].Str("client"))
}

func TestNobodyGainsRightsThroughAPeer(t *testing.T) {
	_, b, c := trio(t)
	local := c.Dial().Create(messages.ChatOptions{Name: "x", Policy: messages.PolicyApproveReads})
	b.Dial().Named("near")
	ctx, web, app := b.Context(), b.page(false), b.page(true)
	newChat := func(cwd string, policy messages.Policy) messages.NewChat {
		return messages.NewChat{Cwd: cwd, Options: messages.ChatOptions{Host: "c", Harness: "demo", Policy: policy}}
	}
	withServer := newChat(c.Work, "")
	withServer.MCPServers = append(withServer.MCPServers, []byte(`{"name":"s","command":"sh","args":[],"env":[]}`))

	// A folder that this host allows means nothing on the other.
	assert.Equal(t, "cwd.origin_refused", reason(t, web.Call(ctx, newChat(b.Work, ""), nil)))
	assert.Equal(t, "cwd.origin_refused", reason(t, web.Call(ctx, messages.Fork{SessionID: "c/x", Cwd: b.Work}, nil)))
	assert.Equal(t, "policy.origin_refused", reason(t, web.Call(ctx, newChat(c.Work, messages.PolicyApproveAll), nil)))
	assert.Equal(t, "policy.origin_refused", reason(t, web.Call(ctx, messages.SetPolicy{SessionID: "c/x", Policy: messages.PolicyApproveAll}, nil)))
	assert.Equal(t, "tools.remote", reason(t, web.Call(ctx, messages.ReconnectMCP{SessionID: "c/x", Server: "docs"}, nil)))
	assert.Equal(t, "mcp.origin_refused", reason(t, app.Call(ctx, withServer, nil)))
	assert.Equal(t, "fleet.origin_refused", reason(t, app.Call(ctx, messages.LeaveFleet{}, nil)))
	local.Say("SAY one")
	fork, err := web.Fork(ctx, messages.Fork{SessionID: "c/x"})
	require.NoError(t, err)
	assert.Equal(t, messages.PolicyAsk, fork.Chat.Policy)
	require.NoError(t, app.Call(ctx, newChat(b.Work, messages.PolicyApproveAll), nil))

	caller, _ := b.inside("boss")
	agent := b.DialAs(&caller)
	remote := agent.Find("c/x")
	turn := local.Send("BASH make")
	pending := remote.Pending()
	assert.Equal(t, "permission.person_required", agent.Refused(remote.Answer(pending, "allow_once")).Reason())
	assert.Equal(t, messages.CodeRefused, agent.Refused(messages.SetPolicy{SessionID: "c/x", Policy: messages.PolicyApproveAll}).Code)
	assert.Equal(t, messages.CodeRefused, agent.Refused(messages.SetMode{SessionID: "c/x", ModeID: "acceptEdits"}).Code)
	assert.Equal(t, messages.CodeRefused, agent.Refused(newChat(c.Work, messages.PolicyApproveEdits)).Code)
	agent.Do(remote.Answer(pending, "reject_once"))
	turn.Result()
}
