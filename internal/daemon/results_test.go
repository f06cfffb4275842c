package daemon_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// assign prompts a helper from inside its lead, which does not wait for the reply.
func (t *tree) assign(helper, text string) {
	lead := t.inside(chat)
	lead.start(messages.Prompt{SessionID: helper, Blocks: messages.Text(text), Options: messages.PromptOptions{Steer: true}})
	require.NoError(t, lead.Close())
	synctest.Wait()
}

// cards lets time pass, and lists the results in the lead's transcript. One that has opened no turn is marked as read.
func (t *tree) cards() (cards []string) {
	<-time.After(time.Minute)
	var page messages.Transcript
	t.do(messages.ReadTranscript{SessionID: chat, Whole: true}, &page)
	for _, row := range page.Rows {
		if row.Prompt != nil && row.Prompt.Parts[0].Result != "" {
			part := row.Prompt.Parts[0]
			cards = append(cards, strings.TrimSpace(fmt.Sprintf("%s %s %s: %s", row.Prompt.Steer, part.From, part.Result, part.Body)))
		}
	}
	return cards
}

func (t *tree) take(requestID string, from ...string) (texts []string) {
	var taken messages.Results
	t.do(messages.TakeResults{SessionID: chat, RequestID: requestID, From: from}, &taken)
	for _, result := range taken.Results {
		texts = append(texts, result.Text)
	}
	return texts
}

func TestAResultIsTheEndOfEachTurnThatIsNotThePersons(t *testing.T) {
	withTree(t, func(t *tree) {
		t.hire(chat, "h")
		t.assign("h", "SAY first THEN SLEEP 1 THEN SAY final")
		assert.True(t, t.rowsByName()["h"].ResultDue)
		want := []string{"h completed: final"}
		require.Equal(t, want, t.cards())
		assert.False(t, t.rowsByName()["h"].ResultDue)

		t.do(messages.Prompt{SessionID: "h", Blocks: messages.Text("LATER private")}, nil)
		require.Equal(t, want, t.cards(), "neither the person's turn nor its background work")

		t.start(messages.Prompt{SessionID: "h", Blocks: messages.Text("SLEEP 5 THEN SAY joined")})
		t.assign("h", "a steer")
		t.cards()
		t.assign("h", "HANG")
		t.inside(chat).do(messages.Cancel{SessionID: "h"}, nil)
		t.cards()
		t.assign("h", "HANG")
		t.do(messages.Cancel{SessionID: "h"}, nil)
		t.cards()
		t.assign("h", "EXIT 3")
		cards := t.cards()
		require.Len(t, cards, 4, "nothing of what the lead has cancelled")
		assert.Contains(t, cards[1], "h completed: joined")
		assert.Equal(t, "h cancelled: Cancelled before it had finished.", cards[2])
		assert.Contains(t, cards[3], "h failed: Failed: the agent exited")

		t.assign("h", "FLOOD 100000")
		long := t.cards()[4]
		assert.Less(t, len(long), messages.MaxResultBytes+len("h completed: ")+1)
		assert.Contains(t, long, "Cut here, of 100000 bytes")
		assert.Equal(t, 5, t.rowsByName()[chat].TurnCount)
	})
}

func TestAResultThatIsReadOpensNoTurnAndOneThatIsNotWaitsAgain(t *testing.T) {
	withTree(t, func(t *tree) {
		a := t.hire(chat, "a")
		t.hire(chat, "b")
		turn := t.start(prompt("SLEEP 100"))
		t.assign("a", "SAY one")
		t.cards()
		t.assign("b", "SAY two")
		<-time.After(time.Second)
		lead, first, second := t.inside(chat), uuid.NewString(), uuid.NewString()
		assert.Equal(t, "result.not_the_lead", t.refusal(messages.TakeResults{SessionID: chat, RequestID: first}))
		assert.Equal(t, "result.not_a_helper", lead.refusal(messages.DeliverResult{SessionID: "a", TurnID: "t", Status: "completed", Text: "x"}))

		assert.Equal(t, []string{"one"}, lead.take(first, a.SessionID))
		assert.Equal(t, []string{"one"}, lead.take(first), "a repeat")
		assert.Equal(t, []string{"two"}, lead.take(second))
		assert.Empty(t, lead.take(uuid.NewString()))
		lead.do(messages.SettleResults{SessionID: chat, RequestID: first}, nil)
		assert.Equal(t, []string{"one"}, lead.take(first), "it was given back")
		lead.do(messages.SettleResults{SessionID: chat, RequestID: first, Read: true}, nil)
		assert.Equal(t, "end_turn", t.stopReason(turn))
		want := []string{"read a completed: one", "read b completed: two"}
		assert.Equal(t, want, t.cards(), "a turn that completes has read what it took")
		assert.Equal(t, 1, t.rowsByName()[chat].TurnCount)

		t.start(prompt("HANG"))
		t.assign("a", "SAY three")
		t.cards()
		assert.Equal(t, []string{"three"}, lead.take(uuid.NewString()))
		t.do(messages.Cancel{SessionID: chat}, nil)
		want = append(want, "a completed: three")
		assert.Equal(t, want, t.cards())

		var ended messages.PromptResult
		lead.do(messages.Prompt{SessionID: "b", Blocks: messages.Text("SAY four")}, &ended)
		<-time.After(time.Second)
		lead.do(messages.MarkRead{SessionID: chat, TurnIDs: []string{ended.Outcome.TurnID}}, nil)
		lead.do(messages.Prompt{SessionID: "b", Blocks: messages.Text("SAY five")}, nil)
		assert.Equal(t, append(want, "read b completed: four", "b completed: five"), t.cards(), "a client that stays has a moment to say what it has read")
	})
}

func TestAResultWaitsInALeadThatCannotTakeItUp(t *testing.T) {
	for name, test := range map[string]struct{ hinder, mend func(*tree) }{
		"stopped": {
			func(t *tree) { t.putToSleep() },
			func(t *tree) { t.do(prompt("hello"), nil) },
		},
		"failed": {
			func(t *tree) { t.start(prompt("SLEEP 20 THEN EXIT 1")) },
			func(t *tree) { t.do(prompt("hello"), nil) },
		},
		"out of budget": {
			func(t *tree) {
				t.do(prompt("COST 1"), nil)
				t.do(messages.SetBudget{SessionID: chat, BudgetUSD: 0.5}, nil)
			},
			func(t *tree) {
				t.do(messages.SetBudget{SessionID: chat, BudgetUSD: 5}, nil)
				t.do(messages.ResumeChat{SessionID: chat}, nil)
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			withTree(t, func(t *tree) {
				t.hire(chat, "h")
				t.assign("h", "SLEEP 10 THEN SAY done")
				test.hinder(t)
				require.Empty(t, t.cards())
				rows := t.rowsByName()
				require.Equal(t, 1, rows[chat].Queued)
				assert.False(t, rows["h"].ResultDue)
				test.mend(t)
				assert.Len(t, t.cards(), 1)
			})
		})
	}
}

func TestAResultWhoseTurnGetsNoAgentWaitsAgain(t *testing.T) {
	withTree(t, func(t *tree) {
		t.hire(chat, "h")
		t.assign("h", "SLEEP 10 THEN SAY done")
		t.configure(`{"maxAgents": 1, "agentIdleTimeoutMs": 1000}`)
		t.do(prompt("hello"), nil)
		want := []string{"h completed: done"}
		require.Equal(t, want, t.cards())
		require.Equal(t, messages.TurnFailed, t.rowsByName()[chat].LastTurn.Status)
		t.configure(`{}`)
		t.do(messages.ResumeChat{SessionID: chat}, nil)
		assert.Equal(t, want, t.cards())
		assert.Contains(t, t.rowsByName()[chat].Preview, "Echo: done")
	})
}

// cutOffDeliveries has each try to deliver a result fail.
func (t *tree) cutOffDeliveries() {
	t.fault.Store(new(func(_ *actor.PID, message any) bool {
		call, _ := message.(*mail.Call)
		if call == nil {
			return false
		}
		_, delivers := call.Request.(*messages.DeliverResult)
		if delivers {
			t.root.Stop(call.From)
		}
		return delivers
	}))
}

func TestADeletionWaitsForAResultThatIsOwed(t *testing.T) {
	withTree(t, func(t *tree) {
		t.hire(chat, "a")
		t.hire(chat, "b")
		t.cutOffDeliveries()
		t.assign("a", "SAY kept")
		<-time.After(time.Second)
		waiting := t.start(messages.Wait{Sessions: []string{chat}})
		deletion := t.start(messages.Kill{SessionID: "a", Purge: true})
		<-time.After(time.Second)
		t.fault.Store(nil)
		require.NoError(t, deletion.Wait(t.Context(), nil))
		var waited messages.Waited
		require.NoError(t, waiting.Wait(t.Context(), &waited))
		assert.Equal(t, 1, waited.Sessions[0].TurnCount, "a wait for the lead outlasts the result's way and its turn")
		assert.Equal(t, []string{"a completed: kept"}, t.cards())

		t.cutOffDeliveries()
		t.assign("b", "HANG")
		began := time.Now()
		var killed messages.Killed
		t.do(messages.Kill{SessionID: "b", Purge: true}, &killed)
		assert.Equal(t, 1, killed.LostResults)
		assert.InDelta(t, 10, time.Since(began).Seconds(), 1, "but not for ever")
	})
}

func TestAHelperOwesNothingToALeadThatIsDeleted(t *testing.T) {
	withTree(t, func(t *tree) {
		t.hire(chat, "h")
		t.assign("h", "SLEEP 10")
		t.do(messages.Kill{SessionID: chat, Purge: true}, nil)
		<-time.After(time.Minute)
		row := t.rowsByName()["h"]
		assert.Equal(t, messages.TurnCompleted, row.LastTurn.Status)
		assert.False(t, row.ResultDue)
	})
}

func TestAResultArrivesOnceAtWhicheverMessageAnActorFails(t *testing.T) {
	for _, role := range []string{"session", "conn"} {
		failed := true
		for n := int64(1); failed; n++ {
			withTree(t, func(t *tree) {
				t.hire(chat, "h")
				t.assign("h", "SLEEP 10 THEN SAY done")
				<-time.After(5 * time.Second)
				var seen atomic.Int64
				t.fault.Store(new(func(self *actor.PID, message any) bool {
					name := self.Id[strings.LastIndexByte(self.Id, '/')+1:]
					_, ours := message.(actor.IgnoreDeadLetterLogging)
					return ours && strings.HasPrefix(name, role+"$") && seen.Add(1) == n && crash(self)
				}))
				_ = t.Close()
				<-time.After(time.Minute)
				t.fault.Store(nil)
				failed = seen.Load() >= n
				require.True(t, failed || n > 1, "a fault was injected")

				t.reconnect()
				rows := t.rowsByName()
				require.False(t, rows["h"].ResultDue, "the %s failed at message %d", role, n)
				require.Equal(t, 1, len(t.cards())+rows[chat].Queued, "the %s failed at message %d", role, n)
			})
		}
	}
}

func (t *tree) reconnect() {
	var err error
	t.Client, err = t.daemon.Connect(t.Context(), client.Options{})
	require.NoError(t, err)
}
