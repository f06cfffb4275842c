package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	const root = "../../.."
	fresh := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(fresh, "client"), 0o700))
	require.NoError(t, generate(root, fresh))
	for _, file := range []string{clientFile, pageFile} {
		want, err := os.ReadFile(filepath.Join(fresh, file))
		require.NoError(t, err)
		got, err := os.ReadFile(filepath.Join(root, file))
		require.NoError(t, err)
		assert.Equal(t, string(want), string(got), "%s is stale: run make generate", file)
	}
}
