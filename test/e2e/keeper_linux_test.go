package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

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
