package rig

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// SDKTypes reads a file of the pinned Agent SDK, such as "sdk.d.ts". It needs no [Main].
func SDKTypes(t *testing.T, file string) string {
	t.Helper()
	root, err := projectRoot()
	require.NoError(t, err)
	data, err := os.ReadFile(filepath.Join(root, ".tools", "sdk", "node_modules", "@anthropic-ai", "claude-agent-sdk", file))
	if os.IsNotExist(err) {
		t.Skip("needs the Agent SDK's types, which `make test` installs")
	}
	require.NoError(t, err)
	return string(data)
}
