package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// with runs a command with more variables.
func with(r *rig.Rig, env []string, args ...string) rig.Result {
	before := r.Env
	defer func() { r.Env = before }()
	r.Env = slices.Concat(before, env)
	return r.Run(args...)
}

func TestClaudeRunsInItsMakersEnvironment(t *testing.T) {
	r := rig.Claude(t)
	const show = "BASH echo $DB/$STARTER"
	// The starter's PATH has no agent.
	with(r, []string{"DB=first", "STARTER=set", "PATH=" + filepath.Dir(rig.Binary())}, "ls")
	maker := []string{"DB=second-secret", "CLAUDE_CONFIG_DIR=" + r.Dir + "/config", "CLAUDE_CODE_CHILD_SESSION=1"}
	assert.Equal(t, rig.Result{Stdout: "Done. Result: second-secret/\n"}, with(r, maker, "run", "-n", "a", "--policy", "approve-all", show))
	assert.DirExists(t, r.Dir+"/config/projects")

	r.OK("daemon", "shutdown")
	assert.Equal(t, "Done. Result: second-secret/\n", with(r, []string{"DB=third"}, "send", "a", "-q", show).Stdout)
	r.OK("session", "fork", "a", "b")
	assert.Equal(t, "History: "+show+" | "+show+" | HISTORY\n", r.OK("send", "b", "-q", "HISTORY"))

	c := r.Dial()
	assert.Equal(t, "Done. Result: third/", c.Create(messages.ChatOptions{Policy: messages.PolicyApproveAll}).Say(show), "a chat made elsewhere has the daemon's")
	folder := filepath.Join(r.Home, "chats", c.Find("a").ID)
	info, err := os.Stat(folder + "/environment.json")
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o600), info.Mode())
	for _, shown := range []string{r.Read(folder + "/events.ndjson"), r.Read(r.Home + "/daemon.log"), r.OK("session", "info", "a", "--json")} {
		assert.NotContains(t, shown, "DB=second")
	}
}

func TestAServiceGivesItsOwnEnvironmentUnlessAsked(t *testing.T) {
	r := rig.Demo(t)
	r.Configure(jsonx.Object{"defaultHarness": "telling", "harnesses": jsonx.Object{"telling": messages.Harness{
		Kind: messages.KindClaude, Family: "demo", Env: map[string]string{"C": "harness"},
		Argv: []string{"sh", "-c", `echo "$A $B $C" >seen; exec acpmux-actors demo-agent "$@"`, "sh"},
	}}})
	with(r, []string{"A=daemon", "B=daemon", "ANTHROPIC_API_KEY=one"}, "daemon", "start")
	maker := []string{"A=maker", "ANTHROPIC_API_KEY=two"}
	for _, c := range []struct {
		flags, seen string
		warns       bool
	}{
		{"", "daemon daemon harness", true},
		{"--env A --env C=x=y", "maker daemon x=y", true},
		{"--env ANTHROPIC_API_KEY", "daemon daemon harness", false},
		{"--inherit-env", "maker  harness", false},
	} {
		result := with(r, maker, append([]string{"new", "-d"}, strings.Fields(c.flags)...)...)
		require.Zero(t, result.Code, "%+v", result)
		assert.Equal(t, c.seen+"\n", r.Read(r.Path("seen")), c.flags)
		assert.Equal(t, c.warns, strings.Contains(result.Stderr, "differs from yours in ANTHROPIC_API_KEY;"), result.Stderr)
		assert.NotContains(t, result.Stderr, "two")
	}

	for flags, cause := range map[string]string{"--env UNSET": "no such variable", "--env =x": "needs a NAME", "--env A=1 --host box": "never sent to another host"} {
		result := r.Run(append([]string{"new", "-d"}, strings.Fields(flags)...)...)
		assert.Equal(t, 2, result.Code, flags)
		assert.Contains(t, result.Stderr, cause)
	}
	shaped(t, siteOf(t, r).open("").call("session/new", `{"cwd":%q,"_meta":{"acpmux":{"env":{"BASH_ENV":"x"}}}}`, r.Work),
		`{"error":{"data":{"reason":"env.origin_refused"}}}`)
}

func TestTheEditorsChatHasTheEditorsEnvironment(t *testing.T) {
	r := rig.Demo(t)
	r.Configure(jsonx.Object{"defaultHarness": "telling", "harnesses": jsonx.Object{"telling": messages.Harness{
		Kind: messages.KindClaude, Family: "demo", Argv: []string{"sh", "-c", `echo "$A" >seen; exec acpmux-actors demo-agent "$@"`, "sh"},
	}}})
	with(r, []string{"A=starter"}, "ls")
	r.Env = append(r.Env, "A=editor")
	require.Zero(t, r.Pipe(fmt.Sprintf(`{"id":1,"method":"session/new","params":{"cwd":%q,"mcpServers":[]}}`+"\n", r.Work), "acp").Code)
	assert.Equal(t, "editor\n", r.Read(r.Path("seen")))
}
