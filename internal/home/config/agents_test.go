package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestKnownAgentsAreFoundOrExplained(t *testing.T) {
	bin := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(bin, "gemini"), nil, 0o700))
	settings, _, err := Source{Env: []string{"PATH=" + bin}}.Load()
	require.NoError(t, err)

	_, gemini, missing := settings.Resolve("gemini")
	require.Nil(t, missing)
	assert.Equal(t, []string{filepath.Join(bin, "gemini"), "--acp"}, gemini.Argv)
	assert.Contains(t, LoginHint(gemini), "GEMINI_API_KEY")
	assert.Contains(t, InstallHint(gemini), "@google/gemini-cli")

	_, _, missing = settings.Resolve("codex")
	require.NotNil(t, missing)
	assert.Regexp(t, "^codex-acp is not on .*npm install -g @agentclientprotocol/codex-acp", missing.Message)
}
