package chaos

import (
	"flag"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/test/chaos/cast"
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

var pickSeed = sync.OnceFunc(func() {
	if *seed == 0 {
		*seed = rand.Uint64()
	}
})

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
	return slices.Contains([]string{"daemon", "keeper", "keepers", "root", "sessions", "conns"}, target)
}

// endsAgents reports whether the fault may end every agent of its host.
func (f fault) endsAgents() bool {
	return slices.Contains([]string{"keeper", "keepers", "root", "sessions"}, f.target) || f.how == pastGrace || f.how == noGrace
}

func allFaults() []fault {
	if *claude {
		return []fault{
			{"agent", "SIGKILL", 80, 1}, {"harness", "panic", 9, 1}, {"harness", "stop", 9, 1},
			{"daemon", "restart", 4, 0.5}, {"daemon", "SIGKILL", 4, 0.5}, {"daemon", noGrace, 1, 0.5}, {"keeper", "SIGKILL", 1, 1},
		}
	}
	all := []fault{
		{"agent", "SIGKILL", 130, 1}, {"agent", "SIGSTOP", 70, 1},
		{"disk", "write", 30, 1}, {"disk", "fsync", 30, 1}, {"disk", "everything", 20, 1},
		{"daemon", "restart", 8, 0.5}, {"daemon", "SIGKILL", 6, 0.5}, {"daemon", "torn log", 2, 0.5},
		{"daemon", pastGrace, 1, 0.5}, {"daemon", noGrace, 1, 0.5}, {"keeper", "SIGKILL", 2, 0.75},
	}
	for _, how := range []string{"panic", "stop"} {
		all = append(all,
			fault{"harness", how, 130, 1}, fault{"session", how, 80, 1}, fault{"steerqueue", how, 60, 1}, fault{"conn", how, 40, 1},
			fault{"workflows", how, 10, 1}, fault{"router", how, 10, 1}, fault{"sessions", how, 1, 1}, fault{"conns", how, 3, 0.75},
			fault{"guest", how, 10, 1}, fault{"relay", how, 10, 1}, fault{"mirror", how, 10, 1}, fault{"peer", how, 3, 1}, fault{"fleet", how, 3, 1},
			fault{"ledger", how, 10, 1}, fault{"planner", how, 10, 1}, fault{"notifier", how, 10, 1},
			fault{"repos", how, 5, 1}, fault{"forecaster", how, 5, 1}, fault{"searcher", how, 5, 1},
			fault{"root", how, 1, 0.75}, fault{"keepers", how, 1, 0.75})
	}
	return all
}

func TestChaos(t *testing.T) {
	var w *world
	if *claude {
		w = newWorld(t, newHost(t, "near", rig.Claude(t)))
		w.addWild(*chats, "claude")
	} else {
		w = newWorld(t, newHost(t, "near", rig.Demo(t)), newHost(t, "far", rig.Machine(t)))
		w.addWild(*chats, "demo", "acp", "stream-a", "demo", "acp-a", "mixed-a", "demo")
		w.addLeads(max(*chats/20, 2), true)
		w.addSheltered(max(*chats/10, 4))
	}
	w.run(storm{faults: allFaults(), count: *faults, limit: *limit, steps: func(*rand.Rand) int { return stepsPerFault }}, (*user).calmStep)
}

// storm says what strikes in a run.
type storm struct {
	faults []fault
	count  int
	// limit ends it early, unless it is 0.
	limit time.Duration
	// steps gives the number of steps that the users take before a fault.
	steps func(*rand.Rand) int
}

// run lets the users work under a storm, and judges what came of it.
func (w *world) run(s storm, calmStep func(*user)) *History {
	t := w.t
	pickSeed()
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("failed with -seed=%d", *seed)
		}
	})
	began := time.Now()
	chats := len(w.wild) + len(w.sheltered)
	stopUsers := w.startUsers(calmStep)
	struck := w.rage(s)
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
	total, records, kinds := 0, 0, map[string]int{}
	for _, name := range slices.Sorted(maps.Keys(struck)) {
		total += struck[name]
		t.Logf("%6d %s", struck[name], name)
	}
	for _, log := range history.Logs {
		records += len(log)
		for _, r := range log {
			kinds[r.Kind]++
		}
	}
	t.Logf("seed %d: %d faults over %d chats in %s, %d violations", *seed, total, chats, time.Since(began).Round(time.Second), len(violations))
	t.Logf("%d requests, %d records, %d prompts accepted, %d read, %d still queued, %d by the calm client; clients were told %v",
		len(history.Requests), records, len(history.Accepted), len(history.Reads), len(history.Queued), w.calm.Prompts, endings)
	var usd float64
	for _, cost := range history.Ledger {
		usd += cost
	}
	t.Logf("%d tool calls, %d failovers, %d results of helpers, %d lands, $%.2f in the ledgers",
		len(history.Calls), kinds[record.KindFailover], kinds[record.KindResultDelivered], kinds[record.KindLanded], usd)
	assert.Positive(t, usd, "no spend was counted")
	t.Logf("in sheltered chats, carried over a restart or a kill within the grace: %v", w.carriedOver(history))
	t.Logf("before %+v, after %+v", history.Before, history.After)
	assert.NotEmpty(t, history.Reads, "no agent was seen to read a prompt")
	assert.True(t, *claude || len(history.Calls) > 0, "no agent was seen to call a tool")
	assert.Empty(t, w.missing(), "these never occurred")
	assert.NotEmpty(t, history.Streams, "no client was seen to get a record")
	return history
}

// rage strikes with every kind of fault once, and then at random. It counts those that found a victim.
func (w *world) rage(s storm) map[string]int {
	dice, struck := rand.New(rand.NewPCG(*seed, 0)), map[string]int{}
	var deck []fault
	for _, f := range s.faults {
		deck = append(deck, slices.Repeat([]fault{f}, f.weight)...)
	}
	ticker := time.NewTicker(*pace)
	defer ticker.Stop()
	first, began, lastHit := s.faults, time.Now(), time.Now()
	for count := 0; count < s.count; {
		progress := float64(count) / float64(s.count)
		if s.limit > 0 {
			progress = max(progress, float64(time.Since(began))/float64(s.limit))
		}
		f := cast.Pick(dice, deck...)
		switch {
		case len(first) > 0:
			f = first[0]
		case progress >= 1:
			return struck
		case progress > f.until:
			continue
		}
		<-ticker.C
		for range s.steps(dice) {
			require.NoError(w.t, <-w.steps)
		}
		if w.strike(cast.Pick(dice, w.hosts...), f, dice.IntN(1<<30)) {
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
