package chat_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/acpmux-actors/acpmux-actors/internal/base/seeded"
)

func TestMain(m *testing.M) {
	seeded.Fix(200)
	os.Exit(m.Run())
}

// anyInput holds inputs in the words of the scripts. A|B is a choice, and a repeated line is more likely.
var anyInput = []string{
	"prompt a|b|c|d|e|f|g|h", "prompt i|j|k|l|m|n", "prompt o|p|q as=ask", "remove a|b|c|i|j|o", "queue resume", "cancel",
	"agent ready", "agent ready", "agent ends end_turn|cancelled|error mark=m", "agent says hello|é😀 world",
	"agent conversation c1|c2 model=m1|model=m2", "agent opens", "agent background 0|1", "agent mode plan",
	"agent asks k1|k2 read|edit|execute once|background|question", "agent retracts k1", "respond k1|k2 allow|deny|other",
	"policy ask|approve-edits|deny-all", "mode plan|other", "model m1|m2", "config effort|mode high", "rename two",
	"agent answers ok|error", "agent exits 0|1", "agent cannot-resume|cannot-start", "ring start|cancel|idle|setting", "ring backoff",
	"kill now|now|now|now|purge", "shutdown|disconnect|cancel", "restart lose=0|lose=1|lose=9",
	"prompt r|s|t|u steer", "prompt r|s|t|u|v|w|x steer|steer-only", "withdraw r|s|t|u", "withdraw r|s|a",
	"agent reads|drops|refuses", "agent gives-back|keeps", "queue send_now|interrupt|move|update a|b|i|r|s 0|1|9",
	"agent ends limit", "agent tool", "agent context 1|2", "agent server db failed|connected", "reconnect db", "ring ask",
	"agent subagent w1|w2 running|running|completed kind=workflow|kind=plain", "stop-workflow w1",
	"rejoin kept|kept|outdated|gone after=0|after=60", "rejoin", "reconnect db id=r1|id=r2", "create-again",
	"queue begin_edit|begin_edit|end_edit|restore a|b|i|j", "queue restore", "ring edit", "list-servers",
	"agent spends 0.1 0.2", "agent spends",
	"on-limit wait|wait|fail", "priority background|normal", "resume", "resume now|later", "planner grants", "planner grants|limit|reserve|others in=60",
	"agent rejects five_hour|seven_day in=0|in=3600", "agent rejects five_hour|429|529 in=60", "ring pause",
}

func drawInput(t *rapid.T) string {
	var words []string
	for word := range strings.FieldsSeq(rapid.SampledFrom(anyInput).Draw(t, "input")) {
		if choices := strings.Split(word, "|"); len(choices) > 1 {
			word = rapid.SampledFrom(choices).Draw(t, "choice")
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestPromisesHoldForAnyInputs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t)
		do := func(line string) bool {
			possible := true
			defer func() { // so that a failure comes with its script
				if possible {
					t.Log(">", line)
				}
			}()
			if possible = w.do(line); possible {
				w.checkProcess()
			}
			return possible
		}
		obey := func() bool {
			if w.process != nil && w.process.stopping {
				return do("agent exits")
			}
			return do("agent ready") || w.chat.Row.WaitsFor == "" && do("planner grants")
		}
		do(rapid.SampledFrom([]string{"create", "create model-at-start", "create fallback"}).Draw(t, "create"))
		if rapid.Bool().Draw(t, "waits") {
			do("config-waits")
		}
		for _, line := range rapid.SliceOfN(rapid.Custom(drawInput), 30, 120).Draw(t, "inputs") {
			do(line)
			if rapid.Bool().Draw(t, "obey") { // or few runs would get as far as a turn
				obey()
			}
		}
		w.checkPrompts()
		w.checkReplay(0)
		w.checkReplay(rapid.IntRange(0, len(w.log)).Draw(t, "checkpoint"))

		// With an agent that does its part, all that is open comes to an end.
		if w.shutDown && w.chat.Row.WaitsFor != "" { // it is left to the next daemon
			do("agent exits")
			require.Empty(t, w.unanswered, "requests with no reply")
			do("restart")
		}
		for range 2 { // a turn that was doomed may hold the queue once more
			do("queue resume")
			for steps := 0; obey() || do("ring backoff") || do("ring pause") || do("planner grants") || do("ring edit") || do("ring ask") || do("agent answers") || do("agent ends") || do("agent reads"); steps++ {
				require.Less(t, steps, 1000, "the chat never comes to rest")
			}
		}
		require.Empty(t, w.unanswered, "requests with no reply")
		require.Nil(t, w.chat.Summary().Turn)
		require.Empty(t, w.chat.Steers)
		do("shutdown")
		do("agent exits")
		require.True(t, w.chat.AtRest() && w.chat.Settled())
		w.checkPrompts()
		w.checkReplay(0)
	})
}
