package e2e

import (
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/version"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// install links the daemon's path to a program, as an upgrade does.
func install(t *testing.T, r *rig.Rig, program string) {
	t.Helper()
	r.Installed = filepath.Join(r.Dir, "installed")
	require.NoError(t, os.Symlink(program, r.Installed+".new"))
	require.NoError(t, os.Rename(r.Installed+".new", r.Installed))
}

func status(r *rig.Rig) messages.DaemonStatus {
	return rig.JSON[messages.DaemonStatus](r, "daemon", "status")
}

func TestAgentsGoOnThroughAnUpgradeAndThenMove(t *testing.T) {
	r := rig.Agent(t, "codex")
	r.Harness = "claude"
	install(t, r, r.Variant(
		rig.Edit{File: "internal/base/version/version.go", Old: `Number = "`, New: `Number = "0.0.1-before-`},
		rig.Edit{File: "internal/proc/keeper/keeper.go", Old: "agent.CommandNames()", New: `append(agent.CommandNames()[:5], agent.CommandNames()[6:]...)`},
	))
	require.Equal(t, "stop_subagent", agent.CommandNames()[5])
	s := newSurvivor(t, r, ways["restart"])
	s.c.Do(messages.SetPolicy{SessionID: "a", Policy: messages.PolicyApproveAll})
	s.chat.Say("the word is walrus")
	s.chat.Say("WORKFLOW audit gate=work")
	awaitWorkflow(s.c, s.chat, working)
	s.c.Named("idle").Say("hello")
	send := r.Start("send", "a", "GATE turn")
	send.AwaitStdout("Waiting.")
	acp := s.c.Create(messages.ChatOptions{Name: "acp", Harness: "codex"}).Info().AgentPID
	sendACP := r.Start("send", "acp", "GATE turn")
	sendACP.AwaitStdout("Waiting.")
	before := status(r)
	assert.Contains(t, r.Run("doctor").Stdout, "daemon restart")

	install(t, r, rig.Binary())
	s.outlive(func() {})
	require.Eventually(t, func() bool { return status(r).Keepers[0].Agents == 2 }, rig.Patience, rig.Poll, "the idle agent moves")
	assert.Equal(t, "History: hello | HISTORY", s.c.Find("idle").Say("HISTORY"))
	after, old := status(r), before.Keepers[0]
	assert.Equal(t, []any{before.PID, version.Number}, []any{after.PID, after.Version})
	require.Len(t, after.Keepers, 2)
	assert.Equal(t, messages.Keeper{PID: old.PID, Version: before.Version, Build: old.Build, Agents: 2, WaitingToMove: []string{"a", "acp"}}, after.Keepers[0])
	assert.Equal(t, []any{version.Number, true, 1}, []any{after.Keepers[1].Version, after.Keepers[1].Current, after.Keepers[1].Agents})
	for _, shown := range []string{r.OK("daemon", "status"), r.Run("doctor").Stdout} {
		assert.Regexp(t, `keeper.*0\.0\.1-before.*Waiting to move: a, acp\n`, shown)
	}

	lacking := r.Run("workflows", "stop", "a")
	assert.Equal(t, 1, lacking.Code)
	assert.Contains(t, lacking.Stderr, "lacks the command stop_subagent")
	assert.Equal(t, acp, s.c.Find("acp").Info().AgentPID)
	r.Model.Open("turn")
	assert.Equal(t, "Waiting. Passed.\n", sendACP.Wait().Stdout)
	assert.Equal(t, "Waiting. Passed.\n", send.Wait().Stdout)
	assert.Equal(t, s.pid, s.chat.Info().AgentPID, "its workflow keeps it where it is")

	r.Model.Open("work")
	assert.Equal(t, messages.WorkCompleted, awaitWorkflow(s.c, s.chat, ended).State)
	s.chat.Await(record.KindStopped, "upgrade")
	assert.Contains(t, s.chat.Log().Text(), "Noted: task completed.", "it has told of the workflow's end")
	require.Eventually(t, func() bool { return len(r.Keepers()) == 1 }, rig.Patience, rig.Poll, "the old keeper ends with its last agent")
	assert.Contains(t, s.chat.Say("HISTORY"), "the word is walrus")
	assert.NotContains(t, endings(t, s.chat), "failed")
}

func TestARestartThatWouldFailLeavesTheDaemonAsItWas(t *testing.T) {
	r := rig.Demo(t)
	install(t, r, rig.Binary())
	c := r.Up()
	chat := c.Named("a")
	turn := chat.Send("BASH true")
	pending := chat.Pending()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close()
	program := func(content string) func() {
		return func() {
			path := filepath.Join(t.TempDir(), "program")
			require.NoError(t, os.WriteFile(path, []byte(content), 0o700))
			install(t, r, path)
		}
	}
	config, format := filepath.Join(r.Home, "config.json"), filepath.Join(r.Home, "chats", "format.json")
	for cause, spoil := range map[string]func(){
		"no such file":             func() { install(t, r, "/no/such/program") },
		"exec format error":        program("half a download"),
		"does not start: it broke": program("#!/bin/sh\necho it broke >&2; exit 1"),
		"is not acpmux-actors":     program("#!/bin/sh\n"),
		"config.json: line":        func() { r.Write(config, `{"harnesses": `) },
		"agentGraceMs: must be":    func() { r.Write(config, `{"agentGraceMs": "long"}`) },
		"address already in use":   func() { r.Configure(jsonx.Object{"websocket": jsonx.Object{"listen": taken.Addr().String()}}) },
		"a newer acpmux-actors":    func() { r.Write(format, `{"version": 99}`) },
	} {
		spoil()
		result := r.Run("daemon", "restart")
		assert.Equal(t, 1, result.Code, cause)
		assert.Contains(t, result.Stderr, "goes on as it was", cause)
		assert.Contains(t, result.Stderr, cause)
		install(t, r, rig.Binary())
		r.Write(config, "{}")
		r.Write(format, `{"version": 1}`)
	}
	c.Do(chat.Answer(pending, pending.Request.Options[0].OptionID))
	assert.Equal(t, "end_turn", turn.Result().StopReason, "on the connection that it had")
}

func TestARestartRereadsTheConfigAndKeepsTheFlags(t *testing.T) {
	r := rig.Demo(t)
	assert.Contains(t, r.OK("daemon", "restart"), "no daemon ran, so one was started")
	r.OK("daemon", "shutdown")
	r.Start("daemon", "run", "--agent-grace", "90s", "--log-level", "info").AwaitStderr("ready")
	r.OK("new", "-d", "-n", "a", "-m", "demo")
	before := status(r)
	require.NotEmpty(t, before.Listen)
	r.OK("daemon", "restart")
	assert.Equal(t, before.WebURL, status(r).WebURL)

	r.Configure(jsonx.Object{"agentGraceMs": 0, "websocket": jsonx.Object{"listen": "off"}})
	var restarts []*rig.Command
	for range 5 {
		restarts = append(restarts, r.Start("daemon", "restart", "--json"))
	}
	for _, restart := range restarts {
		result := restart.Wait()
		require.Zero(t, result.Code, result.Stderr)
		shaped(t, rig.Decode[rig.Value](t, []byte(result.Stdout)), `{"restarted":true,"pid":%d,"liveAgents":1}`, before.PID)
	}
	assert.Empty(t, status(r).Listen)
	daemon, _ := r.Process(before.PID)
	assert.Contains(t, daemon.Command, "--agent-grace=1m30s")
}

func TestThePagesPortIsHeldThroughARestart(t *testing.T) {
	t.Parallel()
	for name, listen := range map[string]string{"default": "", "any port": "127.0.0.1:0", "by name": "localhost:0"} {
		t.Run(name, func(t *testing.T) {
			r := rig.Demo(t)
			if listen != "" {
				r.Configure(jsonx.Object{"websocket": jsonx.Object{"listen": listen}})
			}
			install(t, r, rig.Binary())
			r.StartDaemon()
			address, gate := status(r).Listen, r.Path("gate")
			require.NoError(t, syscall.Mkfifo(gate, 0o600))
			script := fmt.Sprintf("#!/bin/sh\ncase $* in *--check) ;; *) read -r _ < %s;; esac; exec acpmux-actors \"$@\"", gate)
			require.NoError(t, os.WriteFile(r.Path("program"), []byte(script), 0o700))
			install(t, r, r.Path("program"))

			restart := r.Start("daemon", "restart")
			var between *os.File // the old program has gone, and the new one starts when this closes
			require.Eventually(t, func() bool {
				between, _ = os.OpenFile(gate, os.O_WRONLY|syscall.O_NONBLOCK, 0)
				return between != nil
			}, rig.Patience, rig.Poll)
			defer between.Close()
			_, err := net.Listen("tcp", address)
			require.ErrorIs(t, err, syscall.EADDRINUSE)
			page, err := net.Dial("tcp", address)
			require.NoError(t, err)
			defer page.Close()
			require.NoError(t, page.SetDeadline(time.Now().Add(rig.Patience)))
			_, err = fmt.Fprintf(page, "GET / HTTP/1.0\r\nHost: %s\r\n\r\n", address)
			require.NoError(t, err)
			require.NoError(t, between.Close())

			answer, err := io.ReadAll(page)
			require.NoError(t, err)
			assert.Contains(t, string(answer), "200 OK", "whoever came in between has waited")
			assert.Zero(t, restart.Wait().Code)
			assert.Equal(t, address, status(r).Listen)
		})
	}
}

func TestARestartLetsGoOfAPortThatIsNoLongerWanted(t *testing.T) {
	r := rig.Demo(t)
	move := func(listen string) {
		r.Configure(jsonx.Object{"websocket": jsonx.Object{"listen": listen}})
		r.OK("daemon", "restart")
	}
	move("127.0.0.1:0")
	first := status(r).Listen
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	second := free.Addr().String()
	require.NoError(t, free.Close())

	move(second)
	assert.Equal(t, second, status(r).Listen)
	move("off")
	for _, address := range []string{first, second} {
		_, err := net.Dial("tcp", address)
		assert.ErrorIs(t, err, syscall.ECONNREFUSED, address)
	}
}

func TestARestartNeedsNoGrace(t *testing.T) {
	r := rig.Demo(t)
	r.Configure(jsonx.Object{"agentGraceMs": 0})
	chat := r.Up().Named("a")
	agent := chat.Info().AgentPID
	r.OK("daemon", "restart")
	assert.Equal(t, agent, r.Dial().Find("a").Info().AgentPID)
	r.SignalDaemon(syscall.SIGKILL)
	r.AssertGone("")
}

func TestAProgramThatIsSpoiltDuringARestartIsTriedAgain(t *testing.T) {
	r := rig.Demo(t)
	install(t, r, rig.Binary())
	daemon := r.StartDaemon()
	// It passes its check, and is gone by then.
	script := fmt.Sprintf("#!/bin/sh\nrm %s; acpmux-actors \"$@\"", r.Installed)
	require.NoError(t, os.WriteFile(r.Path("program"), []byte(script), 0o700))
	install(t, r, r.Path("program"))
	assert.Contains(t, r.Run("daemon", "restart").Stderr, "goes on as it was")
	assert.Equal(t, daemon.PID(), status(r).PID)
}

func TestAStopIsNeverLostToARestart(t *testing.T) {
	r := rig.Demo(t)
	for round := range 6 {
		c := r.Up()
		c.Do(messages.Restart{})
		if round%2 == 0 {
			_ = syscall.Kill(r.Daemon().PID(), syscall.SIGTERM)
		} else if c.Call(r.Context(), messages.Shutdown{}, nil) != nil { // it was not acknowledged
			r.OK("daemon", "shutdown")
		}
		r.Daemon().Wait()
	}
}

func TestAnExecChatEndsWithItsCommandAfterARestart(t *testing.T) {
	r := rig.Demo(t)
	r.StartDaemon()
	command := r.Start("exec", "-m", "demo", "BASH true")
	command.AwaitStderr("true")
	r.OK("daemon", "restart")
	r.Signal(command.PID(), syscall.SIGKILL)
	require.Eventually(t, func() bool { return status(r).Sessions == 0 }, rig.Patience, 10*rig.Poll)
}
