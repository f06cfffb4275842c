package bridge

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// runNode runs a script in the rig, and returns what it prints.
func runNode(t *testing.T, r *rig.Rig, args ...string) []byte {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(r.Context(), installed(t, "node/bin/node"), args...)
	cmd.Env, cmd.Dir, cmd.Stderr = r.Env, r.Work, &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%s\n%s", out, &stderr)
	return out
}

func TestClaudeRunsATurnWithAPermissionForTheOfficialClient(t *testing.T) {
	r := rig.Claude(t)
	script, err := filepath.Abs("client.mts")
	require.NoError(t, err)
	file := r.Path("note.txt")
	run := rig.Decode[rig.Value](t, runNode(t, r, "--experimental-strip-types", script, installed(t, sdk), "WRITE "+file+" approved", rig.Binary(), "acp"))

	assert.Equal(t, "end_turn", run.Str("stopReason"))
	assert.Contains(t, run.Str("reply"), "Done")
	assert.Contains(t, run.At("received").String(), "session/request_permission")
	assert.Equal(t, "approved\n", r.Read(file))
	assertStandard(t, run.List("sent"), run.List("received"))
}

func TestClaudeRepliesThroughAcpx(t *testing.T) {
	r := rig.Claude(t)
	out := runNode(t, r, installed(t, "acp/node_modules/.bin/acpx"), "--agent", "acpmux-actors acp", "exec", "hello")
	assert.Contains(t, string(out), "Echo: hello")
	assert.Len(t, r.Model.Runs("hello"), 1)
}
