package chaos

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

var (
	seed     = flag.Uint64("seed", 1, "what the faults and the clients draw from; 0 picks one")
	faults   = flag.Int("faults", 1000, "how many faults strike")
	chats    = flag.Int("chats", 24, "how many chats they strike")
	pace     = flag.Duration("pace", 25*time.Millisecond, "the least time between faults")
	limit    = flag.Duration("limit", 35*time.Second, "stop striking after this long; 0 never does")
	claude   = flag.Bool("claude", false, "run the real Claude Code, and only kill")
	patience = flag.Duration("patience", rig.Patience, "how long a wait may last before it counts as a hang")
	keep     = flag.String("keep", "", "copy the logs of a failed run into this new folder")
)

// stepsPerFault ties the faults to the clients' progress, so that a slow machine runs the same mix.
const stepsPerFault = 3

type fault struct {
	target, how string
	weight      int
	// until is the share of the run in which it strikes. A new daemon would hide a leak, and a closed connection a lost reply.
	until float64
}

func (f fault) String() string { return f.target + " " + f.how }

// reachesAll reports whether a fault of this target reaches every chat or client of its host.
func reachesAll(target string) bool {
	return slices.Contains([]string{"daemon", "root", "sessions", "conns"}, target)
}

func allFaults() []fault {
	if *claude {
		return []fault{{"agent", "SIGKILL", 80, 1}, {"harness", "panic", 9, 1}, {"harness", "stop", 9, 1}, {"daemon", "SIGKILL", 2, 0.5}}
	}
	all := []fault{
		{"agent", "SIGKILL", 130, 1}, {"agent", "SIGSTOP", 70, 1},
		{"disk", "write", 30, 1}, {"disk", "fsync", 30, 1}, {"disk", "everything", 20, 1},
		{"daemon", "SIGKILL", 2, 0.5}, {"daemon", "torn log", 2, 0.5},
	}
	for _, how := range []string{"panic", "stop"} {
		all = append(all,
			fault{"harness", how, 130, 1}, fault{"session", how, 80, 1}, fault{"steerqueue", how, 60, 1}, fault{"conn", how, 40, 1},
			fault{"workflows", how, 10, 1}, fault{"router", how, 10, 1}, fault{"sessions", how, 1, 1}, fault{"conns", how, 3, 0.75},
			fault{"guest", how, 10, 1}, fault{"relay", how, 10, 1}, fault{"mirror", how, 10, 1}, fault{"peer", how, 3, 1}, fault{"fleet", how, 3, 1},
			fault{"root", how, 1, 0.75})
	}
	return all
}

func TestChaos(t *testing.T) {
	if *seed == 0 {
		*seed = rand.Uint64()
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("failed with -seed=%d -faults=%d -chats=%d", *seed, *faults, *chats)
		}
	})
	w := newWorld(t)
	began := time.Now()
	stopUsers := w.startUsers()
	struck := w.rage()
	w.workOn()
	stopUsers()
	history := w.settle()

	violations := Check(history)
	for _, v := range violations[:min(len(violations), 20)] {
		t.Errorf("%s: %s", v.Rule, v.Detail)
	}
	endings := map[string]int{}
	for _, told := range history.Told {
		endings[told.StopReason]++
	}
	total, records, failovers := 0, 0, 0
	for _, name := range slices.Sorted(maps.Keys(struck)) {
		total += struck[name]
		t.Logf("%6d %s", struck[name], name)
	}
	for _, log := range history.Logs {
		records += len(log)
		for _, r := range log {
			if r.Kind == record.KindFailover {
				failovers++
			}
		}
	}
	t.Logf("seed %d: %d faults over %d chats in %s, %d violations", *seed, total, *chats, time.Since(began).Round(time.Second), len(violations))
	t.Logf("%d requests, %d records, %d prompts accepted, %d read, %d still queued, %d in spared chats; clients were told %v",
		len(history.Requests), records, len(history.Accepted), len(history.Reads), len(history.Queued), w.calm.prompts, endings)
	t.Logf("%d tool calls, %d failovers", len(history.Calls), failovers)
	t.Logf("before %+v, after %+v", history.Before, history.After)
	assert.NotEmpty(t, history.Reads, "no agent was seen to read a prompt")
	assert.True(t, *claude || len(history.Calls) > 0, "no agent was seen to call a tool")
	assert.Empty(t, w.missing(), "these never occurred")
	assert.NotEmpty(t, history.Streams, "no client was seen to get a record")
}

// rage strikes with every kind of fault once, and then at random. It counts those that found a victim.
func (w *world) rage() map[string]int {
	dice, struck := rand.New(rand.NewPCG(*seed, 0)), map[string]int{}
	var deck []fault
	for _, f := range allFaults() {
		deck = append(deck, slices.Repeat([]fault{f}, f.weight)...)
	}
	ticker := time.NewTicker(*pace)
	defer ticker.Stop()
	first, began, lastHit := allFaults(), time.Now(), time.Now()
	for count := 0; count < *faults; {
		progress := float64(count) / float64(*faults)
		if *limit > 0 {
			progress = max(progress, float64(time.Since(began))/float64(*limit))
		}
		f := pick(dice, deck...)
		switch {
		case len(first) > 0:
			f = first[0]
		case progress >= 1:
			return struck
		case progress > f.until:
			continue
		}
		<-ticker.C
		for range stepsPerFault {
			require.NoError(w.t, <-w.steps)
		}
		if w.strike(pick(dice, w.hosts...), f, dice.IntN(1<<30)) {
			count, lastHit, first = count+1, time.Now(), first[min(1, len(first)):]
			struck[f.String()]++
		}
		require.Less(w.t, time.Since(lastHit), *patience, "%s finds no victim", f)
	}
	return struck
}

// workOn lets the users work until all has occurred that the run is to cover, which on a slow machine may be after the faults.
func (w *world) workOn() {
	for began := time.Now(); len(w.missing()) > 0 && time.Since(began) < *patience; {
		require.NoError(w.t, <-w.steps)
	}
}

func (w *world) missing() []string {
	return slices.DeleteFunc(slices.Clone(w.wanted), func(what string) bool {
		_, occurred := w.occurred.Load(what)
		return occurred
	})
}

func (w *world) strike(h *host, f fault, dice int) bool {
	if reachesAll(f.target) && h == w.calm.host { // it sits these out
		w.lull.Lock()
		defer w.lull.Unlock()
		w.calm.hangUp()
	}
	if f.target != "daemon" {
		return h.order(order{Target: f.target, How: f.how, Dice: dice}).Struck
	}
	agents := h.Processes("")
	require.NoError(w.t, h.daemon.Process.Kill())
	_ = h.daemon.Wait() // it was killed
	await(func() bool { return len(h.Processes("")) == 0 })
	require.Empty(w.t, h.Processes(""), "of %d processes, these outlive the daemon", len(agents))
	if f.how == "torn log" {
		h.tear(rand.New(rand.NewPCG(uint64(dice), 0)))
	}
	h.startDaemon()
	return true
}

// tear leaves half of the logs as a write that was cut short would.
func (h *host) tear(dice *rand.Rand) {
	for _, chat := range h.wild {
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
