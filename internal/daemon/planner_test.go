package daemon_test

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// planned is a tree whose chats share the demo agent's account.
type planned struct{ *tree }

func withPlanner(t *testing.T, test func(planned)) { withTree(t, func(t *tree) { test(planned{t}) }) }

func (t planned) write(name, content string) {
	var status messages.DaemonStatus
	t.do(messages.GetStatus{}, &status)
	require.NoError(t, os.WriteFile(filepath.Join(status.Home, name), []byte(content), 0o600))
}

// ask makes a chat and sends it a prompt.
func (t planned) ask(options messages.ChatOptions, text string) *client.Pending {
	t.do(messages.NewChat{Cwd: t.TempDir(), Options: options}, nil)
	t.after(10 * time.Millisecond)
	return t.start(messages.Prompt{SessionID: options.Name, Blocks: messages.Text(text)})
}

func (t planned) after(d time.Duration) {
	<-time.After(d)
	synctest.Wait()
}

// waits holds, by name, what each open turn waits for.
func (t planned) waits() map[string]string {
	t.after(100 * time.Millisecond)
	list, err := t.ListChats(t.Context(), messages.ListChats{})
	require.NoError(t, err)
	waits := map[string]string{}
	for _, row := range list.Sessions {
		if row.Turn != nil {
			waits[row.Name] = row.WaitsFor
		}
	}
	return waits
}

func (t planned) windows() []messages.UsageWindow {
	t.after(time.Second)
	report, err := t.GetUsage(t.Context(), messages.GetUsage{})
	require.NoError(t, err)
	return report.Windows
}

func patient(name string) messages.ChatOptions {
	return messages.ChatOptions{Name: name, OnLimit: messages.OnLimitWait}
}

func background(name string) messages.ChatOptions {
	return messages.ChatOptions{Name: name, Priority: messages.PriorityBackground}
}

func TestTheWeekHoldsAnAccountPastAFiveHourResetAndThePlannersDeath(t *testing.T) {
	withPlanner(t, func(t planned) {
		t.do(messages.NewChat{Cwd: t.TempDir(), Options: messages.ChatOptions{Name: "week"}}, nil)
		first := t.ask(patient("first"), "LIMIT five_hour 60 THEN SAY done")
		t.after(time.Second)
		t.start(messages.Prompt{SessionID: "week", Blocks: messages.Text("LIMIT seven_day 600")})
		t.after(time.Second)
		second := t.ask(patient("second"), "hello")
		elsewhere := patient("elsewhere")
		elsewhere.Env = map[string]string{"CLAUDE_CODE_OAUTH_TOKEN": "another"}
		assert.Equal(t, "end_turn", t.stopReason(t.ask(elsewhere, "QUOTA 0.25")))

		once[*mail.Reported](t.tree, "planner", crash)
		third := t.ask(patient("third"), "hello")
		t.after(9 * time.Minute)
		assert.Nil(t, t.fault.Load(), "the fault was injected")
		assert.Equal(t, map[string]string{"first": "limit", "second": "limit", "third": "limit"}, t.waits())
		windows := t.windows()
		require.Len(t, windows, 3)
		assert.Equal(t, messages.UsageWindow{Harness: "demo", Window: "five_hour", SeenAt: windows[0].SeenAt}, windows[0], "it has been reset")
		assert.True(t, windows[1].Rejected)
		assert.Regexp(t, `^demo#`, windows[2].Harness)

		assert.Equal(t, "end_turn", t.stopReason(first))
		assert.WithinDuration(t, time.UnixMilli(windows[1].ResetsAt), time.Now(), 2*time.Second)
		assert.Equal(t, map[string]string{"second": "others", "third": "others"}, t.waits())
		assert.Equal(t, "end_turn", t.stopReason(second))
		assert.Equal(t, "end_turn", t.stopReason(third))
	})
}

func TestBackgroundChatsLeaveTheReserveAsTheConfigHasItNow(t *testing.T) {
	withPlanner(t, func(t planned) {
		t.write("config.json", `{"quotaReserve": 0.15}`)
		t.do(prompt("QUOTA 0.9 five_hour 600"), nil)
		t.ask(background("promoted"), "hello")
		t.ask(background("freed"), "hello")
		assert.Equal(t, "end_turn", t.stopReason(t.ask(patient("normal"), "hello")))
		assert.Equal(t, map[string]string{"promoted": "reserve", "freed": "reserve"}, t.waits())

		t.do(messages.SetPriority{SessionID: "promoted", Priority: messages.PriorityNormal}, nil)
		t.write("config.json", `{"quotaReserve": `)
		t.after(5 * time.Second)
		assert.Equal(t, map[string]string{"freed": "reserve"}, t.waits())
		t.write("config.json", `{"quotaReserve": 0.05}`)
		t.after(5 * time.Second)
		assert.Empty(t, t.waits())

		t.write("config.json", `{"quotaReserve": 0.15}`)
		last := t.ask(background("last"), "hello")
		t.after(time.Second)
		normal := t.ask(patient("later"), "LIMIT five_hour 589 THEN SAY done")
		assert.Equal(t, "end_turn", t.stopReason(normal))
		assert.Equal(t, map[string]string{"last": "others"}, t.waits())
		assert.Equal(t, "end_turn", t.stopReason(last))
	})
}

func TestAPlannerWithADamagedFileLearnsOfTheLimitFromTheChats(t *testing.T) {
	withPlanner(t, func(t planned) {
		first := t.ask(patient("first"), "LIMIT five_hour 60 THEN SAY done")
		t.after(time.Second)
		t.ask(patient("second"), "hello")
		t.after(time.Second)
		t.write("accounts.json", `{"demo": {"windows": [{"resetsAt": "soon"`)
		once[*mail.Reported](t.tree, "planner", crash)
		t.do(messages.SetPriority{SessionID: "second", Priority: messages.PriorityBackground}, nil)
		t.after(30 * time.Second)
		assert.Nil(t, t.fault.Load(), "the fault was injected")
		assert.Equal(t, map[string]string{"first": "limit", "second": "limit"}, t.waits())
		assert.Equal(t, "end_turn", t.stopReason(first))
	})
}

func TestANewLedgerIsShownTheWindows(t *testing.T) {
	withPlanner(t, func(t planned) {
		once[*mail.Gauges](t.tree, "ledger", crash)
		t.do(prompt("QUOTA 0.4 seven_day"), nil)
		windows := t.windows()
		assert.Nil(t, t.fault.Load(), "the fault was injected")
		require.Len(t, windows, 1)
		assert.Equal(t, new(0.4), windows[0].Utilization)
	})
}

func TestAResumedTurnWaitsForItsResetThoughOthersAreServedAndItsActorFails(t *testing.T) {
	withPlanner(t, func(t planned) {
		t.ask(messages.ChatOptions{Name: "resumed"}, "LIMIT five_hour 600 THEN SAY done")
		t.after(time.Second)
		t.do(messages.ResumeChat{SessionID: "resumed"}, nil)
		t.do(prompt("SAY served"), nil)
		t.after(time.Minute)
		assert.Equal(t, new(1.0), t.windows()[0].Utilization)

		t.do(messages.ResumeChat{SessionID: "resumed", Now: true}, nil)
		assert.Equal(t, map[string]string{"resumed": "limit"}, t.waits(), "it was rejected again")

		t.do(messages.Kill{SessionID: chat}, nil)
		t.after(6 * time.Minute)
		var status messages.DaemonStatus
		t.do(messages.GetStatus{}, &status)
		assert.Zero(t, status.LiveAgents, "a turn that waits has given up its agent")

		once[*mail.Planned](t.tree, "", crash)
		t.after(4 * time.Minute)
		assert.Nil(t, t.fault.Load(), "the fault was injected")
		info, err := t.GetInfo(t.Context(), messages.GetInfo{SessionID: "resumed"})
		require.NoError(t, err)
		assert.Equal(t, []any{messages.TurnCompleted, "done"}, []any{info.LastTurn.Status, info.Preview})
	})
}
