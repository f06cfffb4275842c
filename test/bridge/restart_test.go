package bridge

import (
	"bufio"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestClaudeTurnOfTheOfficialClientRidesOutTheDaemonsReplacement(t *testing.T) {
	for way, replace := range map[string]func(r *rig.Rig, meanwhile func()){
		"restart": func(r *rig.Rig, meanwhile func()) {
			r.OK("daemon", "restart")
			meanwhile()
		},
		// The bridge starts the next daemon, since its prompt waits.
		"kill": func(r *rig.Rig, meanwhile func()) {
			r.Signal(rig.Ask[messages.DaemonStatus](r.Dial(), messages.GetStatus{}).PID, syscall.SIGKILL)
			meanwhile()
		},
	} {
		t.Run(way, func(t *testing.T) {
			r := rig.Claude(t)
			r.Configure(jsonx.Object{"agentGraceMs": 60_000})
			r.StartDaemon()
			file := r.Path("note.txt")
			await, allow := startOfficialClient(t, r, "GATE g ALSO WRITE "+file+" approved")
			await("said Waiting.")
			id := rig.Ask[messages.ChatList](r.Dial(), messages.ListChats{}).Sessions[0].SessionID
			agent := r.Dial().Find(id).Info().AgentPID

			replace(r, func() { r.Model.Open("g") })
			await("asked")
			replace(r, allow)
			run := rig.Decode[rig.Value](t, []byte(await("{")))

			chat := r.Dial().Find(id)
			assert.Equal(t, "end_turn", run.Str("stopReason"))
			assert.Regexp(t, `^Waiting\. Passed\.\s*Done`, run.Str("reply"))
			assert.Equal(t, chat.Log().Text(), run.Str("reply"))
			for _, once := range []string{"result.stopReason", "params.toolCall"} {
				assert.Len(t, slices.DeleteFunc(run.List("received"), func(m rig.Value) bool { return !m.Has(once) }), 1, once)
			}
			assert.Equal(t, "approved\n", r.Read(file))
			assert.Equal(t, agent, chat.Info().AgentPID)
			assertStandard(t, run.List("sent"), run.List("received"))
		})
	}
}

// startOfficialClient begins a turn. await gives the client's next line with a prefix, and allow lets it answer one request.
func startOfficialClient(t *testing.T, r *rig.Rig, prompt string) (await func(prefix string) string, allow func()) {
	t.Helper()
	script, err := filepath.Abs("client.mts")
	require.NoError(t, err)
	cmd := exec.CommandContext(r.Context(), installed(t, "node/bin/node"), "--experimental-strip-types", script, installed(t, sdk), prompt, rig.Binary(), "acp")
	cmd.Env, cmd.Dir, cmd.Stderr = append(slices.Clip(r.Env), "STEPWISE=1"), r.Work, t.Output()
	in, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // its last line has told
	lines := bufio.NewReader(out)
	await = func(prefix string) (line string) {
		t.Helper()
		for !strings.HasPrefix(line, prefix) {
			line, err = lines.ReadString('\n')
			require.NoError(t, err, "the client never printed %q", prefix)
		}
		return line
	}
	return await, func() {
		_, err := fmt.Fprintln(in)
		require.NoError(t, err)
	}
}
