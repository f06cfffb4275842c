package quota

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// world is an account that is spent at random, with chats whose calls take a while and may be cancelled or hang.
type world struct {
	*bench
	dice  *rand.Rand
	chats []string
	// resets are the true ones, and known those that the planner has been told of.
	resets, known map[string]int64
	calls         map[string]call
	// unproven is the time of the latest rejection, until a later call is served.
	unproven int64
}

type call struct {
	began, ends int64
	rejectedBy  *messages.Limit
}

func TestNoTurnIsLostOrSentIntoAKnownLimit(t *testing.T) {
	for seed := range uint64(40) {
		w := &world{bench: newBench(t), dice: rand.New(rand.NewPCG(seed, 0)), resets: map[string]int64{}, known: map[string]int64{}, calls: map[string]call{}}
		for tick := range int64(700) {
			w.until(tick)
			w.call(seed)
			if tick < 200 {
				w.stir()
				w.call(seed)
			}
			w.answer(seed)
		}
		require.Empty(t, w.wishes, "seed %d: turns still wait", seed)
		require.Empty(t, w.turns, "seed %d: turns are still remembered", seed)
	}
}

func (w *world) stir() {
	switch roll := w.dice.IntN(100); {
	case roll < 20:
		chat := fmt.Sprint([]string{"n", "B"}[roll%2], len(w.chats))
		w.chats = append(w.chats, chat)
		w.wait(chat)
	case roll < 23:
		window := []string{fiveHour, week}[roll%2]
		if w.resets[window] <= w.now {
			w.resets[window] = w.now + w.dice.Int64N(60)*second
		}
	case roll < 26 && w.chats != nil:
		chat := w.chats[w.dice.IntN(len(w.chats))]
		w.end(chat)
		w.hear(chat, Report{Over: chat})
	case roll < 27 && len(w.calls) == 0:
		w.replace(w.Memory)
	}
}

// call begins the calls of the turns that have just had leave.
func (w *world) call(seed uint64) {
	for _, chat := range w.chats {
		_, wishes := w.wishes[chat]
		if _, calls := w.calls[chat]; !wishes || calls || w.verdicts[chat].WaitsFor != "" {
			continue
		}
		require.GreaterOrEqual(w.t, w.now, max(w.known[fiveHour], w.known[week]), "seed %d: %s went into a known limit", seed, chat)
		for other, c := range w.calls {
			require.False(w.t, w.unproven != 0 && c.began > w.unproven && w.now-c.began < probePatience, "seed %d: both %s and %s went first", seed, chat, other)
		}
		c := call{began: w.now, ends: w.now + []int64{1, 1, 2, 3, 30}[w.dice.IntN(5)]*second}
		for _, window := range []string{week, fiveHour} {
			if w.resets[window] > w.now {
				c.rejectedBy = &messages.Limit{Window: window, ResetsAt: w.resets[window]}
			}
		}
		w.calls[chat] = c
	}
}

func (w *world) answer(seed uint64) {
	for _, chat := range w.chats {
		switch c, calls := w.calls[chat]; {
		case !calls || c.ends > w.now:
			continue
		case c.rejectedBy != nil:
			delete(w.calls, chat)
			w.known[c.rejectedBy.Window], w.unproven = max(w.known[c.rejectedBy.Window], c.rejectedBy.ResetsAt), w.now
			w.reject(chat, c.rejectedBy.Window, c.rejectedBy.ResetsAt)
		default:
			if w.end(chat); c.began >= w.unproven {
				w.unproven = 0
				clear(w.known)
			}
			w.hear(chat, Report{Served: true, Began: c.began})
		}
		w.call(seed)
	}
}

func (w *world) end(chat string) {
	delete(w.wishes, chat)
	delete(w.calls, chat)
}
