package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// describeKeeper is one line of status and of doctor.
func describeKeeper(k messages.Keeper) string {
	const named = 20
	line := fmt.Sprintf("pid %d, %s (%s), %s", k.PID, k.Version, k.Build, draw.Count(k.Agents, "agent"))
	if k.Fault != "" {
		line += "; " + k.Fault
	}
	if k.Current {
		return line
	}
	names := strings.Join(k.WaitingToMove[:min(len(k.WaitingToMove), named)], ", ")
	if more := len(k.WaitingToMove) - named; more > 0 {
		names += fmt.Sprintf(" and %d more", more)
	}
	return line + "; of another build. Waiting to move: " + cmp.Or(names, "none")
}

// endWaitingAgents ends those that wait for a daemon which has died, and reports whether a keeper ran.
func (a *app) endWaitingAgents() bool {
	dir, _, _ := home.Resolve(a.getenv) // a failure has failed the dial
	keepers, killAt := home.DialKeepers(dir), time.Now().Add(stopLimit)
	for _, k := range keepers {
		process := proc.FindDetached(k.PID)
		process.Stop()
		defer process.Await(killAt)
		_ = k.Close()
	}
	return len(keepers) > 0
}

// waitingAgents is what there is to add when no daemon runs.
func (a *app) waitingAgents() string {
	if dir, _, err := home.Resolve(a.getenv); err != nil || !home.AwaitsDaemon(dir) {
		return ""
	}
	return "; a keeper waits for it with the agents, so start it soon: " + program + " daemon start"
}
