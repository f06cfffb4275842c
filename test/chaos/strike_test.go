package chaos

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/chaos/cast"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// The kills of the daemon that its agents do not outlive.
const (
	pastGrace = "SIGKILL past the grace"
	noGrace   = "SIGKILL with no grace"
)

// strike reports whether the fault found a victim. Those of whole processes are done from here, and the rest by the saboteur.
func (w *world) strike(h *host, f fault, dice int) (struck bool) {
	if reachesAll(f.target) && h == w.calm.host && len(w.wild) > 0 { // it sits these out, unless there are no others
		w.lull.Lock()
		defer w.lull.Unlock()
		w.calm.hangUp()
	}
	from := time.Now().UnixMilli()
	switch f.target {
	case "daemon":
		struck = true
		w.strikeDaemon(h, f.how, rand.New(rand.NewPCG(uint64(dice), 0)))
	case "keeper":
		struck = w.killKeeper(h, dice%2 == 0)
	default:
		struck = h.order(order{Target: f.target, How: f.how, Dice: dice}).Struck
	}
	if struck && f.endsAgents() {
		h.harms = append(h.harms, Harm{from, time.Now().UnixMilli()})
	}
	if struck && (f.target == "keeper" || f.target == "keepers") {
		w.awaitLoss(h)
	}
	return struck
}

func (w *world) strikeDaemon(h *host, how string, dice *rand.Rand) {
	switch how {
	case "restart":
		w.restart(h)
		return
	case pastGrace, noGrace:
		h.setGrace(map[string]time.Duration{pastGrace: 300 * time.Millisecond}[how])
		w.restart(h) // which tells the keeper
		h.killDaemon()
		await(func() bool { return len(h.Processes("")) == 0 })
		require.Empty(w.t, h.Processes(""), "these outlive the daemon and its grace period")
		h.setGrace(*patience)
	default:
		h.killDaemon()
		w.restarts[h] = append(w.restarts[h], time.Now().UnixMilli())
	}
	if how != "SIGKILL" {
		h.tear(dice)
	}
	h.startDaemon()
}

func (h *host) killDaemon() {
	require.NoError(h.t, h.daemon.Process.Kill())
	_ = h.daemon.Wait() // it was killed
}

// restart returns once the next daemon answers.
func (w *world) restart(h *host) {
	ctx, before := h.Context(), w.connect(h)
	defer before.Close()
	require.NoError(w.t, before.Call(ctx, messages.Restart{}, nil))
	select {
	case <-before.Done():
	case <-ctx.Done():
		require.FailNow(w.t, "the daemon does not restart")
	}
	w.restarts[h] = append(w.restarts[h], time.Now().UnixMilli())
	after := w.connect(h)
	defer after.Close()
	require.NotEqual(w.t, before.Info().Daemon.Instance, after.Info().Daemon.Instance, "the daemon goes on as it was")
	h.usage()
}

// killKeeper waits for the end of its agents too, or else lets the next faults fall into the clearing up.
func (w *world) killKeeper(h *host, awaitAgents bool) bool {
	c := w.connect(h)
	defer c.Close()
	status, err := c.GetStatus(h.Context(), messages.GetStatus{})
	if err != nil || len(status.Keepers) == 0 {
		return false
	}
	pid := status.Keepers[0].PID
	doomed := slices.DeleteFunc(h.Processes(""), func(p rig.Process) bool {
		isAgent := strings.Contains(p.Command, cast.DemoProgram) || strings.Contains(p.Command, cast.ACPProgram)
		return p.PID != pid && (!awaitAgents || !isAgent)
	})
	if _, ours := h.Process(pid); !ours || syscall.Kill(pid, syscall.SIGKILL) != nil {
		return false
	}
	await(func() bool {
		alive := h.Processes("")
		doomed = slices.DeleteFunc(doomed, func(p rig.Process) bool {
			return !slices.ContainsFunc(alive, func(other rig.Process) bool { return other.PID == p.PID })
		})
		return len(doomed) == 0
	})
	require.Empty(w.t, doomed, "these outlive their keeper")
	return true
}

// awaitLoss keeps the calm user from prompting an agent that its chat still takes for alive.
func (w *world) awaitLoss(h *host) {
	if h != w.calm.host {
		return
	}
	c := w.connect(h)
	defer c.Close()
	for _, chat := range h.spared {
		await(func() bool { return !hasAgent(h, c, chat) })
		require.False(w.t, hasAgent(h, c, chat), "chat %s does not learn that its agent has gone", chat)
	}
}

func hasAgent(h *host, c *client.Client, chat string) bool {
	info, err := c.GetInfo(h.Context(), messages.GetInfo{SessionID: chat})
	return err != nil || info.AgentPID != 0
}

// tear leaves half of the logs as a write that was cut short would.
func (h *host) tear(dice *rand.Rand) {
	for _, chat := range slices.Concat(h.sheltered, h.wild) {
		if dice.IntN(2) == 0 {
			continue
		}
		line := fmt.Sprintf(`{"seq":%d,"at":1,"dir":"mux","kind":"status","msg":{"status":"idle"}}`, dice.IntN(1000))
		file, err := os.OpenFile(h.logPath(chat), os.O_WRONLY|os.O_APPEND, 0)
		require.NoError(h.t, err)
		_, err = file.WriteString(line[:1+dice.IntN(len(line))])
		require.NoError(h.t, err)
		require.NoError(h.t, file.Close())
	}
}
