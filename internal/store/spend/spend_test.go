package spend_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/spend"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

var (
	india = time.FixedZone("India", 19800)
	noon  = time.Date(2026, 12, 10, 12, 0, 0, 0, time.UTC)
)

func line(chat, name, model string, at time.Time, usd float64) spend.Line {
	s := messages.Spend{CostUSD: &usd, InputTokens: new(int64(10)), OutputTokens: new(int64(1))}
	return spend.Line{Chat: chat, Name: name, Serial: at.UnixMilli(), At: at.UnixMilli(), Harness: "claude", Models: []messages.ModelSpend{{Model: model, Spend: s}}}
}

func rows(report messages.UsageReport) (shown []string) {
	for _, row := range report.Rows {
		shown = append(shown, fmt.Sprintf("%s %s", row.Key, jsonx.Must(row.CostUSD)))
	}
	return shown
}

func sample() *spend.Book {
	var b spend.Book
	b.Note(line("1", "api", "opus", noon.Add(-15*time.Hour), 0.1))
	b.Note(line("1", "api", "haiku", noon, 0.2))
	b.Delete("1")
	b.Note(line("2", "old-name", "opus", noon, 2))
	b.Note(spend.Line{Chat: "2", Name: "api"})
	b.Note(spend.Line{Chat: "3", Name: "mute", At: noon.UnixMilli() + 1, Harness: "acp", Models: []messages.ModelSpend{{Spend: spend.Unknown()}}})
	return &b
}

func TestAReportGroupsAndKeepsTheUnknownApartFromZero(t *testing.T) {
	b := sample()
	report := func(by string, since int64, zone *time.Location) messages.UsageReport {
		return b.Report(&messages.GetUsage{By: by, Since: since}, zone)
	}
	assert.JSONEq(t, `{"totalUsd":2.3,"partial":true,"estimated":true,"windows":[],"rows":[
		{"key":"api","sessionId":"2","costUsd":2,"inputTokens":10,"outputTokens":1},
		{"key":"api","sessionId":"1","deleted":true,"costUsd":0.3,"inputTokens":20,"outputTokens":2},
		{"key":"mute","sessionId":"3","costUsd":null,"inputTokens":null,"outputTokens":null,"partial":true}]}`, string(jsonx.Must(report("", 0, time.UTC))))
	assert.Equal(t, []string{"opus 2.1", "haiku 0.2", "unknown null"}, rows(report(messages.ByModel, 0, time.UTC)))
	assert.Equal(t, []string{"claude 2.2", "acp null"}, rows(report(messages.ByHarness, noon.UnixMilli(), time.UTC)))
	assert.Equal(t, []string{"2026-12-09 0.1", "2026-12-10 2.2"}, rows(report(messages.ByDay, 0, time.UTC)))
	assert.Equal(t, []string{"2026-12-10 2.3"}, rows(report(messages.ByDay, 0, india)))
	assert.Nil(t, report("", noon.UnixMilli()+1, time.UTC).TotalUSD)
	assert.Equal(t, new(0.0), report("", noon.UnixMilli()+2, time.UTC).TotalUSD)
}

func TestTheCostSinceATimeFollowsWhatIsNotedLate(t *testing.T) {
	b, since := sample(), noon.UnixMilli()
	assert.InDelta(t, 2.2, b.CostSince(since), 0)
	b.Note(line("4", "late", "opus", noon.Add(-time.Minute), 10))
	b.Note(line("4", "late", "opus", noon.Add(time.Minute), 20))
	assert.InDelta(t, 22.2, b.CostSince(since), 0)
	assert.InDelta(t, 32.3, b.CostSince(0), 0)
}

func TestHostsAreSummedByDayAndKeptApartByChat(t *testing.T) {
	request := &messages.GetUsage{By: messages.ByDay}
	here, there := sample().Report(request, time.UTC), sample().Report(request, india)
	here.DailyBudget, there.Windows = &messages.Budget{LimitUSD: 5}, []messages.UsageWindow{{Harness: "far/claude"}}
	merged := spend.Merge(request, []*messages.UsageReport{&here, &there}, []string{"gone"})
	assert.Equal(t, []string{"2026-12-09 0.1", "2026-12-10 4.5"}, rows(merged))
	merged.Rows = nil
	assert.Equal(t, messages.UsageReport{
		TotalUSD: new(4.6), Partial: true, Estimated: true, Windows: there.Windows, DailyBudget: here.DailyBudget, Unreachable: []string{"gone"},
	}, merged)

	request.By = messages.ByChat
	here, there = sample().Report(request, time.UTC), messages.UsageReport{Rows: []messages.UsageRow{{Key: "far/api", SessionID: "far/2"}}}
	assert.Len(t, spend.Merge(request, []*messages.UsageReport{&here, &there}, nil).Rows, 4)
}

func TestFoldingBoundsTheBookAndChangesNoDay(t *testing.T) {
	var b spend.Book
	noted := 0
	for at := noon.AddDate(-1, 0, 0); at.Before(noon); at = at.Add(2 * time.Hour) {
		b.Note(line("kept", "kept", "opus", at, 0.01))
		once := at.String()
		b.Note(line(once, "once", "opus", at, 0.02))
		b.Delete(once)
		noted += 2
	}
	byDay, lately := &messages.GetUsage{By: messages.ByDay}, &messages.GetUsage{Since: noon.Add(-24 * time.Hour).UnixMilli()}
	days, late := b.Report(byDay, india), b.Report(lately, india)
	assert.Less(t, b.Fold(noon.UnixMilli(), india), noted/5)

	var read spend.Book
	for _, l := range b.Lines() {
		read.Note(l)
	}
	read.DeleteAllBut(func(id string) bool { return id == "kept" })
	for _, book := range []*spend.Book{&b, &read} {
		assert.Equal(t, days, book.Report(byDay, india))
		assert.Equal(t, late, book.Report(lately, india))
		chats := book.Report(&messages.GetUsage{}, india).Rows
		require.Len(t, chats, 1+35*12)
		assert.Equal(t, []string{"(older deleted chats)", "kept"}, []string{chats[0].Key, chats[1].Key})
		assert.Greater(t, book.Serial("kept"), noon.Add(-3*time.Hour).UnixMilli())
	}
}
