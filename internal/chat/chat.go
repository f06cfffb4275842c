// Package chat makes every decision about one chat, and does no I/O.
//
// Each input (a request, what the agent said, an alarm) gives a [Step]: the
// records to persist, and then what to send. The session actor carries it out.
package chat

import (
	"fmt"
	"reflect"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/quota"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Ticket names a request, so that its reply finds the way back.
type Ticket struct {
	Conn  string
	Token uint64
}

// Caller is who makes a request.
type Caller struct {
	// Label is the "client" of the records it causes.
	Label string
	// Chat is set for a connection from inside a chat, which is not the person.
	Chat *messages.Summary
	// WebRights is set for a client that has no more than those.
	WebRights bool
	// Listed maps the names of all chats to ids. It is given for a shell, whose prompts may name their sender in the text.
	Listed map[string]string
	// NoPlace is set if the chat that is asked is a stopped helper, whose team has filled up since.
	NoPlace *messages.Error
	// BusySharer is given for a land. It names a third chat that is at work in the same worktree.
	BusySharer string
	// BusyHelper is given for what puts a chat away. It names a chat below it that works or waits.
	BusyHelper string
}

// Rules are what the config says about a chat's agent.
type Rules struct {
	StartTimeout, CancelTimeout time.Duration
	// IdleTimeout of 0 never stops an idle agent.
	IdleTimeout time.Duration
	// ModelAtStart is set when the harness takes the model on its command line.
	ModelAtStart bool
	// SharesConversation is set for an agent whose conversations other processes can add to.
	SharesConversation bool
	Fallback           Fallback
	// OnLimit holds for a chat that has no choice of its own.
	OnLimit messages.OnLimit
	Budget  BudgetRules
	Loop    LoopRules
}

// Step is the outcome of one input.
type Step struct {
	Records []messages.Record
	// Sync holds back the records, and all that follows, until they are on disk.
	Sync bool
	// Accepted is sent before the records, and Replies and Commands after them.
	Accepted []Reply
	Replies  []Reply
	Commands []agent.Command
	// Steers are news for the steer queue, and Workflows are changed rows for the index.
	Steers    []agent.SteerFate
	Workflows []messages.Workflow
	// Quota is news for the planner of the chat's account.
	Quota []quota.Report

	// These need not wait for the disk.
	Alarms    []SetAlarm
	StopAgent bool
	// StartAgent comes only once the last process has exited.
	StartAgent *agent.Launch

	// Plain says that each event was logged as one record, and that nothing else happened. So [Chat.Bookmark] is as it was.
	Plain bool

	Survey *Survey
	// Purge deletes the chat. It takes no more input.
	Purge bool
}

// Reply answers a request, with a Result or an Err.
type Reply struct {
	To     Ticket
	Result any
	Err    *messages.Error
}

// Chat is a chat that is awake: what its log says, what lasts as long as its agent, and what only as long as its actor.
type Chat struct {
	State
	Rules Rules
	// Visible is set while a person looks at the chat.
	Visible bool

	id    string
	now   func() int64
	newID func() string
	step  Step

	live
	// surveys counts those asked for.
	surveys int
	// waiters wait for the endings of prompts, by prompt id.
	waiters  map[string][]waiter
	adoption adoption
	planning planning
	leashing leashing
	killers  []killer
	// closing is the answer to every request once the chat is being purged or the daemon stops.
	closing *messages.Error
}

// New wakes a chat. The clock gives Unix milliseconds.
func New(id string, state State, now func() int64, newID func() string) *Chat {
	return &Chat{State: state, id: id, now: now, newID: newID, live: newLive(), waiters: map[string][]waiter{}}
}

// Exists reports whether the chat has been created.
func (c *Chat) Exists() bool { return c.Row.LastSeq > 0 }

// AtRest reports whether the chat can go to sleep.
func (c *Chat) AtRest() bool {
	return c.Process.Phase == absent && (!c.working() || c.paused()) && !c.needsAgent() && !c.following() && !c.awaitsEdit()
}

// finish takes every step that the input has made possible, and hands over the outcome.
func (c *Chat) finish() Step {
	if c.Exists() {
		c.enforceBudget()
		c.timeCancel()
		if next := c.nextWaiting(); next >= 0 && !c.Queue[next].Editing {
			c.startNextTurn()
		}
		c.plan()
		c.unarchiveIfBusy()
		c.driveAgent()
		c.logStatus()
	}
	if c.Visible {
		c.Row.Unread = false
	}
	step := c.step
	c.step = Step{}
	return step
}

func (c *Chat) log(kind string, payload any) {
	row := record.KindNamed(kind)
	if row.Payload != reflect.TypeOf(payload) {
		panic(fmt.Sprintf("the table of kinds has no %s that holds a %T", kind, payload))
	}
	c.step.Sync = c.step.Sync || row.Durable
	seq, at := c.Row.LastSeq+1, c.now()
	c.step.Records = append(c.step.Records, messages.Record{SessionID: c.id, Seq: seq, At: at, Dir: record.DirMux, Kind: kind, Msg: jsonx.MustLarge(payload)})
	c.apply(seq, at, kind, payload)
}

func (c *Chat) logStatus() {
	status := c.Row.Status
	switch {
	case len(c.Pending) > 0:
		status = messages.StatusWaiting
	case c.working() && !c.paused():
		status = messages.StatusRunning
	case c.Process.Phase == up:
		status = messages.StatusReady
	case c.Process.Leaves != "":
		status = c.Process.Leaves
	}
	if status != c.Row.Status {
		c.log(record.KindStatus, record.Status{Status: status})
	}
}

func (c *Chat) reply(to Ticket, result any) {
	c.step.Replies = append(c.step.Replies, Reply{To: to, Result: result})
}

func (c *Chat) refuse(to Ticket, err *messages.Error) {
	c.step.Replies = append(c.step.Replies, Reply{To: to, Err: err})
}

func (c *Chat) tell(command agent.Command) { c.step.Commands = append(c.step.Commands, command) }
