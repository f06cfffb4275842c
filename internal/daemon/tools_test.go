package daemon_test

import (
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent/tools"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/turns"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// withLead is a tree whose chat has the tools. That daemon has no socket and no keeper.
func withLead(t *testing.T, test func(*tree)) {
	withTree(t, func(t *tree) {
		t.do(messages.SetLead{SessionID: chat, Lead: true}, nil)
		test(t)
	})
}

// use has a chat's agent call a tool, and gives the answer.
func (t *tree) use(name, call string) string {
	var result messages.PromptResult
	t.do(messages.Prompt{SessionID: name, Blocks: messages.Text("TEAM " + call)}, &result)
	turn, err := turns.Log{
		ChatID: name, Read: func(r messages.ReadEvents) (*messages.Page, error) { return t.ReadEvents(t.Context(), r) },
	}.Finished(result.Outcome.TurnSeq)
	require.NoError(t, err)
	return *turn.Reply
}

func spawning(name, task string) string {
	return fmt.Sprintf(`spawn_chat {"name": %q, "prompt": %q}`, name, task)
}

// turnsInTheEnd counts a chat's turns once all that was under way has had its time.
func (t *tree) turnsInTheEnd(name string) int {
	<-time.After(3 * time.Minute)
	var detail messages.Detail
	t.do(messages.GetInfo{SessionID: name}, &detail)
	return detail.TurnCount
}

func TestAWaitSaysWhyItEnded(t *testing.T) {
	withLead(t, func(t *tree) {
		assert.Contains(t, t.use(chat, "wait_for"), "nothing to wait for. You have no helpers")

		t.use(chat, spawning("quick", "SLEEP 100 NEXT SAY plum")+" THEN TEAM "+spawning("slow", "SLEEP 500 NEXT HTTP 400"))
		assert.Contains(t, t.use(chat, `wait_for {"timeoutSeconds": "20"}`), "Timed out after 20 s with no result. Still working: quick, slow.")
		assert.Regexp(t, `(?s)^Result of your helper quick \(completed\).*plum.*Still working: slow\.`, t.use(chat, `wait_for {"any": true}`))
		assert.Contains(t, t.use(chat, "wait_for"), "Timed out after 300 s")
		assert.Contains(t, t.use(chat, `wait_for {"name": "slow"}`), "Result of your helper slow (failed)")
		assert.Contains(t, t.use(chat, "wait_for"), "no result is unread")

		began := time.Now()
		assert.Contains(t, t.use(chat, spawning("asker", "BASH make")+" THEN TEAM wait_for"), "asker waits for the person's permission")
		assert.Less(t, time.Since(began), 5*time.Second)
		assert.Equal(t, 8, t.turnsInTheEnd(chat), "no result has opened a turn")
	})
}

func TestAMessageEndsAWait(t *testing.T) {
	withLead(t, func(t *tree) {
		task := `SLEEP 50 NEXT TEAM send_message {"to": "lead", "text": "which one?"} NEXT HANG`
		assert.Contains(t, t.use(chat, spawning("a", task)+" THEN TEAM wait_for"), "a message has come for you. Still working: a.")
	})
}

func TestAWaitEndsForAHelperThatWaitsForItsLead(t *testing.T) {
	withLead(t, func(t *tree) {
		turn := t.start(prompt("TEAM " + spawning("a", "HANG") + " THEN TEAM wait_for"))
		<-time.After(time.Second)
		began := time.Now()
		t.inside("a").do(messages.Prompt{SessionID: chat, Blocks: messages.Text("which one?"), Options: messages.PromptOptions{Awaited: true}}, nil)
		assert.Less(t, time.Since(began), 5*time.Second)
		assert.Equal(t, "end_turn", t.stopReason(turn))
	})
}

func TestAWaitGetsTheResultOfAHelperWithHeldMessages(t *testing.T) {
	withLead(t, func(t *tree) {
		t.hire(chat, "a")
		t.assign("a", "SLEEP 10 THEN EXIT 1")
		t.inside(chat).start(messages.Prompt{SessionID: "a", Blocks: messages.Text("SAY next")})
		t.cutOffDeliveries()
		time.AfterFunc(15*time.Second, func() { t.fault.Store(nil) })
		assert.Regexp(t, `(?s)^Result of your helper a \(failed\).*a has messages that are held`, t.use(chat, "wait_for"))
	})
}

func TestAResultThatWasReadOpensNoTurn(t *testing.T) {
	withLead(t, func(t *tree) {
		first := t.use(chat, spawning("a", "FLOOD 30000")+` THEN SLEEP 60 THEN TEAM read_chat {"chat": "a"}`)
		assert.Contains(t, first, `5424 bytes follow: call read_chat again with "offset": 24576`)
		assert.InDelta(t, 5424+150, len(t.use(chat, `read_chat {"chat": "a", "offset": 24576}`)), 150, "the rest, and a heading")
		assert.Contains(t, t.use(chat, `send_message {"to": "a", "text": "SAY pear"} THEN TEAM wait_for`), "\npear\n")
		assert.Contains(t, t.use(chat, `read_chat {"chat": "a", "turns": 5}`), "> FLOOD 30000\n")
		assert.Equal(t, 4, t.turnsInTheEnd(chat))
	})
}

func TestACancelLosesNoResultAndRepeatsNone(t *testing.T) {
	cancelled := func(t *tree, script string) {
		turn := t.start(prompt("TEAM " + script))
		<-time.After(time.Minute)
		t.do(messages.Cancel{SessionID: chat}, nil)
		require.Equal(t, "cancelled", t.stopReason(turn))
	}
	withLead(t, func(t *tree) {
		cancelled(t, spawning("a", "SAY fig")+" THEN TEAM wait_for THEN HANG")
		assert.Equal(t, 1, t.turnsInTheEnd(chat), "it had been read")

		cancelled(t, spawning("b", "SLEEP 100 NEXT SAY lime")+" THEN TEAM wait_for")
		assert.Equal(t, 3, t.turnsInTheEnd(chat), "it opens a turn, since the wait was over")

		cancelled(t, spawning("c", "SAY yam")+` THEN SLEEP 10 THEN TEAM read_chat {"chat": "c"} THEN HANG`)
		assert.Contains(t, t.use(chat, "wait_for"), "no result is unread")
		assert.Equal(t, 5, t.turnsInTheEnd(chat))

		renaming := t.inside(chat)
		time.AfterFunc(5*time.Second, func() { renaming.do(messages.Rename{SessionID: "d", NewName: "e"}, nil) })
		cancelled(t, spawning("d", "SAY nut")+` THEN SLEEP 10 THEN TEAM read_chat {"chat": "e"} THEN HANG`)
		assert.Equal(t, 6, t.turnsInTheEnd(chat), "also under a new name")
	})
}

// waitBeside calls wait_for in the lead's name, but not by its agent. The function that it returns waits for the answer.
func (t *tree) waitBeside() (answer func() string) {
	var lead messages.Detail
	t.do(messages.GetInfo{SessionID: chat}, &lead)
	said := make(chan jsonx.Raw, 10)
	server := tools.Host(tools.Caller{Chat: lead.SessionID, Token: t.signer.Load().CallerToken(lead.SessionID), Connect: func() io.ReadWriteCloser {
		ours, theirs := net.Pipe()
		t.root.Send(t.daemon.PID, &mail.Accept{Stream: theirs, Origin: rights.Unix})
		return ours
	}}, func(message jsonx.Raw) { said <- message }, func(failure any) { t.Error(failure) })
	server.Give([]byte(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}`))
	<-said
	server.Give([]byte(`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"wait_for"}}`))
	return func() string {
		defer server.Close()
		return string(<-said)
	}
}

func TestAWaitThatOutlivesItsTurnTakesNothing(t *testing.T) {
	withLead(t, func(t *tree) {
		t.start(prompt("TEAM " + spawning("a", "SLEEP 100") + " THEN HANG"))
		<-time.After(10 * time.Second)
		answer := t.waitBeside()
		<-time.After(10 * time.Second)
		t.do(messages.Cancel{SessionID: chat}, nil)
		assert.Contains(t, answer(), "the turn that waited has ended")
		assert.Equal(t, 2, t.turnsInTheEnd(chat))
	})
}

func TestAWaitOutsideATurnSaysWhereTheResultHasGone(t *testing.T) {
	withLead(t, func(t *tree) {
		t.use(chat, spawning("a", "SLEEP 10 NEXT SAY plum"))
		assert.Regexp(t, `a has ended its turn \(completed\).*plum`, t.waitBeside()())
		assert.Equal(t, []string{"a completed: plum"}, t.cards())
	})
}

func TestAToolActsOnceWhenItsConnectionFails(t *testing.T) {
	for nth := range 5 {
		withLead(t, func(t *tree) {
			t.use(chat, "list_chats")
			synctest.Wait()
			left := make(chan struct{}, nth)
			t.fault.Store(new(func(self *actor.PID, message any) bool {
				answer, answers := message.(*mail.Answer)
				if !answers || !strings.Contains(self.Id, messages.RoleConn) {
					return false
				}
				switch answer.Result.(type) {
				case messages.Opened, messages.Results, messages.ChatList:
					return !offered(left) && t.fault.Swap(nil) != nil && crash(self)
				}
				return false
			}))
			answer := t.use(chat, `spawn_chat {"prompt": "SAY kiwi"} THEN TEAM wait_for THEN TEAM send_message {"to": "one-helper", "text": "SAY date"} THEN TEAM wait_for`)
			assert.Nil(t, t.fault.Load(), "the fault was injected")
			assert.Equal(t, 1, strings.Count(answer, "Result of"), answer)
			assert.Contains(t, answer, "date")
			assert.Equal(t, 2, t.turnsInTheEnd(chat))
			assert.Equal(t, 2, t.turnsInTheEnd("one-helper"))
			assert.NotContains(t, t.use(chat, "list_chats"), "one-helper-2")
		})
	}
}

func offered(to chan<- struct{}) bool {
	select {
	case to <- struct{}{}:
		return true
	default:
		return false
	}
}

func TestTheToolsReachOnlyTheirOwnTeam(t *testing.T) {
	withLead(t, func(t *tree) {
		t.do(messages.NewChat{Cwd: t.TempDir(), Options: messages.ChatOptions{Name: "stranger", Policy: messages.PolicyApproveAll}}, nil)
		t.use(chat, spawning("a", "SAY hi")+" THEN TEAM "+spawning("b", "SAY hi")+" THEN TEAM wait_for")
		t.use("a", spawning("below", "HANG"))
		assert.Regexp(t, `^- one \(your lead\): .*\n  - a \(you\): .*\n    - below: working.*\n  - b: idle.*$`, t.use("a", "list_chats"))

		for _, tool := range []string{"read_chat", "stop_chat", "wait_for"} {
			for _, other := range []string{chat, "a", "b", "stranger"} {
				assert.Equal(t, "refused: "+other+" is not one of your helpers, nor one of theirs. Your helpers are: below", t.use("a", tool+` {"chat": "`+other+`"}`))
			}
		}
		assert.Contains(t, t.use(chat, `read_chat {"chat": "nobody"}`), "Your helpers are: a, b")
		assert.Contains(t, t.use(chat, `send_message {"to": "stranger", "text": "BASH make"}`), "refused: stranger is not in your team")
		assert.Zero(t, t.turnsInTheEnd("stranger"))
		assert.Contains(t, t.use(chat, `read_chat {"chat": "below"}`), "below: working")
		assert.Contains(t, t.use(chat, `stop_chat {"chat": "a"}`), "Stopped a and the 1 below it")

		t.do(messages.Kill{SessionID: "b"}, nil)
		assert.Contains(t, t.use(chat, `send_message {"to": "b", "text": "SAY up"}`), "is held, since the person has stopped the chat")
		assert.Contains(t, t.use(chat, "wait_for"), "b has messages that are held")

		t.do(messages.SetPolicy{SessionID: chat, Policy: messages.PolicyDenyAll}, nil)
		assert.Contains(t, t.use(chat, spawning("c", "SAY hi")), "refused: this chat's policy is deny-all")
		t.do(messages.SetLead{SessionID: chat}, nil)
		assert.Contains(t, t.use(chat, "list_chats"), "This chat has no tools")
	})
}

func TestAForkOfALeadIsALead(t *testing.T) {
	withLead(t, func(t *tree) {
		t.use(chat, spawning("a", "HANG"))
		t.do(messages.Fork{SessionID: chat, Options: messages.ForkOptions{Name: "copy"}}, nil)
		assert.Regexp(t, `^- copy \(you\): .*\nYou have no helpers`, t.use("copy", "list_chats"))
	})
}
