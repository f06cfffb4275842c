package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Agent is like [Claude], for any real agent: "claude", "codex", "gemini" or "opencode".
// Claude Code is on PATH too, and shares the model server.
func Agent(t *testing.T, harness string) *Rig {
	t.Helper()
	if _, err := os.Stat(ACPTool("codex-acp")); err != nil && harness != "claude" {
		t.Skip("needs the real ACP agents, which `make test` installs")
	}
	r := Claude(t)
	r.Harness = harness
	switch harness {
	case "codex":
		r.addCodex()
	case "gemini":
		r.addGemini()
	case "opencode":
		r.addOpenCode()
	}
	return r
}

// ACPTool is the path of a program that `make acp-tools` installs.
func ACPTool(name string) string { return npmProgram("acp", name) }

// install puts an ACP agent on PATH, with the Node that it needs.
func (r *Rig) install(program string, env ...string) {
	for _, path := range []string{ACPTool(program), filepath.Join(os.Getenv(envRoot), ".tools", "node", "bin", "node")} {
		require.NoError(r.t, os.Symlink(path, filepath.Join(r.Dir, "bin", filepath.Base(path))))
	}
	r.Env = append(r.Env, env...)
}

func (r *Rig) writeSettings(folder, file, content string) {
	require.NoError(r.t, os.Mkdir(filepath.Join(r.UserHome, folder), 0o700))
	r.Write(filepath.Join(r.UserHome, folder, file), content)
}

func (r *Rig) addCodex() {
	r.install("codex-acp", "OPENAI_API_KEY=dummy", "NO_BROWSER=1", "INITIAL_AGENT_MODE=read-only") // by default a model answers for the person
	r.writeSettings(".codex", "config.toml", fmt.Sprintf(`
model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false

[model_providers.mock]
name = "mock"
base_url = "%s/v1"
wire_api = "responses"
env_key = "OPENAI_API_KEY"
request_max_retries = 0
stream_max_retries = 0
`, r.Model.URL()))
}

func (r *Rig) addGemini() {
	r.install("gemini", "GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL="+r.Model.URL(), "GEMINI_MODEL=gemini-2.5-flash")
	r.writeSettings(".gemini", "settings.json", `{
		"security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": false}},
		"privacy": {"usageStatisticsEnabled": false},
		"telemetry": {"enabled": false},
		"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
		"tools": {"useRipgrep": false}
	}`)
}

func (r *Rig) addOpenCode() {
	r.install("opencode", "OPENCODE_PURE=1", fmt.Sprintf(`OPENCODE_CONFIG_CONTENT={
		"model": "mock/mock", "enabled_providers": ["mock"], "permission": {"bash": "ask"},
		"provider": {"mock": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "%s/v1", "apiKey": "dummy"}, "models": {"mock": {}}}}
	}`, r.Model.URL()))
	for _, feature := range []string{"AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE"} {
		r.Env = append(r.Env, "OPENCODE_DISABLE_"+feature+"=1")
	}
}

// ReportTo makes the rig's failures those of a sequential subtest, until that ends.
func (r *Rig) ReportTo(t *testing.T) {
	parent := r.t
	r.t = t
	t.Cleanup(func() { r.t = parent })
}
