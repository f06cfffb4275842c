package purse_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/purse"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func family() *purse.Table {
	var table purse.Table
	table.Put("lead", purse.Stake{Name: "the-lead", LimitUSD: 10, SpentUSD: 1})
	table.Put("fork", purse.Stake{Name: "fork", SpentUSD: 2, DrawsOn: []string{"lead"}})
	table.Put("helper", purse.Stake{Name: "helper", LimitUSD: 5, SpentUSD: 4, DrawsOn: []string{"lead"}})
	return &table
}

func tightest(table *purse.Table, id string) *messages.Budget {
	funds := table.Funds(id)
	return funds.Tightest(table.Stakes()[id])
}

func TestAllWhoDrawOnAPurseSeeTheSameSum(t *testing.T) {
	table := family()
	assert.Equal(t, &messages.Budget{LimitUSD: 10, SpentUSD: 7}, tightest(table, "lead"))
	assert.Equal(t, &messages.Budget{LimitUSD: 10, SpentUSD: 7, Of: "the-lead"}, tightest(table, "fork"))
	assert.Equal(t, &messages.Budget{LimitUSD: 5, SpentUSD: 4}, tightest(table, "helper"), "its own has less left")
	assert.Nil(t, tightest(table, "stranger"))

	assert.False(t, table.Put("fork", table.Stakes()["fork"]), "a stake that is stated twice")
	assert.False(t, table.Put("stranger", purse.Stake{}))
	assert.True(t, table.Put("fork", purse.Stake{Name: "fork", SpentUSD: 5.5, DrawsOn: []string{"lead"}}))
	assert.Equal(t, &messages.Budget{LimitUSD: 10, SpentUSD: 10.5, Exhausted: true, Of: "the-lead"}, tightest(table, "helper"))
}

func TestNeitherLeavingNorDeletingRenewsAPurse(t *testing.T) {
	table := family()
	table.Put("helper", purse.Stake{Name: "helper", LimitUSD: 50, SpentUSD: 30, Drew: map[string]float64{"lead": 4}})
	want := &messages.Budget{LimitUSD: 10, SpentUSD: 7, Of: "the-lead"}
	assert.Equal(t, want, tightest(table, "fork"), "what it has spent since is its own")
	for _, id := range []string{"helper", "lead", "lead"} {
		table.Delete(id)
		want.Deleted = id == "lead"
		var stored purse.Table
		require.NoError(t, jsonx.Unmarshal(jsonx.Must(table), &stored))
		assert.Equal(t, want, tightest(&stored, "fork"), "without "+id)
	}
	table.Delete("fork")
	assert.Empty(t, table.Chats, "a purse that nobody can spend from")
}

func TestTheDayCountsWhatTheLedgerHasYetToHear(t *testing.T) {
	funds := purse.Funds{Day: purse.Day{LimitUSD: 10, SpentUSD: 8, BookedUSD: 3, RenewsAt: 99}}
	assert.Equal(t, &messages.Budget{LimitUSD: 10, SpentUSD: 10, Exhausted: true, RenewsAt: 99}, funds.Tightest(purse.Stake{LimitUSD: 6, SpentUSD: 5}))
	assert.Equal(t, &messages.Budget{LimitUSD: 4, SpentUSD: 3}, funds.Tightest(purse.Stake{LimitUSD: 4, SpentUSD: 3}))
}

func TestOnlyABudgetThatOthersSpendFromComesInAdvances(t *testing.T) {
	table := family()
	table.Put("alone", purse.Stake{Name: "alone", LimitUSD: 1})
	for id, left := range map[string]float64{"lead": 3, "fork": 3, "helper": 3, "alone": 0} {
		funds := table.Funds(id)
		assert.InDelta(t, left/64, funds.Advance(table.Stakes()[id]), purse.Dust, id)
	}
}

func TestTenDimesAreADollar(t *testing.T) {
	stake := purse.Stake{LimitUSD: 1}
	for range 10 {
		stake.SpentUSD += 0.1
	}
	assert.True(t, new(purse.Funds).Tightest(stake).Exhausted)
}

func TestFewChangesMatterAndTheLastOneDoes(t *testing.T) {
	believed, told := 100.0, 0
	for cents := 9999; cents >= -100; cents-- {
		if left := float64(cents) / 100; purse.Matters(believed, left) {
			believed = left
			told++
		}
	}
	assert.Less(t, told, 130)
	assert.Zero(t, believed, "it heard as the last cent went, and no more")
	assert.True(t, purse.Matters(0, 0.01), "a raise")
}
