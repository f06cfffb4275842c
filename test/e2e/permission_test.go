package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func respond(w *rig.Wire, asked rig.Value, option string) rig.Value {
	return w.Call("_acpmux/permission_respond", `{"sessionId":%q,"permissionId":%q,"optionId":%q}`, asked.Str("sessionId"), asked.Str("permissionId"), option)
}

func TestPermissionOnTheWire(t *testing.T) {
	r, w := connect(t)
	id := create(r, w, "a")
	watcher := r.Wire()
	watcher.Call("_acpmux/watch", `{}`)
	w.Call("_acpmux/watch", `{}`)
	turn := prompt(w, "a", "p", "BASH npm test")

	asked := notified(w, "_acpmux/permission_pending", "sessionId", id)
	permission := asked.Str("permissionId")
	shaped(t, asked, `{"via":"attach","turnId":%q,"seq":%d,"request":{"toolCall":{"title":"npm test","kind":"execute"}}}`,
		accepted(w, "p").Str("turnId"), logged(w, id, `"permission_request"`).Int("0.seq"))
	assert.Subset(t, asked.Strs("request.options.*.kind"), []string{"allow_once", "reject_once"})
	shaped(t, notified(watcher, "_acpmux/permission_pending", "sessionId", id), `{"via":"watch","permissionId":%q}`, permission)
	shaped(t, w.Refused("_acpmux/permission_respond", `{"sessionId":"a","permissionId":%q,"optionId":"maybe"}`, permission), `{"code":-32602}`)
	shaped(t, w.Call("_acpmux/info", `{"sessionId":"a"}`), `{"status":"waiting","pendingPermissions":1,"pending":[{"permissionId":%q}]}`, permission)

	assert.Equal(t, "{}", watcher.Call("_acpmux/permission_respond", `{"sessionId":"a","permissionId":%q}`, permission).String())
	shaped(t, w.Refused("_acpmux/permission_respond", `{"sessionId":"a","permissionId":%q,"optionId":"allow_once"}`, permission), `{"code":-32002}`)
	w.Result(turn)
	shaped(t, logged(w, id, `"permission_decision"`), `[{"msg":{"permissionId":%q,"outcome":{"outcome":"cancelled"}}}]`, permission)
	assert.Len(t, w.Notified("_acpmux/permission_pending").List(""), 1, "once, though it is attached and watches")
	for _, frame := range w.Frames() {
		assert.False(t, frame.Has("id") && frame.Has("method"), "the daemon sends no requests: %s", frame)
	}
}

func TestPoliciesAnswerByKind(t *testing.T) {
	r := rig.Demo(t)
	c := r.Up()
	chat := c.Named("a")
	const asks, allows, rejects = "", "allow_once", "reject_once"
	for policy, want := range map[messages.Policy][3]string{
		messages.PolicyAsk:          {asks, asks, asks},
		messages.PolicyApproveReads: {asks, asks, asks},
		messages.PolicyApproveEdits: {allows, asks, asks},
		messages.PolicyApproveAll:   {allows, allows, asks},
		messages.PolicyDenyAll:      {rejects, rejects, asks},
	} {
		assert.Equal(t, policy, rig.Ask[messages.Summary](c, messages.SetPolicy{SessionID: "a", Policy: policy}).Policy)
		for i, script := range []string{"WRITE a.txt", "BASH make", "ASK"} {
			start := chat.Info().LastSeq
			sent := chat.Send(script)
			if want[i] == asks {
				c.Do(chat.Answer(chat.Pending(), "reject_once"))
			}
			sent.Result()
			if automatic := values(t, chat.Log(record.KindPermissionAuto).After(start)); want[i] != asks {
				require.Len(t, automatic, 1)
				shaped(t, automatic[0], `{"policy":%q,"optionId":%q}`, policy, want[i])
			}
		}
	}
	assert.Equal(t, messages.CodeInvalidParams, c.Refused(messages.SetPolicy{SessionID: "a", Policy: "anything-goes"}).Code)
}

func TestClaudeApproveReadsLetsAReadThrough(t *testing.T) {
	r := rig.Claude(t)
	outside := r.Write(r.Dir+"/outside.txt", "readable")
	chat := r.Up().Create(messages.ChatOptions{Policy: messages.PolicyApproveReads})
	assert.Contains(t, chat.Say("TOOL Read "+string(jsonx.Must(jsonx.Object{"file_path": outside}))), "readable")
	assert.Len(t, chat.Log(record.KindPermissionAuto), 1)
}

func TestClaudeCallerTokenIsNotThePerson(t *testing.T) {
	r := rig.Claude(t)
	r.Configure(jsonx.Object{"harnesses": jsonx.Object{"claude": messages.Harness{
		Kind: messages.KindClaude, Argv: []string{"claude"}, Env: map[string]string{"ACPMUX_SESSION_TOKEN": "overridden", "MINE": "${cwd}"},
	}}})
	person := r.Up()
	inside := person.Named("inside")
	sent := inside.Send(`BASH echo $ACPMUX_ENV $ACPMUX_HOME $ACPMUX_SESSION_ID $ACPMUX_SESSION_NAME $ACPMUX_SOCKET $ACPMUX_SESSION_TOKEN_SOCKET $MINE >env; printf %s $ACPMUX_SESSION_TOKEN >token`)
	person.Do(inside.Answer(inside.Pending(), "allow_once"))
	sent.Result()
	assert.Equal(t, "1 "+r.Home+" "+inside.ID+" inside "+r.Socket+" "+r.Socket+" "+r.Work+"\n", r.Read(r.Path("env")))
	token := r.Read(r.Path("token"))
	require.Regexp(t, "^[0-9a-f]{64}$", token)

	target := person.Create(messages.ChatOptions{Name: "target", Harness: "demo"})
	agent := r.DialAs(&messages.CallerSession{SessionID: inside.ID, Token: token})
	sent = target.Send("BASH make")
	pending := target.Pending()
	assert.Equal(t, "permission.person_required", agent.Refused(target.Answer(pending, "allow_once")).Reason())
	assert.Equal(t, messages.CodeRefused, agent.Refused(messages.SetPolicy{SessionID: "target", Policy: messages.PolicyApproveAll}).Code)
	assert.Equal(t, messages.CodeRefused, agent.Refused(messages.SetMode{SessionID: "inside", ModeID: "acceptEdits"}).Code)
	assert.Equal(t, messages.CodeRefused, agent.Refused(messages.NewChat{Cwd: r.Work, Options: messages.ChatOptions{Harness: "demo", Policy: messages.PolicyApproveEdits}}).Code)
	agent.Do(target.Answer(pending, "reject_once"))
	sent.Result()

	r.DialAs(&messages.CallerSession{SessionID: inside.ID, Token: "wrong"}).Find("target").Say("with a wrong token")
	late := r.Wire()
	late.Call("_acpmux/status", `{}`)
	late.Call("initialize", `{"protocolVersion":1,"_meta":{"acpmux":{"callerSession":{"sessionId":%q,"token":%q}}}}`, inside.ID, token)
	late.Result(prompt(late, "target", "late", "with a late token"))
	agent.Find("target").Say("with the token")
	var senders []string
	for _, message := range values(t, target.Log(record.KindUserMessage)) {
		senders = append(senders, message.Str("_meta.provenance.fromName"))
	}
	assert.Equal(t, []string{"", "", "", "inside"}, senders)
}
