package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestClaudeChatOutlivesBadInput(t *testing.T) {
	r := rig.Claude(t)
	c := r.Up()
	chat := c.Named("steady")
	running := chat.Send("GATE g")

	w := r.Wire()
	w.Line(`{"jsonrpc":"2.0","id":1,"method":`)
	shaped(t, w.Await("error.code", messages.CodeParse), `{"id":null}`)

	refused := func(req messages.NewChat, reason string, causes ...string) {
		t.Helper()
		refusal := c.Refused(req)
		assert.Equal(t, reason, refusal.Reason())
		for _, cause := range causes {
			assert.Contains(t, refusal.Message, cause)
		}
	}
	refused(messages.NewChat{}, "bad_cwd", "cwd")
	refused(messages.NewChat{Cwd: r.Path("absent")}, "bad_cwd", r.Path("absent"))
	refused(messages.NewChat{Cwd: r.Write(r.Path("file"), "")}, "bad_cwd", r.Path("file"))
	refused(messages.NewChat{Cwd: "relative"}, "bad_cwd", "relative")
	refused(messages.NewChat{Cwd: r.Work, Options: messages.ChatOptions{Harness: "nonesuch"}}, "unknown_harness", "nonesuch", "claude")
	r.Write(filepath.Join(r.Home, "config.json"), `{"harnesses": `)
	refused(messages.NewChat{Cwd: r.Work}, "config_invalid", "config.json")
	r.Configure(jsonx.Object{"permissionPolicy": "whatever"})
	refused(messages.NewChat{Cwd: r.Work}, "config_invalid", "config.json", "permissionPolicy", "whatever")

	r.Model.Open("g")
	assert.Equal(t, "Waiting. Passed.", running.Reply())
	assert.Equal(t, "Echo: still here", chat.Say("still here"))
	shaped(t, w.Call("_acpmux/status", `{}`), `{"sessions":1,"liveAgents":1}`)
}

func TestMalformedRequestsGetErrorsAndTheConnectionGoesOn(t *testing.T) {
	r := rig.Demo(t)
	r.StartDaemon()
	for line, want := range map[string]string{
		`not json`:                 `{"id":null,"error":{"code":-32700}}`,
		"\xff\xfe\x00":             `{"id":null,"error":{"code":-32700}}`,
		strings.Repeat("[", 50000): `{"id":null,"error":{"code":-32700}}`,
		`42`:                       `{"id":null,"error":{"code":-32600}}`,
		`[{"jsonrpc":"2.0","id":7,"method":"_acpmux/status"}]`:                      `{"id":null,"error":{"code":-32600}}`,
		`{"jsonrpc":"2.0","id":7}`:                                                  `{"error":{"code":-32600}}`,
		`{"jsonrpc":"2.0","id":7,"method":5}`:                                       `{"error":{"code":-32600}}`,
		`{"jsonrpc":"2.0","id":"x","method":"_acpmux/view"}`:                        `{"id":"x","error":{"code":-32601}}`,
		`{"jsonrpc":"2.0","id":7,"method":"_acpmux/info"}`:                          `{"id":7,"error":{"code":-32602}}`,
		`{"jsonrpc":"2.0","id":7,"method":"_acpmux/info","params":[]}`:              `{"id":7,"error":{"code":-32602}}`,
		`{"jsonrpc":"2.0","id":7,"method":"session/new","params":{"cwd":5}}`:        `{"id":7,"error":{"code":-32602}}`,
		`{"jsonrpc":"2.0","id":7,"method":"_acpmux/wait","params":{"until":["x"]}}`: `{"id":7,"error":{"code":-32602}}`,
	} {
		w := r.Wire()
		w.Line("\n \r\n" + line) // blank lines are skipped
		reply := w.AwaitFunc(func(rig.Value) bool { return true })
		shaped(t, reply, "%s", want)
		assert.NotEmpty(t, reply.Str("error.message"), "%.40q", line)
		w.Line(`{"jsonrpc":"2.0","method":"no/such/notification"}`)
		shaped(t, w.Call("_acpmux/status", `{}`), `{"ready":true}`)
		assert.Len(t, w.Frames(), 2, "%.40q", line)
	}
}

func TestDaemonStartsUnderABrokenConfigAndRecovers(t *testing.T) {
	r := rig.Demo(t)
	config := r.Write(filepath.Join(r.Home, "config.json"), `{"cancelTimeoutMs": "soon"}`)
	result := r.Run("run", "-m", "demo", "hello")
	assert.Equal(t, 1, result.Code)
	assert.Contains(t, result.Stderr, config)
	assert.Contains(t, result.Stderr, "cancelTimeoutMs")

	const lenient = "\ufeff{\r\n// mine\r\n\"defaultHarness\": \"demo\", \"theme\": \"dark\",\r\n}"
	r.Write(config, lenient)
	assert.Equal(t, "hi\n", r.OK("run", "SAY hi"))
	assert.Equal(t, lenient, r.Read(config), "the daemon never rewrites the config")
}

func TestMissingAgentIsNeverReplacedByTheDemo(t *testing.T) {
	r := rig.Demo(t)
	result := r.Run("run", "hello")
	assert.Equal(t, 1, result.Code)
	assert.Empty(t, result.Stdout)
	assert.Contains(t, result.Stderr, "install")
	assert.Contains(t, result.Stderr, "-m demo")

	doctor := r.Run("doctor")
	assert.Contains(t, doctor.Stdout+doctor.Stderr, "claude")
}

func TestAgentThatCannotStart(t *testing.T) {
	r := rig.Demo(t)
	agent := func(argv ...string) messages.Harness { return messages.Harness{Kind: messages.KindClaude, Argv: argv} }
	r.Configure(jsonx.Object{"harnesses": jsonx.Object{
		"absent": agent(r.Path("no-such-agent")),
		"broken": agent("sh", "-c", "echo licence expired >&2; exit 3"),
	}})
	c := r.Up()
	create := func(harness string) *messages.Error {
		return c.Refused(messages.NewChat{Cwd: r.Work, Options: messages.ChatOptions{Harness: harness}})
	}
	absent := create("absent")
	assert.Equal(t, "agent_spawn_failed", absent.Reason())
	assert.Contains(t, absent.Message, "no-such-agent")
	assert.Contains(t, create("broken").Message, "licence expired")
}

func TestAgentThatNeverAnswersTimesOut(t *testing.T) {
	r := rig.Demo(t)
	r.Configure(jsonx.Object{"agentStartTimeoutMs": 200, "harnesses": jsonx.Object{
		"mute": messages.Harness{Kind: messages.KindClaude, Argv: []string{"sh", "-c", "exec sleep 300"}},
	}})
	r.StartDaemon()
	shaped(t, r.Wire().Refused("session/new", `{"cwd":%q,"_meta":{"acpmux":{"harness":"mute"}}}`, r.Work),
		`{"code":-32000,"data":{"reason":"deadline_exceeded","wait":"agent_start","timeoutMs":200,"retryable":true}}`)
	r.AssertGone("sleep 300")
}

func TestChatWhoseFolderWasRemovedSaysSo(t *testing.T) {
	r := rig.Demo(t)
	folder := r.Path("project")
	require.NoError(t, os.Mkdir(folder, 0o700))
	r.OK("run", "-m", "demo", "-n", "homeless", "--cwd", folder, "hello")
	r.OK("session", "stop", "homeless")
	require.NoError(t, os.Remove(folder))
	result := r.Run("send", "homeless", "again")
	assert.Equal(t, 1, result.Code)
	assert.Contains(t, result.Stderr, folder)
}
