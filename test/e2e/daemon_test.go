package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestTenRacingCommandsGetOneDaemon(t *testing.T) {
	r := rig.Demo(t)
	var commands []*rig.Command
	for i := range 10 {
		commands = append(commands, r.Start("run", "-m", "demo", fmt.Sprint("SAY ", i)))
	}
	for i, command := range commands {
		assert.Equal(t, rig.Result{Stdout: fmt.Sprintln(i)}, command.Wait())
	}
	assert.Equal(t, 10, rig.Ask[messages.DaemonStatus](r.Dial(), messages.GetStatus{}).Sessions)
	assert.Eventually(t, func() bool { return len(r.Processes("daemon run")) == 1 }, rig.Patience, rig.Poll)
}

func TestSecondDaemonLeavesTheFirstAlone(t *testing.T) {
	r := rig.Demo(t)
	first := r.StartDaemon()
	assert.NotZero(t, r.Run("daemon", "run").Code)

	r.Env = append(r.Env, "ACPMUX_HOME="+r.Path("other"), "ACPMUX_SOCKET="+r.Socket)
	assert.NotZero(t, r.Run("daemon", "run").Code, "another home does not take over a socket that answers")
	assert.Equal(t, first.PID(), rig.Ask[messages.DaemonStatus](r.Dial(), messages.GetStatus{}).PID)
}

func TestShutdownAnswersEveryoneAndKeepsChats(t *testing.T) {
	for name, stop := range map[string]func(*testing.T, *rig.Rig){
		"SIGTERM": func(_ *testing.T, r *rig.Rig) { r.SignalDaemon(syscall.SIGTERM) },
		"SIGINT":  func(_ *testing.T, r *rig.Rig) { r.SignalDaemon(syscall.SIGINT) },
		"request": func(t *testing.T, r *rig.Rig) {
			shaped(t, r.Wire().Call("_acpmux/shutdown", `{"endAgents":false}`), `{"endAgents":true,"keptSessions":1}`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := rig.Demo(t)
			chat := r.Up().Named("kept")
			send := r.Start("send", "kept", "--json", "--prompt-id", "p1", "HANG")
			chat.Await(record.KindTurnStarted)
			chat.Submit(chat.Prompt("p2", "later"))

			stop(t, r)
			assert.Zero(t, r.Daemon().Wait().Code)
			assert.NoFileExists(t, r.Socket)
			shaped(t, rig.Decode[rig.Value](t, []byte(send.Wait().Stderr)), `{"error":{"detail":"daemon_closed","retryable":true,"promptId":"p1"}}`)
			r.AssertGone("")

			chat = r.Up().Find("kept")
			assert.Equal(t, []string{"failed"}, endings(t, chat))
			assert.Equal(t, 1, chat.Info().Queued)
		})
	}
}

func TestCommandReplacesAKilledDaemonAndMendsATornLog(t *testing.T) {
	r := rig.Demo(t)
	r.Up().Named("torn").Say("first")
	r.SignalDaemon(syscall.SIGKILL)
	logs, err := filepath.Glob(filepath.Join(r.Home, "chats", "*", "events.ndjson"))
	require.NoError(t, err)
	require.Len(t, logs, 1)
	r.Write(logs[0], r.Read(logs[0])+`{"seq":99,"kind":"user_mes`)

	assert.Equal(t, "History: first | HISTORY\n", r.OK("send", "-q", "torn", "HISTORY"))
	assertGapless(t, r.Dial().Find("torn").Log())
}

func TestHomeIsPrivateAndPromptsStayOutOfTheDaemonsLog(t *testing.T) {
	r := rig.Demo(t)
	require.NoError(t, os.Remove(r.Home))
	r.Up().Named("private").Say("a secret plan")
	require.NoError(t, filepath.WalkDir(r.Home, func(path string, entry fs.DirEntry, err error) error {
		require.NoError(t, err)
		if info, err := entry.Info(); err == nil {
			assert.Zero(t, info.Mode().Perm()&0o077, "%s is %v", path, info.Mode())
		}
		return nil
	}))
	assert.NotContains(t, r.SignalDaemon(syscall.SIGTERM).Stderr, "secret plan")
}

func TestDeepHomeGetsAShortSocket(t *testing.T) {
	r := rig.Demo(t)
	r.Env = append(r.Env, "ACPMUX_HOME="+r.Path(strings.Repeat("deep", 40)))
	r.StartDaemon()
	assert.Less(t, len(r.Socket), 104)
	assert.Equal(t, "hi\n", r.OK("run", "-m", "demo", "SAY hi"))
}
