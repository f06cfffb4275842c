package daemon_test

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acpmux "github.com/acpmux-actors/acpmux-actors"
	"github.com/acpmux-actors/acpmux-actors/actors/steerqueue"
	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// tree is the whole actor tree in a synctest bubble, with one chat on the demo agent.
type tree struct {
	*testing.T
	*client.Client
	// fault sees each message before its actor does. It may panic, or swallow the message by returning true.
	fault   atomic.Pointer[func(self *actor.PID, message any) bool]
	root    *actor.RootContext
	daemon  *acpmux.Daemon
	notices atomic.Int64
	signer  atomic.Pointer[mail.Setup]
}

const chat = "one"

func withTree(t *testing.T, test func(*tree)) { withTreeAt(t, time.Time{}, test) }

// withTreeAt starts the tree no sooner than at a time of the bubble, whose clock begins with the year 2000.
func withTreeAt(t *testing.T, at time.Time, test func(*tree)) {
	synctest.Test(t, func(t *testing.T) {
		<-time.After(max(time.Until(at), 0))
		quiet := actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) })
		tr := &tree{T: t, root: actor.NewActorSystem(quiet).Root}
		defer func() { <-time.After(2 * time.Second) }() // the dead letter throttle would outlive the bubble
		inject := func(next actor.ReceiverFunc) actor.ReceiverFunc {
			return func(ctx actor.ReceiverContext, envelope *actor.MessageEnvelope) {
				if fault := tr.fault.Load(); fault == nil || !(*fault)(ctx.Self(), envelope.Message) {
					next(ctx, envelope)
				}
			}
		}
		config := acpmux.Config{Home: t.TempDir(), Env: []string{}, DefaultHarness: "demo", Middleware: []actor.ReceiverMiddleware{inject, tr.learnSecret}}
		d, err := acpmux.Spawn(tr.root, config, zerolog.Nop())
		require.NoError(t, err)
		defer func() { assert.NoError(t, d.Stop(context.Background())) }()
		tr.daemon = d
		tr.Client, err = d.Connect(t.Context(), client.Options{OnEvent: func(event messages.Event) {
			if _, ok := event.(*messages.WorkflowsChanged); ok {
				tr.notices.Add(1)
			}
		}})
		require.NoError(t, err)
		defer func() { _ = tr.Close() }()
		tr.do(messages.NewChat{Cwd: t.TempDir(), Options: messages.ChatOptions{Name: chat}}, nil)
		test(tr)
	})
}

// once runs act for the first message of type M to an actor of a kind, and swallows that message if act says so.
func once[M any](t *tree, kind string, act func(self *actor.PID) bool) {
	t.fault.Store(new(func(self *actor.PID, message any) bool {
		_, wanted := message.(M)
		name := self.Id[strings.LastIndexByte(self.Id, '/')+1:]
		return wanted && strings.HasPrefix(name, kind) && t.fault.Swap(nil) != nil && act(self)
	}))
}

func crash(*actor.PID) bool { panic("injected") }
func lose(*actor.PID) bool  { return true }

func (t *tree) do(request messages.Request, result any) {
	require.NoError(t, t.Call(t.Context(), request, result))
}

// start returns once the request has gone as far as it can without time passing.
func (t *tree) start(request messages.Request) *client.Pending {
	pending, err := t.Start(t.Context(), request)
	require.NoError(t, err)
	synctest.Wait()
	return pending
}

func prompt(text string) messages.Prompt {
	return messages.Prompt{SessionID: chat, Blocks: messages.Text(text)}
}

// steer leaves the steer "s" unread for ten minutes.
func (t *tree) steer() *client.Pending {
	t.start(prompt("SLEEP 600"))
	<-time.After(time.Second)
	steer := prompt("wait")
	steer.Options = messages.PromptOptions{PromptID: "s", SteerOnly: true}
	return t.start(steer)
}

func (t *tree) withdraw() (edited messages.QueueEdited) {
	t.do(messages.EditQueue{SessionID: chat, Op: messages.OpWithdraw, PromptID: "s"}, &edited)
	return edited
}

func (t *tree) stopReason(pending *client.Pending) string {
	var result messages.PromptResult
	require.NoError(t, pending.Wait(t.Context(), &result))
	return result.StopReason
}

func (t *tree) workflows() []messages.Workflow {
	var list messages.WorkflowList
	t.do(messages.ListWorkflows{IncludeEnded: true, Subscribe: true}, &list)
	return list.Workflows
}

func TestAWithdrawOutlivesItsSteerQueue(t *testing.T) {
	for _, arm := range []func(*tree, string, func(*actor.PID) bool){once[*steerqueue.Withdraw], once[*steerqueue.News]} {
		withTree(t, func(t *tree) {
			steer := t.steer()
			arm(t, "steerqueue", crash)
			edited := t.withdraw()
			assert.Nil(t, t.fault.Load(), "the fault was injected")
			assert.True(t, edited.OK)
			assert.Equal(t, messages.Text("wait"), edited.Prompt)
			assert.Equal(t, "withdrawn", t.stopReason(steer))
			assert.False(t, t.withdraw().OK)
		})
	}
}

func TestOnlyOneOfTwoWithdrawsGetsTheSteerWhenItsQueueFails(t *testing.T) {
	withTree(t, func(t *tree) {
		t.do(prompt("MCP docs hang 3"), nil)
		t.steer()
		t.start(messages.ReconnectMCP{SessionID: chat, Server: "docs"}) // holds the agent's answer back
		withdraw := messages.EditQueue{SessionID: chat, Op: messages.OpWithdraw, PromptID: "s"}
		first, second := t.start(withdraw), t.start(withdraw)
		once[*steerqueue.News](t, "steerqueue", crash)

		var one, two messages.QueueEdited
		require.NoError(t, first.Wait(t.Context(), &one))
		require.NoError(t, second.Wait(t.Context(), &two))
		assert.Nil(t, t.fault.Load(), "the fault was injected")
		assert.NotEqual(t, one.OK, two.OK)
		assert.Equal(t, messages.Text("wait"), append(one.Prompt, two.Prompt...))
	})
}

func TestASteerQueueThatAlwaysFailsHangsNothing(t *testing.T) {
	withTree(t, func(t *tree) {
		steer := t.steer()
		t.fault.Store(new(func(self *actor.PID, message any) bool {
			_, withdraw := message.(*steerqueue.Withdraw)
			return withdraw && crash(self)
		}))
		assert.False(t, t.withdraw().OK)
		assert.Equal(t, "steered", t.stopReason(steer))
	})
}

func TestALostWithdrawIsPendingAndTheSteerIsRead(t *testing.T) {
	withTree(t, func(t *tree) {
		steer := t.steer()
		once[*mail.Tell](t, "harness", lose)
		began := time.Now()
		edited := t.withdraw()
		assert.Equal(t, 5*time.Second, time.Since(began))
		assert.True(t, edited.Pending && !edited.OK)
		assert.Equal(t, "steered", t.stopReason(steer))
	})
}

func TestNothingIsAskedForASteerThatWasRead(t *testing.T) {
	withTree(t, func(t *tree) {
		require.Equal(t, "steered", t.stopReason(t.steer()))
		t.fault.Store(new(func(_ *actor.PID, message any) bool {
			if tell, ok := message.(*mail.Tell); ok {
				assert.NotEqual(t, agent.Withdraw{PromptID: "s"}, tell.Command)
			}
			return false
		}))
		edited := t.withdraw()
		assert.False(t, edited.OK || edited.Pending)
	})
}

func TestAReconnectIsBoundedAndAWithdrawMeanwhileEndsTruthfully(t *testing.T) {
	withTree(t, func(t *tree) {
		t.do(prompt("MCP docs hang 45"), nil)
		steer := t.steer()
		began := time.Now()
		reconnect := t.start(messages.ReconnectMCP{SessionID: chat, Server: "docs"})
		assert.True(t, t.withdraw().Pending)

		var refusal *messages.Error
		require.ErrorAs(t, reconnect.Wait(t.Context(), nil), &refusal)
		assert.Equal(t, 30*time.Second, time.Since(began))
		assert.Equal(t, -32603, refusal.Code)
		assert.Equal(t, "deadline_exceeded", refusal.Reason())

		assert.Equal(t, "withdrawn", t.stopReason(steer))
		synctest.Wait()
		var detail messages.Detail
		t.do(messages.GetInfo{SessionID: chat}, &detail)
		assert.Equal(t, "failed", detail.MCPServers[0].Status)
	})
}

func TestACancelDuringAReconnectKeepsTheProcess(t *testing.T) {
	withTree(t, func(t *tree) {
		t.do(prompt("MCP docs hang 25"), nil)
		turn := t.start(prompt("HANG"))
		t.start(messages.ReconnectMCP{SessionID: chat, Server: "docs"})
		t.do(messages.Cancel{SessionID: chat}, nil)
		assert.Equal(t, "cancelled", t.stopReason(turn))
		var detail messages.Detail
		t.do(messages.GetInfo{SessionID: chat}, &detail)
		assert.Equal(t, messages.StatusReady, detail.Status)
	})
}

func TestACrashOfTheIndexLosesNoRowAndNoSubscriber(t *testing.T) {
	withTree(t, func(t *tree) {
		t.do(prompt(`WORKFLOW done secs=1`), nil)
		<-time.After(time.Minute)
		t.do(prompt(`WORKFLOW audit secs=600 {"pr":1}`), nil)
		synctest.Wait()
		before := t.workflows()
		require.Len(t, before, 2)
		once[*mail.Call](t, "workflows", crash)
		asked := t.start(messages.ListWorkflows{})
		require.NoError(t, asked.Wait(t.Context(), nil), "the request that met the crash")
		<-time.After(time.Second)
		assert.Nil(t, t.fault.Load(), "the fault was injected")
		assert.Positive(t, t.notices.Load())
		assert.Equal(t, before, t.workflows())
	})
}

func TestTheEndOfAHarnessOrOfItsChatDisconnectsItsWorkflows(t *testing.T) {
	for name, arm := range map[string]func(*tree){
		"harness panics": func(t *tree) { once[*mail.Tell](t, "harness", crash) },
		"harness stopped": func(t *tree) {
			once[*mail.Tell](t, "harness", func(self *actor.PID) bool { t.root.Stop(self); return true })
		},
		"chat panics": func(t *tree) { once[*mail.Call](t, "session", crash) },
	} {
		t.Run(name, func(t *testing.T) {
			withTree(t, func(t *tree) {
				t.do(prompt("WORKFLOW audit secs=600"), nil)
				synctest.Wait()
				require.Equal(t, messages.WorkRunning, t.workflows()[0].State)
				arm(t)
				require.Error(t, t.Call(t.Context(), prompt("SAY hi"), nil))
				<-time.After(time.Second)
				row := t.workflows()[0]
				assert.Equal(t, messages.WorkDisconnected, row.State)
				assert.NotZero(t, row.EndedAt)
				var ends messages.Page
				t.do(messages.ReadEvents{SessionID: chat, Paging: messages.Paging{Kinds: []string{"subagent_state_update"}}}, &ends)
				require.Len(t, ends.Events, 1, "the log says so too")
				assert.Contains(t, string(ends.Events[0].Msg), messages.WorkDisconnected)
				t.do(prompt("SAY hi"), nil)
			})
		})
	}
}

func TestTheFiftyWorkflowsThatEndedLastOutliveTheirIndexAndTheirChat(t *testing.T) {
	withTree(t, func(t *tree) {
		for i := range 53 {
			t.do(prompt(fmt.Sprintf("WORKFLOW w%d secs=1 agents=1", i)), nil)
			<-time.After(time.Minute)
		}
		before := t.workflows()
		require.Len(t, before, 50)
		assert.Equal(t, []string{"w52", "w3"}, []string{before[0].Name, before[49].Name})
		t.do(messages.Kill{SessionID: chat}, nil)
		t.do(messages.Detach{SessionID: chat}, nil) // asleep, it tells a new index nothing
		synctest.Wait()

		once[*mail.Call](t, "workflows", crash)
		assert.Equal(t, before, t.workflows())
		t.do(messages.Kill{SessionID: chat, Purge: true}, nil)
		once[*mail.Call](t, "workflows", crash)
		assert.Empty(t, t.workflows())
	})
}

func TestAnEmbeddedDaemonRefusesARestart(t *testing.T) {
	withTree(t, func(t *tree) { assert.Equal(t, "restart.unsupported", t.refusal(messages.Restart{})) })
}
