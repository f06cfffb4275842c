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
			fault{"workflows", how, 10, 1}, fault{"router", how, 10, 1}, fault{"sessions", how, 1, 1}, fault{"conns", how, 3, 0.75})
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
	total, records := 0, 0
	for _, name := range slices.Sorted(maps.Keys(struck)) {
		total += struck[name]
		t.Logf("%6d %s", struck[name], name)
	}
	for _, log := range history.Logs {
		records += len(log)
	}
	t.Logf("seed %d: %d faults over %d chats in %s, %d violations", *seed, total, *chats, time.Since(began).Round(time.Second), len(violations))
	t.Logf("%d requests, %d records, %d prompts accepted, %d read, %d still queued, %d in spared chats; clients were told %v",
		len(history.Requests), records, len(history.Accepted), len(history.Reads), len(history.Queued), w.calm.prompts, endings)
	t.Logf("before %+v, after %+v", history.Before, history.After)
	assert.NotEmpty(t, history.Reads, "no agent was seen to read a prompt")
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
		if w.strike(f, dice.IntN(1<<30)) {
			count, lastHit, first = count+1, time.Now(), first[min(1, len(first)):]
			struck[f.String()]++
		}
		require.Less(w.t, time.Since(lastHit), *patience, "%s finds no victim", f)
	}
	return struck
}

func (w *world) strike(f fault, dice int) bool {
	if f.target == "daemon" || f.target == "sessions" || f.target == "conns" {
		// These reach every chat or client, so the calm one sits them out.
		w.lull.Lock()
		defer w.lull.Unlock()
		w.calm.hangUp()
	}
	if f.target != "daemon" {
		return w.order(order{Target: f.target, How: f.how, Dice: dice}).Struck
	}
	agents := w.Processes("")
	require.NoError(w.t, w.daemon.Process.Kill())
	_ = w.daemon.Wait() // it was killed
	w.await(func() bool { return len(w.Processes("")) == 0 })
	require.Empty(w.t, w.Processes(""), "of %d processes, these outlive the daemon", len(agents))
	if f.how == "torn log" {
		w.tear(rand.New(rand.NewPCG(uint64(dice), 0)))
	}
	w.startDaemon()
	return true
}

// tear leaves half of the logs as a write that was cut short would.
func (w *world) tear(dice *rand.Rand) {
	for _, chat := range w.wild {
		if dice.IntN(2) == 0 {
			continue
		}
		line := fmt.Sprintf(`{"seq":%d,"at":1,"dir":"mux","kind":"status","msg":{"status":"idle"}}`, dice.IntN(1000))
		file, err := os.OpenFile(w.logPath(chat), os.O_WRONLY|os.O_APPEND, 0)
		require.NoError(w.t, err)
		_, err = file.WriteString(line[:1+dice.IntN(len(line))])
		require.NoError(w.t, err)
		require.NoError(w.t, file.Close())
	}
}
