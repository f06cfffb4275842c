package chat_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

var resultInputs = map[string]func(*world, input) bool{
	// deliver N is the result of a helper's turn N.
	"deliver": func(w *world, in input) bool {
		n, _ := strconv.ParseInt(in.word(0), 10, 64)
		return w.askAs(&messages.Summary{SessionID: "helper", Name: "helper", LeadID: w.id},
			&messages.DeliverResult{TurnID: in.word(0), TurnSeq: n, EndedAt: n, Status: messages.TurnCompleted, Text: "result " + in.word(0)})
	},
	"take": func(w *world, in input) bool {
		return w.askAs(&w.chat.Row, &messages.TakeResults{RequestID: in.word(0)})
	},
	"settle": func(w *world, in input) bool {
		return w.askAs(&w.chat.Row, &messages.SettleResults{RequestID: in.word(0), Read: in.has("read")})
	},
	"mark": func(w *world, in input) bool { return w.askAs(&w.chat.Row, &messages.MarkRead{TurnIDs: in.words}) },
}

func (w *world) askAs(inside *messages.Summary, request messages.Request) bool {
	w.carryOut(w.chat.Request(w.ticket(), chat.Caller{Label: "other", Chat: inside}, request))
	return true
}

// readResult reports whether a prompt is a result that has reached the model by a tool or a command.
func (w *world) readResult(promptID string) bool {
	return slices.ContainsFunc(w.log, func(r messages.Record) bool {
		m, _ := record.Decode(r.Kind, r.Msg).(record.Message)
		return m.PromptID == promptID && m.Result != nil && m.Result.Read
	})
}

func TestEachResultHasOneCardAndReachesTheModelOnceForAnyInputs(t *testing.T) {
	lines := []string{
		"deliver", "deliver", "repeat", "take q1", "take q2", "settle q1 read", "settle q2 read", "settle q1", "mark 1 3", "mark 4",
		"prompt a", "prompt b", "cancel", "kill", "queue resume", "resume", "restart lose=9", "rejoin", "agent ready", "agent ready", "agent ready",
		"agent cannot-start", "agent ends", "agent ends", "agent ends error", "agent ends cancelled", "agent exits", "ring backoff",
	}
	rapid.Check(t, func(t *rapid.T) {
		w, delivered := newWorld(t), 0
		w.do("create")
		w.do("agent ready")
		for _, line := range rapid.SliceOfN(rapid.SampledFrom(lines), 20, 40).Draw(t, "inputs") {
			if line == "deliver" || line == "repeat" && delivered == 0 {
				delivered++
			}
			if line == "deliver" || line == "repeat" {
				line = "deliver " + strconv.Itoa(delivered)
			}
			w.do(line)
		}
		w.checkReplay(0)
		cards, reached := map[string]int{}, map[string]int{}
		for _, r := range w.log {
			if m, prompted := transcript.Read(&r).Fact.(transcript.Prompted); prompted && m.Result != nil {
				cards[m.Result.TurnID]++
			}
			if m, _ := record.Decode(r.Kind, r.Msg).(record.Message); r.Kind == record.KindUserMessage && m.Result != nil && (m.Result.Read || w.ran[m.PromptID]) {
				reached[m.Result.TurnID]++
			}
		}
		for _, waiting := range w.chat.Queue {
			if result := waiting.Result; result != nil {
				reached[result.TurnID]++
				if !result.Again {
					cards[result.TurnID]++
				}
			}
		}
		require.Len(t, cards, delivered)
		for id := range cards {
			require.Equal(t, 1, cards[id], "the cards of result %s", id)
			require.LessOrEqual(t, reached[id], 1, "the ways of result %s to the model", id)
		}
	})
}
