package away

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const old, since, recent, now = 1_000, 100_000, 990_000, 1_000_000

func ended(status string, at int64) *messages.LastTurn {
	return &messages.LastTurn{Status: status, StopReason: "end_turn", ErrorText: "boom", EndedAt: at}
}

func host(rows ...*messages.Summary) *Host {
	return &Host{Rows: rows, Now: time.UnixMilli(now).UTC(), StallTimeout: time.Minute}
}

// listed says in which list each chat is, and why.
func listed(sum messages.Away) (lines []string) {
	for name, list := range map[string][]messages.AwayChat{
		"waiting": sum.Waiting, "paused": sum.Paused, "stalled": sum.Stalled, "failed": sum.Failed, "finished": sum.Finished,
	} {
		for _, chat := range list {
			lines = append(lines, name+" "+chat.Event)
		}
	}
	for range sum.Working {
		lines = append(lines, "working")
	}
	return lines
}

func TestEachChatIsInOneListAtMost(t *testing.T) {
	turn, limit := &messages.Turn{}, &messages.Limit{Window: messages.WindowFiveHour}
	overspent := &messages.LastTurn{Status: messages.TurnFailed, Detail: messages.ReasonBudgetExhausted, EndedAt: old}
	queue := []messages.QueuedPrompt{{Held: true}}
	for name, c := range map[string]struct {
		row  messages.Summary
		want []string
	}{
		"new":                    {messages.Summary{}, nil},
		"finished":               {messages.Summary{LastTurn: ended(messages.TurnCompleted, recent)}, []string{"finished done"}},
		"finished before":        {messages.Summary{LastTurn: ended(messages.TurnCompleted, old), UpdatedAt: recent}, nil},
		"cancelled":              {messages.Summary{LastTurn: ended(messages.TurnCancelled, recent)}, nil},
		"a fork of one":          {messages.Summary{LastTurn: ended(messages.TurnCompleted, recent), CreatedAt: now}, nil},
		"failed":                 {messages.Summary{LastTurn: ended(messages.TurnFailed, recent)}, []string{"failed failed"}},
		"failed before":          {messages.Summary{LastTurn: ended(messages.TurnFailed, old)}, nil},
		"a lasting fault":        {messages.Summary{Fault: "the disk is full", UpdatedAt: old}, []string{"failed failed"}},
		"at work again":          {messages.Summary{Turn: turn, HeardAt: recent, LastTurn: ended(messages.TurnFailed, recent)}, []string{"working"}},
		"a workflow goes on":     {messages.Summary{Workflows: 1, UpdatedAt: recent, LastTurn: ended(messages.TurnCompleted, recent)}, []string{"working"}},
		"silent":                 {messages.Summary{Turn: turn, HeardAt: old}, []string{"stalled stalled"}},
		"silent, for a request":  {messages.Summary{Turn: turn, HeardAt: old, PendingPermissions: 1}, []string{"waiting permission"}},
		"silent, for a limit":    {messages.Summary{Turn: turn, HeardAt: old, WaitsFor: messages.WaitsForLimit}, []string{"paused limit"}},
		"cut off by a limit":     {messages.Summary{LastTurn: ended(messages.TurnFailed, old), Limit: limit, CutOff: messages.CutOffByLimit}, []string{"waiting limit"}},
		"cut off by a budget":    {messages.Summary{LastTurn: overspent, CutOff: messages.CutOffByBudget, QueuePaused: true, Queue: queue}, []string{"waiting budget"}},
		"cut off, then stopped":  {messages.Summary{LastTurn: overspent, CutOff: messages.CutOffByBudget, Status: messages.StatusClosed}, nil},
		"failed, with some held": {messages.Summary{LastTurn: ended(messages.TurnFailed, old), QueuePaused: true, Queue: queue}, []string{"waiting held"}},
	} {
		assert.Equal(t, c.want, listed(host(&c.row).Sum(since)), name)
	}
}

func TestAChatIsToldWithItsQuestionAndItsCost(t *testing.T) {
	h := host(&messages.Summary{SessionID: "a", Turn: &messages.Turn{}, PendingPermissions: 2, HeardAt: old, UpdatedAt: recent})
	h.Pending = map[string][]messages.PendingPermission{"a": {{Request: messages.PermissionRequest{Questions: []messages.Question{{Question: "Red?"}}}}, {}}}
	h.Usage = messages.UsageReport{TotalUSD: new(3.0), Rows: []messages.UsageRow{{SessionID: "a", Spend: messages.Spend{CostUSD: new(1.0), Partial: true}}}}
	sum := h.Sum(since)
	assert.Equal(t, []messages.AwayChat{{
		SessionID: "a", Event: messages.AlertQuestion, Text: "asks: Red? (and 1 more)", At: old, CostUSD: new(1.0), CostPartial: true,
	}}, sum.Waiting)
	assert.Equal(t, new(3.0), sum.TotalUSD)
}

func TestABudgetIsToldAsItIsNow(t *testing.T) {
	row := &messages.Summary{
		LastTurn: &messages.LastTurn{Status: messages.TurnFailed, Detail: messages.ReasonBudgetExhausted}, CutOff: messages.CutOffByBudget,
		Budget: &messages.Budget{LimitUSD: 1, SpentUSD: 1.2, Exhausted: true},
	}
	assert.Equal(t, "was stopped by its budget of $1.00, at an estimated $1.20", host(row).Sum(since).Waiting[0].Text)
	row.Budget = &messages.Budget{LimitUSD: 5, SpentUSD: 1.2}
	assert.Contains(t, host(row).Sum(since).Waiting[0].Text, "no longer spent")
}

func TestTheListsOfManyChatsOnManyHostsAreBounded(t *testing.T) {
	const chats = 10_000
	h := host()
	for i := range int64(chats) {
		h.Rows = append(h.Rows, &messages.Summary{Name: fmt.Sprint(i), LastTurn: ended(messages.TurnCompleted, since+i)})
	}
	here, there := h.Sum(since), h.Sum(since)
	fleet.View{From: "b"}.Away(&there)
	all := fleet.MergeAway(nil, []*messages.Away{&here, &there}, fleet.Missing{})
	require.Len(t, all.Finished, fleet.MaxAway)
	assert.Equal(t, 2*chats-fleet.MaxAway, all.Omitted)
	assert.Equal(t, []string{"9999", "b/9999"}, []string{all.Finished[0].Name, all.Finished[1].Name})
}

func TestACostThatIsNotKnownIsNotZero(t *testing.T) {
	merged := func(totals ...*float64) []any {
		var parts []*messages.Away
		for _, total := range totals {
			parts = append(parts, &messages.Away{TotalUSD: total})
		}
		all := fleet.MergeAway(nil, parts, fleet.Missing{})
		return []any{all.TotalUSD, all.Partial}
	}
	assert.Equal(t, []any{new(0.0), false}, merged(new(0.0), new(0.0)))
	assert.Equal(t, []any{new(0.3), true}, merged(new(0.1), nil, new(0.2)))
	assert.Equal(t, []any{(*float64)(nil), true}, merged(new(0.0), nil))
}
