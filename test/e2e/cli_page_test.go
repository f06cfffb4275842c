package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// fakeOpener stands in for the browser, and returns the file that gets its arguments.
func fakeOpener(t *testing.T, r *rig.Rig, status string) (arguments string) {
	t.Helper()
	arguments = filepath.Join(r.Dir, "opened")
	for _, name := range []string{"xdg-open", "open"} {
		script := r.Write(filepath.Join(r.Dir, "bin", name), "#!/bin/sh\nprintf %s \"$*\" >"+arguments+"\nexit "+status+"\n")
		require.NoError(t, os.Chmod(script, 0o700))
	}
	return arguments
}

func TestWebKeepsTokensOutOfCommandLinesAndPipes(t *testing.T) {
	r := rig.Demo(t)
	r.Up()
	arguments := fakeOpener(t, r, "0")
	url := rig.JSON[rig.Value](r, "web", "--no-open").Str("url")
	require.Regexp(t, `^http://127.0.0.1:\d+/#token=\w+&app=\w+$`, url)
	remote, _, _ := strings.Cut(url, "&")
	assert.Equal(t, remote+"\n", r.OK("web", "--remote", "--show-token"))
	assert.NoFileExists(t, arguments)

	assert.NotContains(t, screen(onTerminal(t, r, "web").end(0)), "token=")
	redirect := r.Read(arguments)
	assert.Contains(t, r.Read(redirect), strings.ReplaceAll(url, "&", "&amp;"))
	info, err := os.Stat(redirect)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())

	fakeOpener(t, r, "3")
	assert.Contains(t, screen(onTerminal(t, r, "web").end(0)), url)
	for _, args := range []string{"web", "web --no-open", "web --remote", "daemon status", "daemon start"} {
		result := r.Run(strings.Fields(args)...)
		assert.Zero(t, result.Code, args)
		assert.NotContains(t, result.Stdout+result.Stderr, "token=", args)
	}
	assert.NotContains(t, r.Read(filepath.Join(r.Home, "daemon.log")), "token=")
	assert.NotContains(t, r.OK("web", "--no-open", "--rotate-token", "--show-token"), remote)
}

func TestDaemonRunListensWhereItIsTold(t *testing.T) {
	r := rig.Demo(t)
	r.Configure(jsonx.Object{"websocket": jsonx.Object{"listen": "off"}})
	assertFailed(t, r.Run("daemon", "run", "--listen", "nonsense", "--json"), 2, "usage")
	daemon := r.Start("daemon", "run", "--listen", "127.0.0.1:0", "--ready-fd", "1")
	daemon.AwaitStdout("\n")
	status := rig.JSON[rig.Value](r, "daemon", "status")
	daemon.Interrupt()
	assert.Regexp(t, `^127.0.0.1:\d+$`, status.Str("listen"))
	shaped(t, rig.Decode[rig.Value](t, []byte(daemon.Wait().Stdout)), `{"listen":%q,"webUrl":%q}`, status.Str("listen"), status.Str("webUrl"))
}

func TestDemoShowsEveryFeatureAndLeavesNothing(t *testing.T) {
	r := rig.Demo(t)
	arguments, tmp := fakeOpener(t, r, "0"), filepath.Join(r.Dir, "tmp")
	require.NoError(t, os.Chmod(r.Write(filepath.Join(r.Dir, "bin", "claude"), "#!/bin/sh\nexit 1\n"), 0o700))
	demo := r.Start("demo", "--json")
	demo.AwaitStdout("\n")
	home := filepath.Dir(filepath.Dir(r.Read(arguments)))
	own := r.Env
	r.Env = append(r.Env, "ACPMUX_HOME="+home)

	assert.Equal(t, []string{"demo", "demo-team"}, rig.JSON[rig.Value](r, "daemon", "status").Strs("harnesses.*"))
	r.OK("wait", "checkout-fix")
	for command, want := range map[string]string{
		"show checkout-fix":    `(?s)∴ One cent.*subagent.* 12 \+   let cents = 0;.*20 passed.*\nRound the tax once.*│ Before │ After\n`,
		"show payment-alerts":  `(?s)\[x] Read the runbook.*\n  When payments fail\n.*"provider": "paywell".*more lines.*\n  Mara is.*✗ [^\n]*\n  The tracker server`,
		"show release-notes":   `╭ from checkout-fix\n│ The rounding fix is merged as a41c9e2`,
		"show translations":    `(?s)! .*✗ [^\n]*overloaded`,
		"show router-upgrade":  `Safari.*\n  ◷ not read yet`,
		"queue router-upgrade": `(?s)s1\t.*\n1\t.*\n2\t`,
		"pending":              `(?s)npm run migrate.*Where should the cache live`,
		"workflows":            `duplicate of api-audit`,
		"context api-audit":    `Memory files`,
		"usage --json":         `"key":"strict-types","costUsd":3.4,.*"harness":"demo","window":"five_hour","utilization":0.42,`,
		"away --json":          `"waiting":.*"name":"strict-types","event":"budget".*"paused":\[{[^}]*"name":"alt-text"`,
		"show gift-cards":      `(?s)spawn_chat.*╭ from [^\n]*redeem[^\n]*\n│ A gift card now pays first`,
		"ls --tree":            `gift-cards\t[^\n]*\n[^\n]*(redeem|balance|help-page)`,
		"diff redeem":          `(?s)\+  const amount = redeem.*src/gift/redeem.ts`,
		"land help-page":       `main`,
		"ls --tag payments":    `^checkout-fix\t[^\n]*\npayment-alerts\t[^\n]*\n$`,
		"ls --archived":        `^old-audit\t[^\n]*\n$`,
		"search tax":           `(?s)checkout-fix.*old-audit`,
		"export checkout-fix":  `(?s)let cents = 0;.*Round the tax once`,
		"mcp ls api-audit":     `tracker\tfailed`,
	} {
		assert.Regexp(t, want, r.OK(strings.Fields(command)...), command)
	}
	assert.Eventually(t, func() bool { return strings.Contains(r.OK("session", "info", "balance"), "conflicts with redeem") }, rig.Patience, rig.Poll)
	r.Env = own

	demo.Interrupt()
	result := demo.Wait()
	assert.Zero(t, result.Code, result.Stderr)
	printed := rig.Decode[rig.Value](t, []byte(result.Stdout))
	assert.Equal(t, home, printed.Str("home"))
	assert.Contains(t, printed.Str("url"), "&app=")
	for _, dir := range []string{tmp, r.Home, r.UserHome} {
		left, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Empty(t, left, dir)
	}
}

func TestShowAndFind(t *testing.T) {
	r := rig.Demo(t)
	chat := r.Up().Named("a")
	chat.Say("SAY the disk is **nearly** full")
	chat.Say("SAY - one")
	assert.Equal(t, "> SAY the disk is **nearly** full\n\nthe disk is nearly full\n\n> SAY - one\n\n- one\n", r.OK("show", "a"))
	assert.Equal(t, "> SAY - one\n\n- one\n", r.OK("show", "a", "-n", "2"))
	assert.Equal(t, []string{"prompt", "reply", "prompt", "reply"}, rig.JSON[rig.Value](r, "show", "a").Strs("rows.*.kind"))

	assert.Regexp(t, "^\\d+\treply\tthe disk is nearly full *\n$", r.OK("find", "a", "NEARLY full"))
	assertFailed(t, r.Run("find", "a", "empty", "--json"), 1, "no_match")

	const calls = 600 // more than a page
	chat.Say(strings.Repeat("BIG 1 THEN ", calls) + "SAY end")
	assert.Equal(t, calls, strings.Count(r.OK("show", "a"), "\n✓ "))
	assert.Len(t, rig.JSON[rig.Value](r, "show", "a", "-n", "550").Strs("rows.*.kind"), 550)
}

func TestReadersNeedNoDaemonAndTakeLongLines(t *testing.T) {
	r := rig.Demo(t)
	long := strings.Repeat("x", 5<<20)
	read := r.Pipe(`{"output":"{\"result\":\"hi\"}"}`+"\n\n"+`{"output":"`+long+`"}`, "read", "tool-result")
	lines := strings.Split(read.Stdout, "\n")
	require.Len(t, lines, 3, read.Stderr)
	assert.JSONEq(t, `{"kind":"text","text":"hi"}`, lines[0])
	assert.Len(t, rig.Decode[rig.Value](t, []byte(lines[1])).Str("text"), len(long))

	read = r.Pipe(`{"text":"[docs-bot] done","client":"acpmux-cli#1"}`+"\nnonsense\n", "read", "prompt")
	assert.JSONEq(t, `{"parts":[{"kind":"agent","from":"docs-bot","body":"done"}]}`, read.Stdout)
	assert.Equal(t, 2, read.Code)
	assert.Contains(t, read.Stderr, "line 2")
	assert.NoFileExists(t, r.Socket)
}
