package daemon_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func promptTo(name, text string) messages.Prompt {
	return messages.Prompt{SessionID: name, Blocks: messages.Text(text)}
}

func (t *tree) makeChat(options messages.ChatOptions) {
	t.do(messages.NewChat{Cwd: t.TempDir(), Options: options}, nil)
}

func (t *tree) spentToday() messages.Budget {
	var report messages.UsageReport
	t.do(messages.GetUsage{}, &report)
	require.NotNil(t, report.DailyBudget)
	return *report.DailyBudget
}

// listedBudget wakes no chat.
func (t *tree) listedBudget(name string) *messages.Budget {
	synctest.Wait()
	var list messages.ChatList
	t.do(messages.ListChats{}, &list)
	for i := range list.Sessions {
		if list.Sessions[i].Name == name {
			return list.Sessions[i].Budget
		}
	}
	require.Fail(t, "no chat is named "+name)
	return nil
}

func (t *tree) runsOut(pending *client.Pending) {
	var failure *messages.Error
	require.ErrorAs(t, pending.Wait(t.Context(), nil), &failure)
	assert.Equal(t, messages.ReasonBudgetExhausted, failure.Reason())
}

func TestTheDailyBudgetStopsAllChatsUntilItIsRaisedOrRenewed(t *testing.T) {
	midnight := time.Date(2000, time.January, 3, 0, 0, 0, 0, time.Local)
	withTreeAt(t, midnight.Add(-10*time.Minute), func(t *tree) {
		t.configure(`{"dailyBudgetUsd": 10}`)
		names := []string{chat, "two", "three", "four"}
		var turns []*client.Pending
		for _, name := range names[1:] {
			t.makeChat(messages.ChatOptions{Name: name})
		}
		for _, name := range names {
			turns = append(turns, t.start(promptTo(name, "COST 0.25 400 1")))
		}
		for _, turn := range turns {
			t.runsOut(turn)
		}
		today := t.spentToday()
		assert.True(t, today.Exhausted)
		assert.LessOrEqual(t, today.SpentUSD, 10+0.25*float64(len(names)-1), "the other chats' calls in flight")

		t.configure(`{"dailyBudgetUsd": 1`)
		once[*mail.Staked](t, "ledger", crash)
		assert.Equal(t, messages.ReasonBudgetExhausted, t.refusal(prompt("hello")), "with the config broken and the ledger replaced")
		assert.Nil(t, t.fault.Load(), "the fault was injected")

		t.configure(`{"dailyBudgetUsd": 12}`)
		t.do(prompt("COST 2"), nil)
		assert.Equal(t, messages.ReasonBudgetExhausted, t.refusal(promptTo("two", "hello")))

		assert.Equal(t, midnight.UnixMilli(), today.RenewsAt)
		t.do(messages.Attach{SessionID: chat}, nil)
		<-time.After(time.Until(midnight) - time.Second)
		assert.True(t, t.listedBudget(chat).Exhausted)
		<-time.After(time.Second)
		assert.Equal(t, &messages.Budget{LimitUSD: 12, RenewsAt: midnight.AddDate(0, 0, 1).UnixMilli()}, t.listedBudget(chat))
		t.do(promptTo("two", "hello"), nil)
	})
}

func TestADailyBudgetThatIsRemovedOrRaisedStopsNothing(t *testing.T) {
	withTree(t, func(t *tree) {
		t.configure(`{"dailyBudgetUsd": 1}`)
		t.runsOut(t.start(prompt("COST 1 2")))
		<-time.After(time.Minute)
		t.configure(`{}`)
		t.do(prompt("COST 1"), nil)

		t.configure(`{"dailyBudgetUsd": 3}`)
		t.runsOut(t.start(prompt("COST 1 2")))
		<-time.After(time.Minute)
		t.configure(`{"dailyBudgetUsd": 30}`)
		<-time.After(6 * time.Second)
		assert.False(t, t.listedBudget(chat).Exhausted, "with no prompt")
	})
}

func TestChatsThatShareABudgetDoNotOutrunEachOther(t *testing.T) {
	const chats, limit = 8, 40
	withTree(t, func(t *tree) {
		t.configure(fmt.Sprintf(`{"dailyBudgetUsd": %d}`, limit))
		names := []string{chat}
		for i := 1; i < chats; i++ {
			names = append(names, fmt.Sprint("fork", i))
			t.do(messages.Fork{SessionID: chat, Options: messages.ForkOptions{Name: names[i]}}, nil)
		}
		var turns []*client.Pending
		for _, name := range names {
			turns = append(turns, t.start(promptTo(name, "SLEEP 1 THEN COST 1 1000")))
		}
		for _, turn := range turns {
			t.runsOut(turn)
		}
		var report messages.UsageReport
		t.do(messages.GetUsage{}, &report)
		assert.InDelta(t, limit+chats/2, *report.TotalUSD, chats/2, "a call in flight for each")
	})
}

func TestABudgetLetsAToolFinishButNotAModelCall(t *testing.T) {
	withTree(t, func(t *tree) {
		for script, want := range map[string]time.Duration{"SLEEP 5": 5 * time.Second, "SLEEP 60": 11 * time.Second, "SLOW 60": time.Second} {
			t.do(messages.SetBudget{SessionID: chat, BudgetUSD: 10}, nil)
			t.do(prompt("COST 1"), nil)
			began, turn := time.Now(), t.start(prompt(script))
			<-time.After(time.Second)
			t.do(messages.SetBudget{SessionID: chat, BudgetUSD: 0.5}, nil)
			t.runsOut(turn)
			assert.InDelta(t, want.Seconds(), time.Since(began).Seconds(), 0.5, script)
		}
	})
}

func TestOnlyAChatUnderABudgetWaitsForTheLedger(t *testing.T) {
	withTree(t, func(t *tree) {
		t.makeChat(messages.ChatOptions{Name: "lead", BudgetUSD: 1})
		t.do(messages.Fork{SessionID: "lead", Options: messages.ForkOptions{Name: "fork"}}, nil)
		t.do(promptTo("lead", "COST 1"), nil)
		var ledger *actor.PID
		t.fault.Store(new(func(self *actor.PID, message any) bool {
			_, staked := message.(*mail.Staked)
			if staked && strings.Contains(self.Id, "ledger") {
				ledger = self
			}
			return staked
		}))
		t.do(prompt("hello"), nil)
		waiting := t.start(promptTo("fork", "hello"))
		t.fault.Store(nil)
		t.root.Stop(ledger)
		t.runsOut(waiting)
	})
}

func TestTheRowsOfSleepingChatsFollowTheirPurse(t *testing.T) {
	withTree(t, func(t *tree) {
		t.makeChat(messages.ChatOptions{Name: "lead", BudgetUSD: 1})
		var fork messages.Opened
		t.do(messages.Fork{SessionID: "lead", Options: messages.ForkOptions{Name: "fork"}}, &fork)
		t.do(messages.Kill{SessionID: "fork"}, nil)
		t.do(messages.Detach{SessionID: "fork"}, nil)
		<-time.After(time.Minute)
		t.do(promptTo("lead", "COST 1"), nil)
		<-time.After(2 * time.Second)
		assert.Equal(t, &messages.Budget{LimitUSD: 1, SpentUSD: 1, Exhausted: true, Of: "lead"}, t.listedBudget("fork"))
		t.do(messages.SetBudget{SessionID: "lead", BudgetUSD: 3}, nil)
		assert.Equal(t, &messages.Budget{LimitUSD: 3, SpentUSD: 1, Of: "lead"}, t.listedBudget("fork"))
		t.do(messages.SetBudget{SessionID: "lead", Remove: true}, nil)
		assert.Nil(t, t.listedBudget("fork"))
	})
}

func TestASleepingChatsPurseHoldsAfterItsFileIsLost(t *testing.T) {
	withTree(t, func(t *tree) {
		t.do(messages.SetBudget{SessionID: chat, BudgetUSD: 1}, nil)
		t.do(messages.Fork{SessionID: chat, Options: messages.ForkOptions{Name: "fork"}}, nil)
		t.do(prompt("COST 1"), nil)
		t.putToSleep()
		require.NoError(t, os.Truncate(filepath.Join(t.status().Home, "budgets.json"), 0))
		t.killLedger()
		synctest.Wait()
		assert.Equal(t, messages.ReasonBudgetExhausted, t.refusal(promptTo("fork", "hello")))
	})
}

func TestATurnThatWaitsOnALimitDoesNotSlipPastABudget(t *testing.T) {
	withTree(t, func(t *tree) {
		t.makeChat(messages.ChatOptions{Name: "lead", BudgetUSD: 1, OnLimit: messages.OnLimitWait})
		t.do(messages.Fork{SessionID: "lead", Options: messages.ForkOptions{Name: "fork", OnLimit: messages.OnLimitFail}}, nil)
		waiting := t.start(promptTo("lead", "LIMIT 3600 THEN COST 5"))
		<-time.After(time.Minute)
		t.do(promptTo("fork", "COST 1"), nil)
		t.runsOut(waiting)
		<-time.After(2 * time.Hour)
		assert.InDelta(t, 1, t.listedBudget("lead").SpentUSD, 0.05)
	})
}
