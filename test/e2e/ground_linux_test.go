package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// leaveRunning has a chat's agent start a command that has no parent, group or environment of the agent's.
// It returns whether that command still runs, which the rig cannot tell.
func leaveRunning(t *testing.T, r *rig.Rig, chat *rig.Chat, env string) (runs func() bool) {
	t.Helper()
	setsid, err := exec.LookPath("setsid")
	require.NoError(t, err)
	note := r.Path("pid")
	script := r.Write(r.Path("stay.sh"), "echo $$ > "+note+".new; /bin/mv "+note+".new "+note+"; exec sleep 300")
	chat.Say("BASH env -i " + env + " " + setsid + " /bin/sh " + script + " >/dev/null 2>&1 &")
	require.Eventually(t, func() bool { _, err := os.Stat(note); return err == nil }, rig.Patience, rig.Poll)
	pid := rig.Decode[int](t, []byte(r.Read(note)))
	handle, err := os.FindProcess(pid)
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = handle.Kill(), handle.Release() })
	runs = func() bool { _, ok := proc.Running(pid); return ok }
	require.True(t, runs())
	return runs
}

func unasked(c *rig.Client) *rig.Chat {
	return c.Create(messages.ChatOptions{Name: "one", Policy: messages.PolicyApproveAll})
}

func TestClaudeLeavesNoCommandThatEscapedIt(t *testing.T) {
	for name, end := range map[string]func(*testing.T, *rig.Rig){
		"chat stopped":   func(_ *testing.T, r *rig.Rig) { r.OK("session", "stop", "one") },
		"daemon stopped": func(_ *testing.T, r *rig.Rig) { r.OK("daemon", "shutdown") },
		"daemon killed":  func(_ *testing.T, r *rig.Rig) { r.SignalDaemon(syscall.SIGKILL) },
		"killed while descriptors run out": func(t *testing.T, r *rig.Rig) {
			chat, daemon := r.Dial().Follow("one"), r.Daemon().PID()
			var limit unix.Rlimit
			require.NoError(t, unix.Prlimit(daemon, unix.RLIMIT_NOFILE, nil, &limit))
			require.NoError(t, unix.Prlimit(daemon, unix.RLIMIT_NOFILE, &unix.Rlimit{Max: limit.Max}, nil))
			agent := chat.Info().AgentPID
			r.Signal(agent, syscall.SIGKILL)
			require.Eventually(t, func() bool { return syscall.Kill(agent, 0) != nil }, rig.Patience, rig.Poll, "the daemon reaps it")
			require.NoError(t, unix.Prlimit(daemon, unix.RLIMIT_NOFILE, &limit, nil))
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := rig.Claude(t)
			runs := leaveRunning(t, r, unasked(r.Up()), "")
			end(t, r)
			assert.Eventually(t, func() bool { return !runs() }, rig.Patience, rig.Poll)
		})
	}
}

func TestClaudeCanStartWhatOutlivesItsChat(t *testing.T) {
	r := rig.Claude(t)
	chat := unasked(r.Up())
	prlimit, err := exec.LookPath("prlimit")
	require.NoError(t, err)
	runs := leaveRunning(t, r, chat, "ACPMUX_LAUNCH= "+prlimit+" --locks=unlimited /usr/bin/env -i") // as a server clears it for its workers
	other := r.Path("other")
	chat.Say("BASH ACPMUX_HOME=" + other + " acpmux-actors new -m demo inner")
	r.OK("daemon", "shutdown")
	assert.True(t, runs())

	r.Env = append(r.Env, "ACPMUX_HOME="+other)
	assert.Equal(t, 1, rig.JSON[messages.DaemonStatus](r, "daemon", "status").LiveAgents)
	r.OK("daemon", "shutdown")
}

func TestClaudeIsEndedByTheNextDaemonIfTheWatchdogDiedToo(t *testing.T) {
	r := rig.Claude(t)
	chat := unasked(r.Up())
	runs := leaveRunning(t, r, chat, "")
	agent, watchdogs := chat.Info().AgentPID, r.Processes("acpmux-watchdog")
	require.Len(t, watchdogs, 1)
	chat.Send("SLEEP 300")
	r.AwaitProcess("sleep 300")
	r.Signal(watchdogs[0].PID, syscall.SIGSTOP) // so that neither sees the other go
	r.Crash()
	r.Signal(watchdogs[0].PID, syscall.SIGKILL)
	require.True(t, runs())

	c := r.Up()
	_, alive := r.Process(agent)
	assert.False(t, alive || runs())
	assert.Empty(t, r.Processes("sleep 300"))
	assert.Equal(t, "again", c.Find("one").Say("SAY again"))
}

func TestTheManualsServiceFilesHold(t *testing.T) {
	analyze, err := exec.LookPath("systemd-analyze")
	if err != nil {
		t.Skip("needs systemd-analyze, which `make test` installs")
	}
	r := rig.Demo(t)
	block := func(language string) string {
		match := regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(r.Read("../../docs/service.md"))
		require.NotNil(t, match)
		return match[1]
	}
	bin := filepath.Join(r.UserHome, "go", "bin")
	require.NoError(t, os.MkdirAll(bin, 0o700))
	require.NoError(t, os.Symlink(rig.Binary(), filepath.Join(bin, "acpmux-actors")))
	// It only warns of a setting that it does not understand.
	complaints := func(unit string) string {
		cmd := exec.Command(analyze, "--user", "verify", r.Write(r.Path("acpmux-actors.service"), unit))
		cmd.Env = r.Env
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return strings.Join(regexp.MustCompile(`.*acpmux-actors.*`).FindAllString(string(out), -1), "\n")
	}

	unit := block("ini")
	assert.Empty(t, complaints(unit))
	assert.Contains(t, complaints(strings.Replace(unit, "OOMPolicy=continue", "OOMPolicy=carry-on", 1)), "carry-on")
	assert.Contains(t, unit, "\nRestartSec=5\n", "systemd gives up at five starts in 10 s")
	for _, sparing := range []string{"\nKillMode=process\n", " --agent-grace 60s\n", "\nExecReload=%h/go/bin/acpmux-actors daemon restart\n"} {
		assert.Contains(t, unit, sparing)
	}
	assert.Contains(t, block("xml"), "<string>--agent-grace</string><string>60s</string>")
	assert.Contains(t, block("xml"), "<key>ProcessType</key><string>Interactive</string>")
}
