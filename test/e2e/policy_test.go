package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func claudeSettings(t *testing.T, r *rig.Rig, permissions string) {
	t.Helper()
	require.NoError(t, os.Mkdir(r.Path(".claude"), 0o700))
	r.Write(r.Path(".claude/settings.json"), `{"permissions":`+permissions+`}`)
}

// refuse runs a turn that must ask the person, and returns the request.
func refuse(c *rig.Client, chat *rig.Chat, prompt string) messages.PermissionRequest {
	sent := chat.Send(prompt)
	pending := chat.Pending()
	c.Do(chat.Answer(pending, "reject_once"))
	sent.Result()
	return pending.Request
}

func TestClaudeKeepsPlanModeUnderAnyPolicy(t *testing.T) {
	r := rig.Claude(t)
	claudeSettings(t, r, `{"defaultMode":"plan"}`)
	c := r.Up()
	chat := c.Named("a")
	require.Equal(t, "plan", chat.Info().CurrentModeID, "the folder's stricter mode is kept")
	for _, policy := range []messages.Policy{messages.PolicyApproveEdits, messages.PolicyApproveAll} {
		c.Do(messages.SetPolicy{SessionID: chat.ID, Policy: policy})
		assert.Contains(t, refuse(c, chat, "WRITE a.txt").Reason, "plan mode")
	}
	assert.NoFileExists(t, r.Path("a.txt"))

	c.Do(messages.SetMode{SessionID: chat.ID, ModeID: "default"})
	c.Do(messages.Kill{SessionID: chat.ID})
	chat.Say("WRITE a.txt")
	assert.FileExists(t, r.Path("a.txt"), "the person's own choice outlasts the process")

	r.Write(r.Path(".claude/settings.json"), `{"permissions":{"defaultMode":"acceptEdits"}}`)
	assert.Equal(t, "default", c.Named("b").Info().CurrentModeID, "a looser one is not")
}

func TestClaudePolicyWidensNoSafetyCheckAndNoRule(t *testing.T) {
	r := rig.Claude(t)
	claudeSettings(t, r, `{"ask":["Edit(./prod.env)","Bash(rm:*)"]}`)
	c := r.Up()
	chat := c.Create(messages.ChatOptions{Name: "a", Policy: messages.PolicyApproveEdits})
	chat.Say("WRITE a.txt")
	assert.FileExists(t, r.Path("a.txt"))
	for path, reason := range map[string]string{
		r.Path(".claude/settings.local.json"): "settings.local.json", r.UserHome + "/.bashrc": "sensitive",
		r.UserHome + "/notes.txt": "outside", r.Path("prod.env"): "rule",
	} {
		assert.Contains(t, refuse(c, chat, "WRITE "+path).Reason, reason)
		assert.NoFileExists(t, path)
	}

	c.Do(messages.SetPolicy{SessionID: chat.ID, Policy: messages.PolicyApproveAll})
	chat.Say("WRITE " + r.UserHome + "/.bashrc THEN BASH touch b.txt && uname -r >c.txt")
	assert.FileExists(t, r.UserHome+"/.bashrc")
	assert.FileExists(t, r.Path("c.txt"))
	for _, ruled := range []string{"WRITE prod.env", "BASH rm a.txt", "BASH touch d.txt && rm a.txt"} {
		assert.Contains(t, refuse(c, chat, ruled).Reason, "rule", ruled)
	}

	chat.Send("WRITE prod.env")
	chat.Pending()
	assert.Contains(t, r.OK("pending"), "A rule in your settings")
	assert.Contains(t, r.OK("show", "a", "-n", "1"), "! A rule in your settings")
}

func TestClaudeIsNotLoosenedByAnAnswerWithWebRights(t *testing.T) {
	r := rig.Claude(t)
	chat := r.Up().Named("a")
	sent := chat.Send("WRITE a.txt")
	answer := func(option string) rig.Value {
		return siteOf(t, r).open("").call("_acpmux/permission_respond", `{"sessionId":"a","permissionId":%q,"optionId":%q}`, chat.Pending().PermissionID, option)
	}
	shaped(t, answer("allow_always"), `{"error":{"code":-32602,"data":{"reason":"mode.origin_refused"}}}`)
	shaped(t, answer("allow_once"), `{"result":{}}`)
	sent.Result()
	assert.Equal(t, "default", chat.Info().CurrentModeID)
}

func TestClaudeGrantLastsAsLongAsTheChatAndCanBeTakenBack(t *testing.T) {
	for _, newRig := range []func(*testing.T) *rig.Rig{rig.Claude, rig.Demo} {
		t.Run("", func(t *testing.T) {
			const command = `BASH awk 'BEGIN { print (1,(2)) }'`
			r := newRig(t)
			r.Configure(jsonx.Object{"agentIdleTimeoutMs": 300})
			chat := r.Up().Named("a")
			sent := chat.Send(command)
			chat.Pending()
			r.OK("session", "allow", "a", "--always")
			sent.Result()
			chat.Await(record.KindStopped, "idle")
			chat.Say(command)

			r.Configure(jsonx.Object{})
			r.Crash()
			c := r.Up()
			chat = c.Find("a")
			chat.Say(command)
			assert.Len(t, chat.Log(record.KindPermissionRequest), 1)
			id, title, _ := strings.Cut(r.OK("session", "grants", "a"), "\t")
			assert.Equal(t, "Bash(awk 'BEGIN { print (1,(2)) }')\n", title)
			refuse(c, c.Find(strings.TrimSpace(r.OK("session", "fork", "a"))), command)

			pid := chat.Info().AgentPID
			assert.Equal(t, "revoked 1 grant in a\n", r.OK("session", "revoke", "a", id[:8]))
			refuse(c, chat, command)
			assert.Equal(t, pid, chat.Info().AgentPID, "it takes no new process")
			assert.Empty(t, r.OK("session", "grants", "a"))
			assert.Equal(t, 1, r.Run("session", "revoke", "a", id).Code)
		})
	}
}

func TestClaudeHookOutranksAnyPolicyAlsoBesideASafetyCheck(t *testing.T) {
	r := rig.Claude(t)
	require.NoError(t, os.Mkdir(r.Path(".claude"), 0o700))
	r.Write(r.Path("hook.json"), `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask","permissionDecisionReason":"my hook"}}`)
	r.Write(r.Path(".claude/settings.json"), `{"hooks":{"PreToolUse":[{"matcher":"*","hooks":[{"type":"command","command":"cat hook.json"}]}]}}`)
	c := r.Up()
	chat := c.Create(messages.ChatOptions{Policy: messages.PolicyApproveAll})
	for _, prompt := range []string{"BASH touch a", "WRITE .claude/settings.local.json {}"} {
		assert.Contains(t, refuse(c, chat, prompt).Reason, "my hook", prompt)
	}
}

func TestClaudeAskRuleIsMatchedByWholeWords(t *testing.T) {
	r := rig.Claude(t)
	claudeSettings(t, r, `{"ask":["Bash(rm:*)"]}`)
	c := r.Up()
	chat := c.Create(messages.ChatOptions{Policy: messages.PolicyApproveAll})
	chat.Say("BASH touch a && touch format.txt")
	refuse(c, chat, "BASH touch b && rm format.txt")
	assert.FileExists(t, r.Path("format.txt"))
}
