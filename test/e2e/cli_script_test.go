package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestJSONWorksBeforeAndAfterEveryCommand(t *testing.T) {
	r := rig.Demo(t)
	for i, c := range []struct{ args, want string }{
		{"capabilities", `{}`},
		{"version", `{}`},
		{"--version", `{}`},
		{"daemon start", `{"sessions":0}`},
		{"daemon harnesses", `{"harnesses":{"demo":{"kind":"claude-stdio"}}}`},
		{"ls", `{"sessions":[]}`},
		{"new -d -m demo -n a", `{"name":"a","created":true}`},
		{"ensure a", `{"name":"a","created":false}`},
		{"history a", `{"turns":[]}`},
		{"send a --no-wait BASH make", `{"state":"started"}`},
		{"session deny a", `{"optionId":"reject_once"}`},
		{"wait a --until ready", `{"timedOut":false}`},
		{"send a SAY hi", `{"name":"a","reply":"hi","stopReason":"end_turn","permissions":{"requested":0}}`},
		{"exec -m demo --policy approve-all BASH make", `{"permissions":{"requested":1,"allowed":1,"denied":0}}`},
		{"last a", `{"turns":[{"reply":"hi","status":"completed"}]}`},
		{"pending", `{"pending":[]}`},
		{"queue a", `{"steers":[],"queue":[],"queuePaused":false}`},
		{"workflows --all", `{"workflows":[]}`},
		{"context a", `{"name":"a"}`},
		{"mcp reconnect a tracker", `{"server":"tracker","reconnected":true}`},
		{"mcp ls a", `{"mcpServers":[{"name":"docs"},{"name":"tracker","status":"connected"}]}`},
		{"session set a mode=plan policy=deny-all", `{"currentModeId":"plan","policy":"deny-all"}`},
		{"session info a", `{"name":"a","turnCount":2}`},
		{"session cancel a", `{"cancelled":false}`},
		{"session fork a b", `{"name":"b"}`},
		{"session rename b c", `{"name":"c"}`},
		{"session stop c --purge", `{"purged":true}`},
		{"daemon status", `{"sessions":1}`},
		{"daemon shutdown", `{"stopped":true,"keptSessions":1}`},
		{"daemon shutdown", `{"stopped":false}`},
	} {
		if c.args == "session deny a" {
			require.Equal(t, 2, r.Run("wait", "a").Code)
		}
		args := c.args + " --json"
		if i%2 == 0 {
			args = "--json " + c.args
		}
		result := r.Run(strings.Fields(args)...)
		require.Zero(t, result.Code, "%s: %+v", args, result)
		assert.Empty(t, result.Stderr, args)
		assert.Equal(t, 1, strings.Count(result.Stdout, "\n"), args)
		shaped(t, rig.Decode[rig.Value](t, []byte(result.Stdout)), "%s", c.want)
	}
}

func TestMistypedCommandsNameTheCauseAndStartNoDaemon(t *testing.T) {
	r := rig.Demo(t)
	for args, cause := range map[string]string{
		"sned a hi":                      "did you mean .*send",
		"allow a":                        "did you mean session allow",
		"help nope":                      `unknown command "nope"`,
		"session nope":                   `unknown command "nope"`,
		"completion nope":                `unknown command "nope"`,
		"ls --nope":                      "unknown flag: --nope",
		"ls --status nope":               "want one of idle",
		"last":                           "missing argument",
		"last a b":                       `unexpected argument "b"`,
		"last @":                         "runs in none",
		"send a --steer --no-steer x":    "not both",
		"queue a nope":                   "one of edit, move",
		"queue a move 1":                 "want queue NAME move ITEM PLACE",
		"mcp reconnect a":                "missing argument",
		"run":                            "give a prompt",
		"run -":                          "the prompt is empty",
		"run --timeout soon hi":          "want a number of seconds",
		"run --attach nope.png hi":       "cannot attach nope.png",
		"send a --no-wait --timeout 1 x": "do not go with --no-wait",
	} {
		result := r.Run(strings.Fields(args)...)
		assert.Equal(t, 2, result.Code, args)
		assert.Empty(t, result.Stdout, args)
		assert.Regexp(t, "^acpmux-actors: usage: .*"+cause, result.Stderr, args)

		asJSON := r.Run(append(strings.Fields(args), "--json")...)
		shaped(t, rig.Decode[rig.Value](t, []byte(asJSON.Stderr)), `{"error":{"code":"usage","exit":2,"sessionId":null,"retryable":false}}`)
	}
	assert.Contains(t, r.OK("help", "session", "stop"), "--purge")
	assert.NoFileExists(t, r.Socket)
}

func TestWaitExitCodes(t *testing.T) {
	r := rig.Demo(t)
	chat := r.Up().Named("a")
	chat.Send("BASH make")
	assert.Equal(t, 2, r.Run("wait", "a").Code)
	assert.Equal(t, 3, r.Run("wait", "a", "--until", "ready", "--timeout", "50ms").Code)
	r.OK("session", "allow", "a")
	assert.Equal(t, rig.Result{Stdout: "a\tready\tturn completed\n"}, r.Run("wait", "a"))
	chat.Send("EXIT 7")
	failed := r.Run("wait", "a")
	assert.Equal(t, 1, failed.Code)
	assert.Contains(t, failed.Stdout, "status 7")
	assert.Equal(t, 4, r.Run("wait", "zebra").Code)
}

func TestOnPermissionFailCancelsTheTurn(t *testing.T) {
	r := rig.Demo(t)
	chat := r.Up().Named("a")
	result := r.Run("send", "a", "--json", "--on-permission", "fail", "BASH make")
	assert.Equal(t, 5, result.Code)
	shaped(t, rig.Decode[rig.Value](t, []byte(result.Stderr)), `{"error":{"detail":"permission_required","sessionId":%q}}`, chat.ID)
	assert.Equal(t, []string{"cancelled"}, endings(t, chat))
}

func TestInterruptingAQueuedSendLeavesTheRunningTurn(t *testing.T) {
	r := rig.Demo(t)
	chat := r.Up().Named("a")
	running := chat.Send("HANG")
	send := r.Start("send", "a", "SAY never")
	send.AwaitStderr("queued at position 1")
	send.Interrupt()
	assert.Equal(t, 130, send.Wait().Code)
	info := chat.Info()
	assert.Empty(t, info.Queue)
	require.NotNil(t, info.Turn)
	assert.Equal(t, running.PromptID, info.Turn.PromptID)
}

func TestTerminatedSendLeavesItsTurnRunning(t *testing.T) {
	r := rig.Demo(t)
	r.Up().Named("a")
	send := r.Start("send", "a", "BASH make THEN SAY built")
	send.AwaitStderr("waiting for permission")
	r.Signal(send.PID(), syscall.SIGTERM)
	assert.Equal(t, 130, send.Wait().Code)
	r.OK("session", "allow", "a")
	r.OK("wait", "--all", "--until", "ready")
	assert.Contains(t, r.OK("last", "a"), "built")
}

func TestForegroundDaemonStopsInOrderOnASignal(t *testing.T) {
	r := rig.Demo(t)
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT} {
		r.StartDaemon()
		stopped := r.SignalDaemon(signal)
		assert.Zero(t, stopped.Code, signal)
		assert.Contains(t, stopped.Stderr, `"message":"stopped"`, signal)
		assert.Equal(t, 1, r.Run("daemon", "status").Code, signal)
	}
}

func TestSendCutOffByTheDaemonCanBeRepeated(t *testing.T) {
	r := rig.Demo(t)
	r.Up().Named("a").Send("HANG")
	send := r.Start("send", "a", "--json", "SAY once")
	send.AwaitStderr("queued")
	r.SignalDaemon(syscall.SIGKILL)
	result := send.Wait()
	assert.Equal(t, 1, result.Code)
	lines := strings.Split(strings.TrimSpace(result.Stderr), "\n")
	failure := rig.Decode[rig.Value](t, []byte(lines[len(lines)-1]))
	shaped(t, failure, `{"error":{"detail":"daemon_closed","retryable":true}}`)

	repeat := []string{"send", "a", "--prompt-id", failure.Str("error.promptId"), "SAY once"}
	again := r.Start(repeat...)
	again.AwaitStderr("held")
	r.OK("queue", "a", "resume")
	assert.Equal(t, "once\n", again.Wait().Stdout)
	assert.Equal(t, "once\n", r.OK(repeat...))
	assert.Equal(t, 1, strings.Count(r.OK("history", "a"), "SAY once"))
}

func TestCompletion(t *testing.T) {
	r := rig.Demo(t)
	offers := func(args ...string) (words []string) {
		for line := range strings.Lines(r.OK(append([]string{"__completeNoDesc"}, args...)...)) {
			if line[0] != ':' {
				words = append(words, strings.TrimSpace(line))
			}
		}
		return words
	}
	assert.Empty(t, offers("send", ""))
	assert.Equal(t, []string{"demo"}, offers("run", "-m", ""))
	assert.Contains(t, offers("new", "--policy", ""), "approve-reads")
	for _, shell := range []string{"bash", "zsh", "fish"} {
		assert.Contains(t, r.OK("completion", shell), "__complete")
	}
	assert.NoFileExists(t, r.Socket, "completion starts no daemon")

	c := r.Up()
	c.Named("api")
	c.Named("web")
	for _, command := range []string{"send", "attach", "last", "history", "wait", "queue", "withdraw", "context", "mcp ls", "mcp reconnect", "workflows stop", "ensure", "session stop", "session allow", "session set"} {
		assert.Equal(t, []string{"api"}, offers(append(strings.Fields(command), "a")...), command)
	}
	assert.Equal(t, []string{"web"}, offers("wait", "api", ""))
	assert.Empty(t, offers("send", "api", ""))
	assert.Contains(t, offers("session", "set", "api", ""), "mode=")
}

func TestDoctorSaysWhatIsMissing(t *testing.T) {
	r := rig.Demo(t)
	finds := func(code int, pattern string) {
		t.Helper()
		result := r.Run("doctor")
		assert.Equal(t, code, result.Code, result.Stdout)
		assert.Regexp(t, "(?m)^"+pattern, result.Stdout)
	}
	finds(1, "fail\tclaude\t.*npm install.*-m demo")
	shaped(t, rig.Decode[rig.Value](t, []byte(r.Run("doctor", "--json").Stdout)), `{"ok":false}`)

	r.Write(filepath.Join(r.Home, "config.json"), `{"permissionPolicy": "sometimes"}`)
	finds(1, "fail\tconfig\t.*permissionPolicy")

	r.Configure(jsonx.Object{"defaultHarness": "demo", "harnesses": jsonx.Object{"gone": jsonx.Object{"argv": []string{"no-such-agent"}}}})
	finds(0, "warn\tgone\tcannot run no-such-agent")

	require.NoError(t, os.Chmod(r.Home, 0o755))
	finds(0, "warn\thome\t.*chmod 700")
	finds(0, "ok\tdaemon\tnot running")
	assert.NoFileExists(t, r.Socket)

	r.StartDaemon()
	finds(0, "ok\tdaemon\tpid ")
}
