package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestCommandsThatNeedNoDaemonStartNone(t *testing.T) {
	r := rig.Demo(t)
	assert.Regexp(t, "^acpmux-v1\n", r.OK("capabilities"))
	assert.NotEmpty(t, r.OK("version"))
	assert.NotEmpty(t, r.OK("completion", "bash"))
	assert.NoFileExists(t, r.Socket)
}

func TestEverydayCommands(t *testing.T) {
	r := rig.Demo(t)
	run := rig.JSON[rig.Value](r, "run", "-m", "demo", "-n", "notes", "SAY one")
	shaped(t, run, `{"name":"notes","reply":"one","stopReason":"end_turn"}`)
	assert.Equal(t, run.Str("sessionId"), rig.JSON[rig.Value](r, "ensure", "notes").Str("sessionId"))
	assert.Equal(t, "two\n", r.Pipe("SAY two", "send", "-q", "notes", "-").Stdout)
	shaped(t, rig.JSON[rig.Value](r, "send", "notes", "--no-wait", "--prompt-id", "p", "SAY three"), `{"promptId":"p","state":"started"}`)
	assert.Contains(t, r.OK("wait", "notes", "--print"), "three")
	assert.Equal(t, "three\n", r.OK("last", "notes"))
	assert.Regexp(t, "(?s)SAY one.*SAY two.*SAY three", r.OK("history", "notes"))
	assert.Contains(t, r.OK("__complete", "send", "no"), "notes")

	tail := strings.Split(strings.TrimSpace(r.OK("session", "tail", "notes", "--since", run.Str("sessionId")+":2")), "\n")
	shaped(t, rig.Decode[rig.Value](t, []byte(tail[0])), `{"seq":3}`)

	assert.Contains(t, r.OK("exec", "-m", "demo", "-n", "fleeting", "hello"), "scripted")
	r.OK("session", "fork", "notes", "-n", "copy")
	r.OK("session", "stop", "notes", "--purge")
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		assert.Equal(t, []string{"copy"}, rig.JSON[rig.Value](r, "ls").Strs("sessions.*.name"))
	}, rig.Patience, rig.Poll)
}

func TestExitCodes(t *testing.T) {
	r := rig.Demo(t)
	chat := r.Up().Named("a")
	fails := func(exit int, code string, args ...string) {
		t.Helper()
		result := r.Run(append([]string{"--json"}, args...)...)
		if assert.Equal(t, exit, result.Code, "%q: %+v", args, result) {
			assert.Empty(t, result.Stdout, args)
			shaped(t, rig.Decode[rig.Value](t, []byte(result.Stderr)), `{"error":{"code":%q,"exit":%d}}`, code, exit)
		}
	}
	fails(1, "runtime", "send", "-q", "a", "HTTP 400")
	fails(2, "usage", "send")
	fails(2, "usage", "session", "tail", "a", "--since", chat.ID+":9999")
	fails(3, "timeout", "send", "-q", "a", "--timeout", "1", "HANG")
	fails(4, "no_session", "send", "zebra", "hello")
	assert.Equal(t, 5, r.Run("send", "a", "--on-permission", "deny", "BASH make").Code)
	assert.Equal(t, []string{"failed", "cancelled", "completed"}, endings(t, chat))
	assert.Regexp(t, `^acpmux-actors: no_session: no session matches "zebra"`, r.Run("last", "zebra").Stderr)

	waiting := r.Start("send", "a", "BASH make")
	waiting.AwaitStderr("permission")
	waiting.Interrupt()
	assert.Equal(t, 130, waiting.Wait().Code)
}

func TestLeavingAttachDoesNotStopTheChat(t *testing.T) {
	r := rig.Demo(t)
	chat := r.Up().Named("a")
	chat.Say("SAY earlier")
	attach := r.Start("attach", "a", "--plain")
	attach.AwaitStdout("earlier")
	chat.Send("COUNT 3 THEN HANG")
	attach.AwaitStdout("1 2 3")
	attach.Interrupt()
	attach.Wait()
	assert.Equal(t, messages.StatusRunning, chat.Info().Status)
	assert.Equal(t, 3, r.Run("wait", "a", "--timeout", "0.05").Code)
	assert.Len(t, chat.Log(record.KindTurnResult), 1)
}
