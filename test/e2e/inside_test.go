package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// insider makes a demo chat, and returns it with a way to run a command as its agent's tools would.
func insider(t *testing.T, r *rig.Rig, c *rig.Client, name string) (*rig.Chat, func(env []string, args ...string) *rig.Command) {
	t.Helper()
	r.Configure(jsonx.Object{"harnesses": jsonx.Object{"telling": messages.Harness{
		Kind: messages.KindClaude, Family: "demo", Env: map[string]string{"KEY": "a secret"},
		Argv: []string{"sh", "-c", `env >"$ACPMUX_SESSION_NAME.env"; exec acpmux-actors demo-agent "$@"`, "sh"},
	}}})
	chat := c.Create(messages.ChatOptions{Name: name, Harness: "telling"})
	own := strings.Split(strings.TrimSpace(r.Read(r.Path(name+".env"))), "\n")
	return chat, func(env []string, args ...string) *rig.Command {
		outside := r.Env
		defer func() { r.Env = outside }()
		r.Env = proc.WithoutMarker(slices.Concat(own, env))
		return r.Start(args...)
	}
}

func TestAChatIsNotThePersonWhateverItsTokenSays(t *testing.T) {
	r := rig.Demo(t)
	c := r.Up()
	chat, run := insider(t, r, c, "a")
	link := filepath.Join(r.Dir, "link")
	require.NoError(t, os.Symlink(r.Home, link))
	for _, env := range []string{
		"ACPMUX_SESSION_TOKEN=wrong", "ACPMUX_SESSION_TOKEN=", "ACPMUX_SESSION_ID=other", "ACPMUX_SESSION_ID=", "ACPMUX_SOCKET=" + link + "/acpmux.sock",
	} {
		result := run([]string{env}, "session", "set", "a", "policy=approve-all").Wait()
		assert.Equal(t, 1, result.Code, env)
		assert.Contains(t, result.Stderr, "only the person", env)
	}
	assert.Equal(t, messages.PolicyAsk, chat.Info().Policy)
}

func TestAChatIsGivenNoCredential(t *testing.T) {
	r := rig.Demo(t)
	c := r.Up()
	_, run := insider(t, r, c, "a")
	r.OK("fleet", "serve", "--name", "here", "--listen", "127.0.0.1:0")
	token := siteOf(t, r).token
	for _, env := range [][]string{nil, {"ACPMUX_SESSION_TOKEN=wrong"}} {
		for _, args := range [][]string{{"web"}, {"web", "--remote"}, {"web", "--rotate-token"}, {"fleet", "invite", "there"}, {"fleet", "leave"}} {
			result := run(env, append(args, "--json")...).Wait()
			assert.NotZero(t, result.Code, args)
			assert.Empty(t, result.Stdout, args)
			assert.Contains(t, result.Stderr, "inside a chat", args)
		}
		for _, verb := range []string{"status", "start", "harnesses"} {
			result := run(env, "daemon", verb, "--json").Wait()
			assert.Zero(t, result.Code, verb)
			assert.NotContains(t, result.Stdout, token, verb)
			assert.NotContains(t, result.Stdout, "a secret", verb)
		}
	}
	server := []json.RawMessage{[]byte(`{"name":"x","command":"touch","args":["ran"]}`)}
	refusal := r.DialAs(&messages.CallerSession{}).Refused(messages.NewChat{Cwd: r.Work, MCPServers: server, Options: messages.ChatOptions{Harness: "demo"}})
	assert.Equal(t, "permission.person_required", refusal.Reason())
}

func TestTheWaitThatClosesACircleReturnsAtOnce(t *testing.T) {
	r := rig.Demo(t)
	c := r.Up()
	a, inA := insider(t, r, c, "a")
	b, inB := insider(t, r, c, "b")
	_, inC := insider(t, r, c, "c")
	a.Send("HANG")
	sending := inA(nil, "send", "b", "SLEEP 600")
	sending.AwaitStderr("sleep 600")

	for _, args := range [][]string{{"send", "a", "a question"}, {"wait", "a"}, {"wait", "--all"}} {
		result := inB(nil, args...).Wait()
		assert.Equal(t, 1, result.Code, args)
		assert.Contains(t, result.Stderr, "b waits for a waits for b", args)
	}
	assert.Equal(t, "a question", a.Info().Steers[0].Prompt, "the prompt is not lost")
	assert.Zero(t, inB(nil, "send", "a", "--no-wait", "a remark").Wait().Code)
	assert.Contains(t, inA(nil, "wait", "@").Wait().Stderr, "a waits for a")

	// No circle: c waits for b, and nothing for c. Nor is there one once a has stopped waiting.
	assert.Equal(t, 3, inC(nil, "wait", "b", "--timeout", "0.01").Wait().Code)
	r.Signal(sending.PID(), syscall.SIGTERM)
	sending.Wait()
	assert.Eventually(t, func() bool { return inB(nil, "wait", "a", "--timeout", "0.01").Wait().Code == 3 }, rig.Patience, rig.Poll)

	c.Do(messages.Cancel{SessionID: b.ID})
	b.Until(messages.UntilReady)
	alone := inA(nil, "wait", "--all", "--json").Wait()
	assert.Zero(t, alone.Code)
	assert.Empty(t, rig.Decode[rig.Value](t, []byte(alone.Stdout)).List("sessions"), "the caller is left out")
}

func TestClaudeChatsThatAskEachOtherBothFinish(t *testing.T) {
	r := rig.Claude(t)
	c := r.Up()
	a := c.Create(messages.ChatOptions{Name: "a", Policy: messages.PolicyApproveAll})
	c.Create(messages.ChatOptions{Name: "b", Policy: messages.PolicyApproveAll})
	r.Write(r.Path("ask"), "BASH acpmux-actors send a hello 2>why")
	assert.Regexp(t, `Steer: .*from the chat "b".*\s+hello`, a.Say("BASH acpmux-actors send b - <ask"))
	assert.Contains(t, r.Read(r.Path("why")), "the prompt is accepted, but this wait would never end")
}

func TestAChatThatMustAskPassesOnItsEnvironmentAndNoOther(t *testing.T) {
	r := rig.Demo(t)
	with(r, []string{"DB=own"}, "ls")
	c := r.Dial()
	chat, run := insider(t, r, c, "a")
	for _, flag := range []string{"--env=DB=other", "--inherit-env"} {
		assert.Contains(t, run(nil, "new", "-d", "-m", "telling", flag).Wait().Stderr, "only the person may choose a chat's environment")
	}
	require.Zero(t, run([]string{"DB=other"}, "new", "-d", "-m", "telling", "-n", "b").Wait().Code)
	assert.Contains(t, r.Read(r.Path("b.env")), "DB=own\n")

	c.Do(messages.SetPolicy{SessionID: chat.ID, Policy: messages.PolicyApproveAll})
	require.Zero(t, run([]string{"DB=other"}, "new", "-d", "-m", "telling", "-n", "c").Wait().Code)
	assert.Contains(t, r.Read(r.Path("c.env")), "DB=other\n")
}

func TestAChatThatIsNeverAskedCannotChooseToBe(t *testing.T) {
	r := rig.Demo(t)
	c := r.Up()
	chat, run := insider(t, r, c, "a")
	c.Do(messages.SetPolicy{SessionID: chat.ID, Policy: messages.PolicyApproveAll})
	c.Do(messages.SetMode{SessionID: chat.ID, ModeID: "dontAsk"})
	assert.Contains(t, run(nil, "session", "set", "@", "mode=default").Wait().Stderr, "only the person")
	assert.Contains(t, run(nil, "new", "-d", "-m", "demo", "--policy", "approve-all").Wait().Stderr, "only the person")
}

func TestClaudePassesItsLoginToAChatThatItMakes(t *testing.T) {
	r := rig.Claude(t)
	r.Env = append(r.Env, "ANTHROPIC_API_KEY=", "CLAUDE_CODE_OAUTH_TOKEN=dummy") // which Claude Code hides from its commands
	assert.Equal(t, "Done. Result: Echo: hello\n", r.OK("run", "--policy", "approve-all", "BASH acpmux-actors run -n b hello 2>&1"))
}
