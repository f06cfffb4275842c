package daemon_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// spent is the report by chat, as "name cost".
func (t *tree) spent() (rows []string) {
	var report messages.UsageReport
	t.do(messages.GetUsage{}, &report)
	for _, row := range report.Rows {
		if row.Deleted {
			row.Key += "(deleted)"
		}
		rows = append(rows, fmt.Sprint(row.Key, " ", *row.CostUSD))
	}
	return rows
}

func (t *tree) ledgerPath() string { return filepath.Join(t.status().Home, "ledger.ndjson") }

// killLedger leaves its successor nothing but the file.
func (t *tree) killLedger() {
	<-time.After(11 * time.Second) // so that no budget of failures is spent
	once[*mail.Call](t, "ledger", crash)
	_ = t.Call(t.Context(), messages.GetUsage{}, nil)
	require.Nil(t, t.fault.Load(), "the fault was injected")
}

func (t *tree) putToSleep() {
	t.do(messages.Kill{SessionID: chat}, nil)
	t.do(messages.Detach{SessionID: chat}, nil)
	<-time.After(time.Minute)
}

func TestSpendCountsOnceAtWhicheverMessageTheLedgerOrTheChatFails(t *testing.T) {
	for _, role := range []string{"ledger", "session"} {
		failed := true
		for n := int64(1); failed; n++ {
			withTree(t, func(t *tree) {
				t.do(prompt("COST 1"), nil)
				synctest.Wait()
				var seen atomic.Int64
				t.fault.Store(new(func(self *actor.PID, message any) bool {
					name := self.Id[strings.LastIndexByte(self.Id, '/')+1:]
					if _, ours := message.(actor.IgnoreDeadLetterLogging); !ours || !strings.HasPrefix(name, role+"$") {
						return false
					}
					return seen.Add(1) == n && crash(self)
				}))
				_ = t.Call(t.Context(), prompt("COST 2 2"), nil)
				for t.Call(t.Context(), messages.Rename{SessionID: chat, NewName: "two"}, nil) != nil && t.Call(t.Context(), messages.GetInfo{SessionID: "two"}, nil) != nil {
					<-time.After(time.Second)
				}
				var detail messages.Detail
				for t.Call(t.Context(), messages.GetInfo{SessionID: "two"}, &detail) != nil {
					<-time.After(time.Second)
				}
				for t.Call(t.Context(), messages.Kill{SessionID: "two", Purge: true}, nil) != nil {
					<-time.After(time.Second)
				}
				<-time.After(time.Minute)
				t.fault.Store(nil)
				failed = seen.Load() >= n
				require.True(t, failed || n > 1, "a fault was injected")
				want := []string{fmt.Sprint("two(deleted) ", *detail.CostUSD)}
				assert.Equal(t, want, t.spent(), "the %s failed at message %d", role, n)
				t.killLedger()
				assert.Equal(t, want, t.spent(), "the file, after the %s failed at message %d", role, n)
			})
		}
	}
}

func TestUsageHasATurnWhoseSpendWentDownWithTheLedger(t *testing.T) {
	withTree(t, func(t *tree) {
		once[*mail.Spent](t, "ledger", crash)
		t.do(prompt("COST 1 3"), nil)
		assert.Equal(t, []string{"one 3"}, t.spent())
	})
}

func TestSleepingChatsMakeUpALedgerThatIsLostOrTorn(t *testing.T) {
	withTree(t, func(t *tree) {
		t.do(prompt("COST 1"), nil)
		t.do(messages.Fork{SessionID: chat, Options: messages.ForkOptions{Name: "child"}}, nil)
		t.do(messages.Prompt{SessionID: "child", Blocks: messages.Text("COST 4")}, nil)
		t.do(prompt("COST 2"), nil)
		t.putToSleep()
		path, want := t.ledgerPath(), []string{"child 4", "one 3"}
		whole, err := os.ReadFile(path)
		require.NoError(t, err)

		require.NoError(t, os.WriteFile(path, whole[:len(whole)-9], 0o600))
		t.killLedger()
		assert.Equal(t, want, t.spent())
		require.NoError(t, os.Remove(path))
		t.killLedger()
		assert.Equal(t, want, t.spent())
		t.killLedger()
		assert.Equal(t, want, t.spent())
	})
}

func TestSpendCountsOnceAfterALogHasLostItsTail(t *testing.T) {
	withTree(t, func(t *tree) {
		t.do(prompt("COST 1"), nil)
		t.do(prompt("COST 2 3"), nil)
		var detail messages.Detail
		t.do(messages.GetInfo{SessionID: chat}, &detail)
		t.putToSleep()
		path := filepath.Join(t.status().Home, "chats", detail.SessionID, "events.ndjson")
		log, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, os.Truncate(path, int64(bytes.LastIndex(log, []byte(`"kind":"user_message"`)))))

		t.do(prompt("COST 8"), nil)
		assert.Equal(t, []string{"one 15"}, t.spent())
		t.killLedger()
		assert.Equal(t, []string{"one 15"}, t.spent())
	})
}

func TestALedgerThatCannotBeWrittenDelaysNothingAndLosesNothing(t *testing.T) {
	withTree(t, func(t *tree) {
		t.do(prompt("COST 1"), nil)
		path := t.ledgerPath()
		require.NoError(t, os.Remove(path))
		require.NoError(t, os.Mkdir(path, 0o700))
		t.do(prompt("COST 2"), nil)
		began := time.Now()
		t.do(messages.Kill{SessionID: chat, Purge: true}, nil)
		assert.Less(t, time.Since(began), time.Second)
		assert.Equal(t, []string{"one(deleted) 3"}, t.spent())

		<-time.After(time.Minute)
		require.NoError(t, os.Remove(path))
		t.killLedger()
		assert.Equal(t, []string{"one(deleted) 3"}, t.spent())
	})
}

func TestALedgerOfANewerFormatIsLeftAloneAndChatsGoOn(t *testing.T) {
	withTree(t, func(t *tree) {
		t.do(prompt("COST 1"), nil)
		path := t.ledgerPath()
		whole, err := os.ReadFile(path)
		require.NoError(t, err)
		newer := bytes.Replace(whole, []byte(`"version":1`), []byte(`"version":2`), 1)
		require.NoError(t, os.WriteFile(path, newer, 0o600))
		t.killLedger()
		t.do(prompt("COST 2"), nil)
		assert.Equal(t, "storage_failed", t.refusal(messages.GetUsage{}))
		now, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, newer, now)

		require.NoError(t, os.WriteFile(path, whole, 0o600))
		<-time.After(time.Minute)
		assert.Equal(t, []string{"one 3"}, t.spent())
		assert.Equal(t, "bad_time_zone", t.refusal(messages.GetUsage{TimeZone: "Mars/Olympus"}))
	})
}
