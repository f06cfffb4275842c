package chat_test

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/quota"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// world is all that lies around a chat: its log, clients, clock and agent process.
// It carries out each step, and checks the promises that hold for any input.
type world struct {
	t     require.TestingT
	chat  *chat.Chat
	id    string
	rules chat.Rules
	now   int64
	ids   int
	// out describes the steps since it was last emptied.
	out []string

	log []messages.Record
	// synced counts the records that would outlast a power cut.
	synced           int
	purged, shutDown bool

	requests   uint64
	unanswered map[chat.Ticket]bool
	// abandoned is the last request of a client that has gone, which may or may not get its replies.
	abandoned uint64
	accepted  map[string]bool
	// ran holds the prompts that were given to an agent.
	ran map[string]bool
	// prompted is the last of them.
	prompted agent.Prompt
	// permissions maps the agent's keys to the chat's ids.
	permissions map[string]string

	// unread and workflows are what the steer queue and the index have been told.
	unread, workflows map[string]bool

	// wish is the one that the planner has yet to grant.
	wish     *quota.Wish
	reports  []quota.Report
	sendings []record.Sending
	// sentAt is as in [chat.Findings].
	sentAt int64

	alarms  map[chat.Alarm]time.Duration
	process *process
}

// process is an agent that has been started and has not exited.
type process struct {
	launch   agent.Launch
	ready    bool
	stopping bool
	// turn is the prompt id of its open turn, which is empty for one of its own.
	turn *string
	// settings are the keys of the commands that it has yet to answer.
	settings []string
	// steers wait in its own queue, and withdrawing are those that it has been asked for.
	steers      []string
	withdrawing map[string]bool
}

func newWorld(t require.TestingT) *world {
	w := &world{
		t: t, id: "chat", accepted: map[string]bool{}, ran: map[string]bool{}, permissions: map[string]string{},
		rules: chat.Rules{StartTimeout: 90 * time.Second, CancelTimeout: 10 * time.Second, IdleTimeout: 30 * time.Minute},
	}
	w.wake()
	return w
}

// wake makes a new chat of the log alone.
func (w *world) wake() {
	w.chat = chat.New(w.id, replay(chat.State{}, w.log), func() int64 { return w.now }, func() string {
		w.ids++
		return fmt.Sprint("id", w.ids)
	})
	w.shutDown, w.wish = false, nil
	w.chat.Rules, w.unread, w.workflows = w.rules, map[string]bool{}, map[string]bool{}
	w.unanswered, w.alarms, w.process = map[chat.Ticket]bool{}, map[chat.Alarm]time.Duration{}, nil
}

func replay(state chat.State, records []messages.Record) chat.State {
	for _, r := range records {
		state.Replay(r)
	}
	return state
}

func (w *world) ticket() chat.Ticket {
	w.requests++
	ticket := chat.Ticket{Conn: "conn", Token: w.requests}
	w.unanswered[ticket] = true
	return ticket
}

func (w *world) carryOut(step chat.Step) {
	w.out = append(w.out, w.describe(&step)...)
	w.persist(&step)
	for _, reply := range step.Accepted {
		require.True(w.t, w.unanswered[reply.To], "request %d is accepted after its reply", reply.To.Token)
		id := reply.Result.(*messages.PromptAccepted).PromptID
		require.True(w.t, w.durable(id, record.KindQueued, record.KindTurnStarted, record.KindUserMessage), "prompt %s is accepted before it is on disk", id)
		w.accepted[id] = true
	}
	for _, reply := range step.Replies {
		require.True(w.t, w.unanswered[reply.To] || reply.To.Token <= w.abandoned, "request %d gets a second reply", reply.To.Token)
		require.NotEqual(w.t, reply.Result == nil, reply.Err == nil, "a reply is a result or an error")
		delete(w.unanswered, reply.To)
	}
	for _, set := range step.Alarms {
		if w.alarms[set.Alarm] = set.After; set.After == 0 {
			delete(w.alarms, set.Alarm)
		}
	}
	w.follow(&step)
	w.tellPlanner(&step)
	for _, command := range step.Commands {
		w.command(command)
	}
	if step.StopAgent && w.process != nil {
		w.process.stopping = true
	}
	if step.StartAgent != nil {
		require.Nil(w.t, w.process, "a second process is started")
		w.process = &process{launch: *step.StartAgent, withdrawing: map[string]bool{}}
	}
	if w.purged = step.Purge; w.purged {
		require.Nil(w.t, w.process, "the chat is purged before its process has ended")
		require.Empty(w.t, w.unanswered, "the chat is purged with requests open")
	}
	if survey := step.Survey; survey != nil {
		w.carryOut(w.chat.Surveyed(chat.Findings{Number: survey.Number, Past: w.log, SentAt: w.sentAt}))
	}
}

func (w *world) follow(step *chat.Step) {
	for _, news := range step.Steers {
		if w.unread[news.PromptID] = true; news.Fate != chat.Unread && news.Fate != agent.Kept {
			delete(w.unread, news.PromptID)
		}
	}
	for i := range step.Workflows {
		row := &step.Workflows[i]
		if w.workflows[row.SubagentID] = true; row.State != messages.WorkRunning {
			delete(w.workflows, row.SubagentID)
		}
	}
	require.Len(w.t, w.unread, len(w.chat.Steers), "the steer queue's entries")
	require.Len(w.t, w.workflows, len(w.chat.Workflows()), "the index's running rows")
}

func (w *world) persist(step *chat.Step) {
	for _, r := range step.Records {
		w.log = append(w.log, r)
		require.Equal(w.t, int64(len(w.log)), r.Seq, "seq has a gap")
		if r.Dir != record.DirMux {
			continue
		}
		payload := record.Decode(r.Kind, r.Msg)
		require.NotNil(w.t, payload, "a %s record cannot be read back", r.Kind)
		if move, ok := payload.(record.Failover); ok && !move.Back && w.chat.Current != nil {
			delete(w.ran, w.chat.Current.PromptID) // only a failover and a wait send a prompt again
		}
		if continued, ok := payload.(record.TurnContinued); ok {
			delete(w.ran, cmp.Or(w.chat.Row.Turn.PromptID, continued.TurnID))
		}
		if pending, ok := payload.(messages.PendingPermission); ok {
			w.permissions[pending.Request.ToolCall.ToolCallID] = pending.PermissionID
		}
	}
	if step.Sync {
		w.synced = len(w.log)
	}
}

func (w *world) command(command agent.Command) {
	p := w.process
	require.True(w.t, p != nil && p.ready, "%T is sent with no agent ready", command)
	switch c := command.(type) {
	case agent.Prompt:
		require.False(w.t, w.ran[c.PromptID], "prompt %s runs twice", c.PromptID)
		require.True(w.t, p.turn == nil || *p.turn == "", "prompt %s is sent during another's turn", c.PromptID)
		require.True(w.t, w.durable(c.PromptID, record.KindTurnStarted), "prompt %s runs before its mark is on disk", c.PromptID)
		w.checkSending(c)
		w.ran[c.PromptID], p.turn, w.prompted = true, &c.PromptID, c
	case agent.Steer:
		require.False(w.t, w.ran[c.PromptID] || slices.Contains(p.steers, c.PromptID), "steer %s is sent twice", c.PromptID)
		require.True(w.t, w.durable(c.PromptID, record.KindUserMessage), "steer %s is sent before it is on disk", c.PromptID)
		p.steers = append(p.steers, c.PromptID)
	case agent.Withdraw:
		require.Contains(w.t, p.steers, c.PromptID, "the agent is asked for a steer that does not wait there")
		p.withdrawing[c.PromptID] = true
	case agent.SendNow:
		p.settings = append(p.settings, c.Key)
	case agent.Reconnect:
		p.settings = append(p.settings, c.Key)
	case agent.StopSubagent:
		p.settings = append(p.settings, c.Key)
	case agent.SetMode:
		p.settings = append(p.settings, c.Key)
	case agent.SetModel:
		p.settings = append(p.settings, c.Key)
	case agent.SetConfig:
		p.settings = append(p.settings, c.Key)
	}
}

// durable reports whether a record of one of these kinds names the prompt and is on disk.
func (w *world) durable(promptID string, kinds ...string) bool {
	return slices.ContainsFunc(w.log[:w.synced], func(r messages.Record) bool {
		if !slices.Contains(kinds, r.Kind) {
			return false
		}
		fields := fieldsOf(r.Msg)
		return cmp.Or(fields["promptId"], fields["turnId"]) == promptID // a turn of the agent's goes on under its own id
	})
}

// checkPrompts wants each accepted prompt in exactly one place: ended, waiting or running.
func (w *world) checkPrompts() {
	places := map[string]int{}
	for _, r := range w.log {
		if ending, ok := chat.EndingIn(r); ok {
			places[ending.PromptID]++
			require.False(w.t, ending.Status == "withdrawn" && w.ran[ending.PromptID], "prompt %s ran and is called withdrawn", ending.PromptID)
			require.False(w.t, ending.StopReason == "steered" && !w.ran[ending.PromptID] && !w.readResult(ending.PromptID), "steer %s is called read", ending.PromptID)
		}
	}
	row := w.chat.Summary()
	for _, waiting := range row.Queue {
		places[waiting.PromptID]++
	}
	for _, steer := range w.chat.Detail().Steers {
		places[steer.PromptID]++
	}
	if row.Turn != nil {
		places[row.Turn.PromptID]++
	}
	for id := range w.accepted {
		require.Equal(w.t, 1, places[id], "the endings and places of prompt %s", id)
	}
}

// checkReplay wants the live state from a checkpoint after the first n records and a replay of the rest.
func (w *world) checkReplay(n int) {
	var checkpoint chat.State
	require.NoError(w.t, jsonx.Unmarshal(jsonx.Must(replay(chat.State{}, w.log[:n])), &checkpoint))
	require.Equal(w.t, string(jsonx.Must(w.chat.State)), string(jsonx.Must(replay(checkpoint, w.log[n:]))))
}

// checkProcess wants no trace of a process when there is none.
func (w *world) checkProcess() {
	if row := w.chat.Summary(); w.process == nil {
		require.Zero(w.t, row.AgentPID, "the chat names a process that is gone")
		require.Zero(w.t, row.PendingPermissions, "a permission is pending for no agent")
		require.Empty(w.t, w.workflows, "a workflow runs in no agent")
		require.NotEqual(w.t, messages.StatusReady, row.Status)
	} else {
		require.False(w.t, w.chat.AtRest(), "the chat would sleep while its process runs")
	}
}
