package daemon_test

import (
	"testing"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (t *tree) rightsOf(names ...string) (rights []string) {
	<-time.After(time.Second)
	rows := t.rowsByName()
	for _, name := range names {
		rights = append(rights, string(rows[name].Policy)+" "+rows[name].CurrentModeID)
	}
	return rights
}

func TestHelpersLoseTheRightsThatTheirLeadLoses(t *testing.T) {
	withTree(t, func(t *tree) {
		t.makeChat(messages.ChatOptions{Name: "lead", Lead: true, Policy: messages.PolicyApproveAll})
		t.do(messages.SetMode{SessionID: "lead", ModeID: "acceptEdits"}, nil)
		t.hire("lead", "awake")
		t.hire("awake", "gone")
		t.hire("gone", "asleep")
		t.do(messages.Kill{SessionID: "gone", Purge: true}, nil)
		t.do(messages.Kill{SessionID: "asleep"}, nil)
		rights := func() []string { return t.rightsOf("awake", "asleep") }

		once[*mail.Published](t, "router", crash)
		t.do(messages.SetPolicy{SessionID: "lead", Policy: messages.PolicyApproveReads}, nil)
		assert.Equal(t, []string{"approve-reads acceptEdits", "approve-reads acceptEdits"}, rights())
		assert.Nil(t, t.fault.Load(), "the fault was injected")
		t.do(messages.SetMode{SessionID: "lead", ModeID: "plan"}, nil)
		assert.Equal(t, []string{"approve-reads default", "approve-reads default"}, rights())
		assert.Equal(t, messages.StatusClosed, t.rowsByName()["asleep"].Status)

		loosen := messages.SetPolicy{SessionID: "awake", Policy: messages.PolicyApproveAll}
		assert.Equal(t, "permission.person_required", t.inside("awake").refusal(loosen))
		t.makeChat(messages.ChatOptions{Name: "stranger", Policy: messages.PolicyApproveAll})
		t.inside("stranger").do(loosen, nil)
		assert.Equal(t, "approve-reads default", rights()[0], "no agent can raise it")

		t.do(loosen, nil)
		once[*mail.Call](t, "router", crash)
		assert.Equal(t, []string{"approve-all default", "approve-reads default"}, rights(), "the person can")
		assert.Equal(t, "approve-all default", rights()[0], "a new router leaves that")
		t.do(messages.SetPolicy{SessionID: "lead", Policy: messages.PolicyAsk}, nil)
		assert.Equal(t, []string{"ask default", "ask default"}, rights(), "until they next tighten the lead")
	})
}

func TestHelpersSpendFromABudgetThatTheirLeadGetsBeforeOrAfter(t *testing.T) {
	for _, before := range []float64{1, 0} {
		withTree(t, func(t *tree) {
			t.makeChat(messages.ChatOptions{Name: "lead", Lead: true, BudgetUSD: before})
			t.hire("lead", "helper")
			t.hire("helper", "below")
			t.hire("lead", "freed")
			t.do(promptTo("helper", "COST 0.25"), nil)
			t.do(messages.SetBudget{SessionID: "lead", BudgetUSD: 1}, nil)
			<-time.After(2 * time.Second)
			t.do(messages.SetBudget{SessionID: "freed", Remove: true}, nil)

			t.runsOut(t.start(promptTo("below", "COST 0.25 100 1")))
			<-time.After(2 * time.Second)
			assert.InDelta(t, 1, t.listedBudget("lead").SpentUSD, 0.26)
			for _, name := range []string{"lead", "helper"} {
				assert.Equal(t, messages.ReasonBudgetExhausted, t.refusal(promptTo(name, "SAY hi")))
			}
			t.fault.Store(new(func(_ *actor.PID, message any) bool {
				wake, is := message.(*mail.Wake)
				return is && !assert.Nil(t, wake.Mail, "a helper at rest is not told again")
			}))
			<-time.After(time.Minute)
			t.fault.Store(nil)
			t.do(promptTo("freed", "COST 5"), nil)
		})
	}
}
