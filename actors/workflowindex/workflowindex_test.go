package workflowindex_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/actors/workflowindex"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// bench is an index, a client of it, and the actors of the chats "a" and "b".
type bench struct {
	root          *actor.RootContext
	index, client *actor.PID
	chats         map[string]*actor.PID
	answers       chan messages.WorkflowList
	notices       chan time.Time
}

func withIndex(t *testing.T, test func(*testing.T, *bench)) {
	synctest.Test(t, func(t *testing.T) {
		root, idle := actor.NewActorSystem().Root, actor.PropsFromFunc(func(actor.Context) {})
		b := &bench{
			root: root, index: root.Spawn(workflowindex.Props(&mail.Setup{Home: t.TempDir()})), chats: map[string]*actor.PID{"a": root.Spawn(idle), "b": root.Spawn(idle)},
			answers: make(chan messages.WorkflowList, 1), notices: make(chan time.Time, 1000),
		}
		b.client = root.Spawn(actor.PropsFromFunc(func(ctx actor.Context) {
			switch msg := ctx.Message().(type) {
			case *mail.Answer:
				b.answers <- msg.Result.(messages.WorkflowList)
			case *mail.Notice:
				b.notices <- time.Now()
			}
		}))
		defer root.Stop(b.index)
		test(t, b)
	})
}

func (b *bench) put(chat, id string, startedAt int, work messages.Work) {
	row := messages.Workflow{SessionID: chat, SubagentID: id, StartedAt: int64(startedAt), Work: work}
	b.root.Send(b.index, &mail.Workflows{From: b.chats[chat], ID: chat, Name: chat, Rows: []messages.Workflow{row}})
}

func (b *bench) list(request messages.ListWorkflows) []messages.Workflow {
	synctest.Wait()
	b.root.Send(b.index, &mail.Call{From: b.client, Request: &request})
	return (<-b.answers).Workflows
}

func (b *bench) all() (rows []string) {
	for _, row := range b.list(messages.ListWorkflows{IncludeEnded: true}) {
		rows = append(rows, fmt.Sprint(row.ChatName, "/", row.SubagentID, " ", row.State, row.DuplicateOf))
	}
	return rows
}

var running, completed = messages.Work{State: messages.WorkRunning}, messages.Work{State: messages.WorkCompleted}

func TestRunningRowsComeFirstAndEachGroupNewestFirst(t *testing.T) {
	withIndex(t, func(t *testing.T, b *bench) {
		b.put("a", "revived", 0, completed)
		b.put("a", "revived", 0, running)
		b.put("a", "late", 9, completed)
		b.put("a", "early", 1, running)
		b.put("a", "early", 1, completed)
		b.put("a", "y", 2, running)
		b.put("b", "x", 2, running)
		assert.Equal(t, []string{"b/x running[]", "a/y running[]", "a/revived running[]", "a/late completed[]", "a/early completed[]"}, b.all())
		assert.Len(t, b.list(messages.ListWorkflows{}), 3)
	})
}

func TestTheListIsBounded(t *testing.T) {
	withIndex(t, func(t *testing.T, b *bench) {
		for i := range 300 {
			b.put("a", fmt.Sprint("r", i), i, running)
			b.put("a", "r0", 0, running)
			b.put("a", fmt.Sprint("e", i), i, completed)
		}
		rows := b.all()
		require.Len(t, rows, 256+50)
		assert.Equal(t, []string{"a/r45 running[]", "a/r0 running[]", "a/e299 completed[]"}, rows[254:257], "the row that is updated stays")
		assert.Equal(t, "a/e250 completed[]", rows[305])
	})
}

func TestDuplicatesRunWithEqualNamesAndKnownArgs(t *testing.T) {
	withIndex(t, func(t *testing.T, b *bench) {
		work := func(state, name, args string) messages.Work {
			return messages.Work{State: state, Name: name, Args: []byte(args)}
		}
		b.put("a", "1", 0, work("running", "audit", "1"))
		b.put("b", "2", 0, work("running", "audit", "1"))
		b.put("a", "3", 0, work("running", "audit", "2"))
		b.put("a", "4", 0, work("running", "other", "1"))
		b.put("a", "5", 0, running)
		b.put("a", "6", 0, running)
		b.put("a", "7", 0, work("failed", "audit", "1"))
		assert.Equal(t, []string{"a/1 running[2]", "b/2 running[1]", "a/3 running[]", "a/4 running[]", "a/5 running[]", "a/6 running[]", "a/7 failed[]"}, b.all())
		for id, script := range map[string]string{"8": "same", "9": "same", "10": "other"} {
			b.put("a", id, 0, messages.Work{State: messages.WorkRunning, ArgsDigest: script})
		}
		assert.Subset(t, b.all(), []string{"a/8 running[9]", "a/10 running[]", "a/5 running[]"}, "seen to start with no args, or not seen to")
		b.root.Stop(b.chats["b"])
		rows := b.all()
		assert.Contains(t, rows, "a/1 running[]")
		assert.Contains(t, rows, "b/2 disconnected[]")
	})
}

func TestRowsFollowTheirChat(t *testing.T) {
	withIndex(t, func(t *testing.T, b *bench) {
		b.put("a", "1", 0, running)
		b.put("b", "2", 0, running)
		b.put("a", "3", 0, completed)
		b.root.Send(b.index, &mail.Workflows{ID: "a", Name: "new"})
		assert.Equal(t, []string{"new/1 running[]", "b/2 running[]", "new/3 completed[]"}, b.all())
		b.root.Send(b.index, &mail.Purged{ID: "a"})
		b.root.Send(b.index, &mail.Disconnected{From: b.chats["b"]})
		assert.Equal(t, []string{"b/2 disconnected[]"}, b.all())
	})
}

func TestASubscriberGetsFourNoticesASecondAndOneAfterTheLastChange(t *testing.T) {
	withIndex(t, func(t *testing.T, b *bench) {
		b.list(messages.ListWorkflows{Subscribe: true})
		start := time.Now()
		for range 100 {
			b.put("a", "w", 0, running)
			<-time.After(9 * time.Millisecond)
		}
		<-time.After(time.Minute)
		require.Len(t, b.notices, 5)
		for ms := int64(0); ms <= 1000; ms += 250 {
			assert.Equal(t, ms, (<-b.notices).Sub(start).Milliseconds())
		}
	})
}
