package steerqueue

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// parent stands for the chat. Its fields are read only while every actor is at rest.
type parent struct {
	root        *actor.RootContext
	self, child *actor.PID
	queue       *queue
	mailbox     chan any
}

// withQueue runs a test on a queue that knows of the steer "s".
func withQueue(t *testing.T, test func(*testing.T, *parent)) {
	synctest.Test(t, func(t *testing.T) {
		p := &parent{root: actor.NewActorSystem().Root, queue: newQueue([]string{"s"}), mailbox: make(chan any, 16)}
		p.self = p.root.Spawn(actor.PropsFromFunc(func(ctx actor.Context) {
			switch msg := ctx.Message().(type) {
			case *actor.Started:
				p.child = ctx.Spawn(new(mail.Setup).Props(messages.RoleSteerQueue, func() actor.Actor { return p.queue }))
			case *AskAgent, *Verdict:
				p.mailbox <- msg
			}
		}))
		defer p.root.Stop(p.self)
		synctest.Wait()
		test(t, p)
	})
}

func (p *parent) heard() (all []any) {
	for synctest.Wait(); len(p.mailbox) > 0; {
		all = append(all, <-p.mailbox)
	}
	return all
}

func (p *parent) withdraw(id string, token uint64) []any {
	p.root.RequestWithCustomSender(p.child, &Withdraw{Ticket: chat.Ticket{Token: token}, PromptID: id}, p.self)
	return p.heard()
}

func (p *parent) tell(id string, fate agent.Fate) []any {
	p.root.Send(p.child, &News{SteerFate: agent.SteerFate{PromptID: id, Fate: fate}})
	return p.heard()
}

func (p *parent) after(d time.Duration) []any {
	<-time.After(d)
	return p.heard()
}

func verdict(token uint64, withdrawn, pending bool) *Verdict {
	return &Verdict{Ticket: chat.Ticket{Token: token}, PromptID: "s", Withdrawn: withdrawn, Pending: pending}
}

func TestAFinalFateAnswersEveryRequestAndLeavesNoEntry(t *testing.T) {
	for _, fate := range []agent.Fate{agent.Withdrawn, agent.Read, agent.Dropped, agent.Refused} {
		withQueue(t, func(t *testing.T, p *parent) {
			assert.Equal(t, []any{&AskAgent{PromptID: "s"}}, p.withdraw("s", 1))
			assert.Empty(t, p.withdraw("s", 2), "the agent is asked once")
			assert.Equal(t, []any{verdict(1, fate == agent.Withdrawn, false), verdict(2, false, false)}, p.tell("s", fate))
			assert.Empty(t, p.queue.unread)
			assert.Equal(t, []any{verdict(3, false, false)}, p.withdraw("s", 3), "with none waiting nothing is asked")
			assert.Empty(t, p.after(time.Minute))
		})
	}
}

func TestARefusalLeavesTheSteerWaiting(t *testing.T) {
	withQueue(t, func(t *testing.T, p *parent) {
		p.withdraw("s", 1)
		assert.Equal(t, []any{verdict(1, false, false)}, p.tell("s", agent.Kept))
		assert.Equal(t, []any{&AskAgent{PromptID: "s"}}, p.withdraw("s", 2))
	})
}

func TestALostAnswerHoldsEachRequestForFiveSeconds(t *testing.T) {
	withQueue(t, func(t *testing.T, p *parent) {
		p.withdraw("s", 1)
		assert.Empty(t, p.after(5*time.Second-1))
		p.withdraw("s", 2)
		assert.Equal(t, []any{verdict(1, false, true)}, p.after(1))
		assert.Equal(t, []any{verdict(2, false, true)}, p.after(5*time.Second))
		assert.Zero(t, p.queue.unread["s"].requests.Len())
		assert.Empty(t, p.tell("s", agent.Withdrawn), "a late answer")
		assert.Empty(t, p.queue.unread)
	})
}

func TestOnlyANewSteerMakesAnEntry(t *testing.T) {
	withQueue(t, func(t *testing.T, p *parent) {
		p.withdraw("s", 1)
		p.tell("s", chat.Unread)
		p.tell("new", chat.Unread)
		p.tell("unknown", agent.Kept)
		assert.Len(t, p.queue.unread, 2)
		assert.Equal(t, []any{verdict(1, true, false)}, p.tell("s", agent.Withdrawn))
	})
}
