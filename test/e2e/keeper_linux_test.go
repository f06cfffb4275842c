package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestTheKernelPrefersAnAgentWhenMemoryRunsOut(t *testing.T) {
	forRealAgents(t, func(t *testing.T, r *rig.Rig) {
		chat, turn := busy(r, r.Up())
		score := func(pid int) int { return rig.Decode[int](t, []byte(r.Read(fmt.Sprintf("/proc/%d/oom_score", pid)))) }
		ours := max(score(r.Daemon().PID()), score(r.Keepers()[0].PID))
		for _, pid := range []int{chat.Info().AgentPID, r.Processes("sleep 300")[0].PID} {
			assert.Greater(t, score(pid), ours+300, "by nearly half of all memory")
		}
		chat.KillAgent()
		assert.Contains(t, turn.Failure().Message, "the agent was ended by SIGKILL")
		assert.Contains(t, r.OK("show", "a"), "The agent was ended by SIGKILL")
	})
}

func TestASuspendedKeeperIsReportedAndDoesNotHoldUpAStop(t *testing.T) {
	r := rig.Demo(t)
	r.Up().Named("a")
	r.Signal(r.Keepers()[0].PID, syscall.SIGSTOP)
	require.Eventually(t, func() bool { return status(r).Keepers[0].Fault != "" }, rig.Patience, rig.Poll)
	assert.Regexp(t, "warn.keeper.*suspended", r.Run("doctor").Stdout)
	r.OK("session", "stop", "a")
}

func TestAKeeperStartsAfterTheProgramWasMovedAside(t *testing.T) {
	r := rig.Demo(t)
	r.Installed = filepath.Join(r.Dir, "installed")
	require.NoError(t, os.WriteFile(r.Installed, []byte(r.Read(rig.Binary())), 0o700))
	r.Configure(jsonx.Object{"harnesses": jsonx.Object{"demo": messages.Harness{Kind: messages.KindClaude, Argv: []string{rig.Binary(), "demo-agent"}}}})
	require.Eventually(t, func() bool { return exec.Command(r.Installed, "version").Run() == nil }, rig.Patience, rig.Poll, "another test's fork may hold the file")
	daemon := r.Up()
	require.NoError(t, os.Rename(r.Installed, r.Installed+".old"))
	assert.Equal(t, "hi", daemon.Named("a").Say("SAY hi"))
}
