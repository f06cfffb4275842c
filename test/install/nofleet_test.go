package install

import (
	"debug/buildinfo"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/test/internal/shipped"
)

func TestABuildWithoutTheFleetServesChatsAndSaysWhatItLacks(t *testing.T) {
	dir, err := os.MkdirTemp("", "nofleet") // short enough for a socket
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	program := filepath.Join(dir, "acpmux-actors")
	run(t, "../..", shipped.Env(), "go", "build", "-tags", "nofleet", "-o", program, "./cmd/acpmux-actors")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "config.json"), []byte(`{"websocket": {"listen": "off"}}`), 0o600))
	says := func(args ...string) string {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Env = dir, []string{"ACPMUX_HOME=" + dir, "HOME=" + dir}
		output, _ := cmd.CombinedOutput()
		return string(output)
	}
	defer says("daemon", "shutdown")

	assert.Equal(t, "hi\n", says("run", "-m", "demo", "SAY hi"))
	assert.Contains(t, says("fleet", "serve", "--name", "here", "--listen", "127.0.0.1:0"), "nofleet")
	assert.Contains(t, says("send", "there/fix", "hello"), "no_session: no session matches: this program was built with the tag nofleet")
	info, err := buildinfo.ReadFile(program)
	require.NoError(t, err)
	assert.NotContains(t, info.String(), "nats")
}
