package config

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

func withFile(t testing.TB, content string) Source {
	t.Helper()
	home := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(home, "config.json"), []byte(content), 0o600))
	return Source{Home: home}
}

func load(t *testing.T, s Source) Settings {
	t.Helper()
	settings, warnings, err := s.Load()
	require.NoError(t, err)
	require.Empty(t, warnings)
	return settings
}

func sample(t testing.TB) string {
	t.Helper()
	data, err := os.ReadFile("testdata/config.json")
	require.NoError(t, err)
	return string(data)
}

func TestNoFileIsNeeded(t *testing.T) {
	s := load(t, Source{Home: t.TempDir(), DemoCommand: []string{"self", "demo"}})
	assert.Equal(t, messages.PolicyAsk, s.PermissionPolicy)
	assert.Equal(t, []time.Duration{90 * time.Second, 10 * time.Second, 30 * time.Minute},
		[]time.Duration{s.AgentStartTimeout, s.CancelTimeout, s.AgentIdleTimeout})
	id, h, err := s.Resolve("demo")
	require.Nil(t, err)
	assert.Equal(t, []string{"demo", "demo", messages.KindClaude}, []string{id, h.Family, h.Kind})
	assert.Equal(t, []string{"self", "demo"}, h.Argv)

	for _, content := range []string{"", "\ufeff\r\n", "// nothing yet", "{}", `{"harnesses": null, "cancelTimeoutMs": null}`} {
		assert.Equal(t, load(t, Source{}), load(t, withFile(t, content)), content)
	}
}

func TestEveryKeyIsRead(t *testing.T) {
	s := load(t, withFile(t, sample(t)))
	delete(s.Harnesses, "demo")
	assert.Equal(t, Settings{
		Harnesses: map[string]messages.Harness{
			"claude": {Kind: "claude-stdio", Family: "claude", Argv: []string{"claude"}, Fallback: "spare", Model: "opus", Effort: "high"},
			"spare": {
				Kind: "claude-stdio", Family: "claude", Argv: []string{"claude"},
				Env:    map[string]string{"CLAUDE_CONFIG_DIR": "${home}/.claude-b"},
				Models: []string{"opus", "sonnet"}, Policy: "approve-edits", Description: "Zoë's account",
			},
			"cx": {Kind: "acp", Family: "codex", Argv: []string{"npx", "-y", "@zed-industries/codex-acp"}},
		},
		DefaultHarness: "spare", PermissionPolicy: "approve-reads",
		AgentStartTimeout: 30 * time.Second, CancelTimeout: 2500 * time.Millisecond,
		AgentGrace: time.Minute, MaxAgents: defaultMaxAgents, MaxConnections: defaultMaxConnections,
		DailyBudgetUSD: 42.5, OnLimit: "wait", QuotaReserve: 0.15, StallTimeout: 4 * time.Minute,
		AgentTools: true, MaxHelpers: 4, MaxTeamDepth: 2, LoopMessages: 50, LoopWindow: 2 * time.Minute,
	}, s)
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	plain := sample(t)
	wide := func(order binary.AppendByteOrder) string {
		var data []byte
		for _, unit := range utf16.Encode([]rune("\ufeff" + plain)) {
			data = order.AppendUint16(data, unit)
		}
		return string(data)
	}
	for name, content := range map[string]string{
		"BOM and CRLF":    "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"CR":              "// mine\r" + strings.ReplaceAll(plain, "\n", "\r"),
		"comments":        "/* mine */" + strings.ReplaceAll(plain, "\n", " // note\n") + "// end",
		"trailing commas": strings.NewReplacer(`"]`, `",]`, "0\n}", "0,\n}").Replace(plain),
		"UTF-16LE":        wide(binary.LittleEndian),
		"UTF-16BE":        wide(binary.BigEndian),
		"number forms":    strings.NewReplacer("30000", "3e4", "2500", "2500.0").Replace(plain),
	} {
		assert.Equal(t, load(t, withFile(t, plain)), load(t, withFile(t, content)), name)
	}
}

func TestErrorsNameFileKeyAndCause(t *testing.T) {
	for content, want := range map[string]string{
		"{\n  \"a\": 1\n  \"b\": 2}":  "line 3, column 3: ",
		`{"token": s3cret}`:           "line 1, column 11: not a JSON number, string",
		"{\n\"a\": \"Zo\xeb\"}":       "line 2: not UTF-8",
		`[]`:                          "the top level: must be an object, not an array",
		`{"permissionPolicy": "yes"}`: `permissionPolicy: must be one of ["deny-all" "ask"`,
		`{"permissionPolicy": "approve-all", "harnesses": []}`: "harnesses: must be an object",
		`{"cancelTimeoutMs": "10s"}`:                           "cancelTimeoutMs: must be a number of milliseconds, not a string",
		`{"cancelTimeoutMs": 0}`:                               "cancelTimeoutMs: must be a whole number from 1 ",
		`{"cancelTimeoutMs": 1.5}`:                             "cancelTimeoutMs: must be a whole number",
		`{"agentIdleTimeoutMs": 1e999}`:                        "agentIdleTimeoutMs: must be a whole number from 0 ",
		`{"dailyBudgetUsd": "$20"}`:                            "dailyBudgetUsd: must be a number of dollars, more than 0 and at most 1000000, not a string",
		`{"dailyBudgetUsd": 0}`:                                "dailyBudgetUsd: must be a number of dollars, more than 0 and at most 1000000, not 0",
		`{"dailyBudgetUsd": 1e999}`:                            "dailyBudgetUsd: must be a number of dollars",
		`{"quotaReserve": 15}`:                                 "quotaReserve: must be a share from 0 to less than 1, such as 0.15, not 15",
		`{"quotaReserve": -0.1}`:                               "quotaReserve: must be a share",
		`{"onLimit": "retry"}`:                                 `onLimit: must be one of ["fail" "wait"], not "retry"`,
		`{"loopMessages": 5000}`:                               "loopMessages: must be a whole number from 0 to 1000",
		`{"maxHelpers": 0}`:                                    "maxHelpers: must be a whole number from 1 ",
		`{"agentTools": "yes"}`:                                "agentTools: must be ",
		`{"stallTimeoutMs": -1}`:                               "stallTimeoutMs: must be a whole number from 0 ",
		`{"defaultHarness": "cluade"}`:                         `defaultHarness: unknown harness "cluade"; the known ones are demo`,
		`{"harnesses": {"a": {}}}`:                             "harnesses.a.argv: must name the program",
		`{"harnesses": {"": {"argv": ["x"]}}}`:                 `harnesses."": a harness needs a printable name`,
		`{"harnesses": {"a": {"argv": "x --key s3cret"}}}`:     "harnesses.a.argv: must be an array of strings, not a string",
		`{"harnesses": {"a": {"argv": ["x", 1]}}}`:             "harnesses.a.argv[1]: must be a string, not a number",
		`{"harnesses": {"a": {"argv": ["x\u0000"]}}}`:          "harnesses.a.argv[0]: must not hold a NUL",
		`{"harnesses": {"a": {"kind": "claude"}}}`:             `harnesses.a.kind: must be one of ["acp" "claude-stdio"]`,
		`{"harnesses": {"a": {"env": {"A=B": "s3cret"}}}}`:     "harnesses.a.env.A=B: is not the name of a variable",
		`{"harnesses": {"a": {"argv":["x"], "fallback":"b"}}}`: `harnesses.a.fallback: unknown harness "b"`,
	} {
		source := withFile(t, content)
		settings, _, err := source.Load()
		require.ErrorContains(t, err, filepath.Join(source.Home, "config.json")+": "+want)
		assert.NotContains(t, err.Error(), "s3cret")
		assert.Equal(t, load(t, Source{}), settings, "nothing of a broken file is used")
	}
}

func TestAConfigThatCannotBeReadIsAnError(t *testing.T) {
	for _, put := range []func(string) error{
		func(path string) error { return os.Mkdir(path, 0o700) },
		func(path string) error { return os.Symlink("moved.json", path) },
	} {
		home := t.TempDir()
		require.NoError(t, put(filepath.Join(home, "config.json")))
		_, _, err := Source{Home: home}.Load()
		assert.ErrorContains(t, err, "config.json")
	}
}

func TestWarnings(t *testing.T) {
	source := withFile(t, `{"peers": [], "\u001b[2J": 1, "cancelTimeoutMs": 1, "cancelTimeoutMs": 2,
		"harnesses": {"a": {"argv": ["/bin/claude"], "colour": 1}}}`)
	settings, warnings, err := source.Load()
	require.NoError(t, err)
	assert.Equal(t, 2*time.Millisecond, settings.CancelTimeout)
	file := filepath.Join(source.Home, "config.json") + ": "
	assert.Equal(t, []string{
		file + "peers: unknown key, ignored",
		file + `"\x1b[2J": unknown key, ignored`,
		file + "cancelTimeoutMs: given twice; the later value wins",
		file + "harnesses.a.colour: unknown key, ignored",
		file + `harnesses.a.kind: the default is "acp", but Claude Code needs "claude-stdio"`,
	}, warnings)
}

func TestOverrideWins(t *testing.T) {
	source := withFile(t, `{"defaultHarness": "host", "permissionPolicy": "deny-all", "cancelTimeoutMs": 5}`)
	source.Override = Settings{
		Harnesses:        map[string]messages.Harness{"host": {Argv: []string{"/opt/agent"}}},
		PermissionPolicy: messages.PolicyApproveAll,
		AgentIdleTimeout: -1,
	}
	s := load(t, source)
	assert.Equal(t, 5*time.Millisecond, s.CancelTimeout)
	assert.Zero(t, s.AgentIdleTimeout)
	list := s.List()
	assert.Equal(t, "host", list.DefaultHarness)
	assert.Equal(t, messages.PolicyApproveAll, list.Defaults.Policy)
	assert.Equal(t, map[string][]string{"agent": {"host"}, "demo": {"demo"}}, list.Families)
	assert.Empty(t, source.Override.Harnesses["host"].Family, "the host's map is not changed")
}

func TestClaudeIsFoundOnEnvsPathOrExplained(t *testing.T) {
	bin, unusable := t.TempDir(), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(bin, "claude"), nil, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(unusable, "claude"), nil, 0o600))
	t.Chdir(bin)

	id, h, err := load(t, Source{Env: []string{"PATH=" + unusable + ":" + bin}}).Resolve("")
	require.Nil(t, err)
	assert.Equal(t, []string{"claude", "claude", messages.KindClaude}, []string{id, h.Family, h.Kind})
	assert.Equal(t, []string{filepath.Join(bin, "claude")}, h.Argv)
	assert.Contains(t, InstallHint(h), "npm install")

	without := load(t, Source{Env: []string{"PATH=" + bin, "PATH=.::" + unusable}})
	for _, name := range []string{"", "claude"} {
		_, _, err = without.Resolve(name)
		require.NotNil(t, err)
		assert.Equal(t, messages.CodeRefused, err.Code)
		assert.Equal(t, "agent_spawn_failed", err.Reason())
		assert.Regexp(t, "npm install.*-m demo", err.Message)
	}
}

func TestTheDemoAgentIsNoClaudeWhateverItsHarnessIsCalled(t *testing.T) {
	settings := load(t, withFile(t, `{"harnesses": {"work": {"kind": "claude-stdio", "argv": ["acpmux-actors", "demo-agent"]}}}`))
	assert.Equal(t, Demo, settings.Harnesses["work"].Family)
	_, _, refusal := settings.Resolve("claude")
	assert.NotNil(t, refusal)
}

func TestResolveByFamily(t *testing.T) {
	one := messages.Harness{Argv: []string{"x"}, Family: "f"}
	s := Settings{Harnesses: map[string]messages.Harness{"a": one, "b": one, "c": {Argv: []string{"y"}}}}
	for defaultHarness, want := range map[string]string{"b": "b", "c": "a", "f": "a"} {
		s.DefaultHarness = defaultHarness
		id, _, err := s.Resolve("f")
		require.Nil(t, err)
		assert.Equal(t, want, id)
	}
	_, _, err := s.Resolve("nope")
	require.NotNil(t, err)
	assert.Equal(t, messages.CodeInvalidParams, err.Code)
	assert.Equal(t, "unknown_harness", err.Reason())
	assert.Contains(t, err.Message, "a, b, c")
}

func TestExpand(t *testing.T) {
	h := messages.Harness{
		Argv: []string{"~/bin/agent", "--model=${model}", "a~/b", "$HOME ${other}"},
		Env:  map[string]string{"B": "${cwd}:${home}", "A": "~/x"},
	}
	argv, env := Expand(h, "/w/${model}", "/u", "m")
	assert.Equal(t, []string{"/u/bin/agent", "--model=m", "a~/b", "$HOME ${other}"}, argv)
	assert.Equal(t, []string{"A=/u/x", "B=/w/${model}:/u"}, env)
	assert.True(t, UsesModel(h))
	assert.True(t, UsesModel(messages.Harness{Env: map[string]string{"M": "${model}"}}))
	assert.False(t, UsesModel(messages.Harness{Env: h.Env}))
}

func BenchmarkLoad(b *testing.B) {
	source := withFile(b, sample(b))
	source.Env = os.Environ()
	for b.Loop() {
		if _, _, err := source.Load(); err != nil {
			b.Fatal(err)
		}
	}
}
