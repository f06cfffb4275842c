// Package session is the actor that owns one chat, and the supervisor of all of them.
//
// The decisions are made by package chat. The actor carries them out: it writes
// the log, waits for the disk, runs the harness and tells the clients. A chat
// that nobody needs goes to sleep, and is woken from its log.
package session

import (
	"cmp"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/google/uuid"

	"github.com/acpmux-actors/acpmux-actors/actors/steerqueue"
	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/adopt"
	"github.com/acpmux-actors/acpmux-actors/internal/home/environ"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/store"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

type session struct {
	setup                      *mail.Setup
	id                         string
	folder                     store.Chat
	router, workflows, keepers *actor.PID
	ledger, planner, notifier  *actor.PID
	repos                      *actor.PID
	// ctx is the actor's context, which is the same for every message.
	ctx    actor.Context
	timers supervision.Timers
	// lane runs this actor and its harness.
	lane *supervision.Lane

	chat    *chat.Chat
	journal journal
	books   books
	funding funding
	courier courier
	// fault is set while the log cannot be read or written.
	fault *messages.Error
	// shortage is set if that is for want of descriptors or memory.
	shortage bool

	// maxAgents and grace are as the config last gave them.
	maxAgents int
	grace     time.Duration
	// sawConfig is set once the message at hand has had the file looked at.
	sawConfig bool
	// env is the chat's own environment, and claudeDir where its Claude Code keeps its files, if that is its agent.
	env       environ.Own
	claudeDir string
	lookout   adopt.Lookout
	// errands counts the goroutines that the chat must not go to sleep under.
	errands int
	jobs    supervision.Pending[*job]
	lands   lands

	harnessActor *actor.PID
	bookmark     bookmark
	// rejoined is set if the chat has gone on from an earlier daemon's bookmark.
	rejoined bool
	// disowned is a harness that is being stopped after a fault. No other starts until it is gone.
	disowned *actor.PID
	deferred *agent.Launch
	// steerQueue is spawned with the first steer.
	steerQueue *actor.PID
	// reader runs while the chat reads a transcript. readers counts those started.
	reader  *reader
	readers uint64
	watcher *adopt.Watcher
	// departure is set while a goroutine readies a handoff.
	departure *departure

	holders map[string]*holder
	// open are the requests that have no answer yet.
	open map[chat.Ticket]*request
	// naming is the request that waits for a name, and backlog those that came after it.
	naming  *naming
	backlog []*mail.Call
	parting parting
	// searching holds, for each connection whose prompt is looked for in the log, the requests that came after it.
	searching map[string][]*mail.Call
	// owner is the connection with which an ephemeral chat ends.
	owner *actor.PID

	holds, retiredAt             int
	draining, drained, preparing bool
}

// holder is a connection that keeps the chat awake.
type holder struct {
	send              func(any)
	attached, visible bool
	// looking is set if it has asked to see the chat, and is not just attached for having made or prompted it.
	looking bool
	// ofLead is set if it has prompted the chat from inside its lead.
	ofLead bool
}

func newSession(setup *mail.Setup, roster *mail.Roster, id string, lane *supervision.Lane, watcher *adopt.Watcher) *session {
	return &session{
		setup: setup, id: id, lane: lane, folder: setup.Store.Chat(id), router: roster.Router, workflows: roster.Workflows, keepers: roster.Keepers,
		ledger: roster.Ledger, planner: roster.Planner, notifier: roster.Notifier, repos: roster.Repos,
		holders: map[string]*holder{}, open: map[chat.Ticket]*request{}, searching: map[string][]*mail.Call{}, watcher: watcher,
	}
}

func (s *session) newChat(state chat.State) *chat.Chat {
	return chat.New(s.id, state, func() int64 { return time.Now().UnixMilli() }, func() string { return uuid.Must(uuid.NewV7()).String() })
}

// The keys of the actor's own timers.
type (
	publishDue struct{}
	healDue    struct{}
	makerGone  struct{}
	markDue    struct{}
	booksDue   struct{}
)

func (s *session) Receive(ctx actor.Context) {
	s.ctx, s.sawConfig = ctx, false
	message := ctx.Message()
	if h, holds := message.(*hold); holds {
		s.hold(h.holder, h.lane)
		message = cmp.Or(h.mail, message)
	}
	switch msg := message.(type) {
	case *actor.Started:
		ctx.Send(s.router, &mail.Claim{ID: s.id}) // an earlier life may have left one
		s.wakeUp("the daemon or the chat restarted")
	case *hold:
	case *mail.Release:
		s.release(msg.Holder)
	case *mail.Call:
		s.call(msg)
	case *mail.Rein:
		s.rein(msg)
	case *mail.Claimed:
		s.claimed(msg)
	case *mail.AgentSaid:
		s.agentSaid(msg)
	case *steerqueue.AskAgent:
		if ctx.Sender().Equal(s.steerQueue) {
			s.commit(s.chat.Withdraw(msg.PromptID))
		}
	case *steerqueue.Verdict:
		s.verdict(msg)
	case *searched:
		s.searched(msg)
	case *conversationsRead:
		s.reply(msg.call, msg.list, msg.err)
	case *departure:
		s.departed(msg)
	case *searchedPrompt:
		s.searchedLog(msg)
	case *surveyed:
		s.surveyed(msg)
	case *kept:
		s.kept(msg)
	case *carried:
		s.carried(msg)
	case *batchRead:
		s.batchRead(msg)
	case *mail.Answer:
		s.listed(msg)
	case *mail.Booked:
		s.booked(msg)
	case *reread:
		s.rebook(msg)
	case *mail.Funded:
		s.funded(msg)
	case *mail.Planned:
		s.planned(msg)
	case *mail.RepoTurn:
		s.startJob(msg.Job)
	case *jobEnded:
		s.endJob(msg)
	case *synced:
		s.synced(msg)
	case *supervision.Timeout:
		s.timeout(msg)
	case *supervision.Down:
		s.down(msg)
	case *mail.Roster:
		s.meet(msg)
	case *mail.Prepare:
		s.prepare()
	case *mail.Drain:
		s.drain()
	case *actor.Stopping:
		s.timers.Stop()
		s.stopReader()
		s.courier.stop()
		s.stopJobs()
		s.journal.close()
		s.bookmark.file.Close()
		return
	default:
		return
	}
	s.deliver()
	s.driveReader()
	s.driveHandoff()
	s.driveCourier()
	s.awaitMaker()
	s.getPrepared()
	s.rest()
}

func (s *session) timeout(msg *supervision.Timeout) {
	if !s.timers.Due(msg) {
		return
	}
	switch key := msg.Key.(type) {
	case chat.Alarm:
		s.commit(s.chat.Ring(key))
	case publishDue:
		s.publish()
	case markDue:
		if s.fault == nil {
			s.commit(chat.Step{})
		}
	case booksDue:
		s.books.late = true
	case healDue:
		s.heal()
	case makerGone:
		s.call(&mail.Call{Request: &messages.Kill{Purge: true}})
	}
}

// makerPatience is how long an ephemeral chat that a crash or a restart has parted from its maker waits for someone to come back.
const makerPatience = 10 * time.Second

func (s *session) awaitMaker() {
	switch orphaned := s.chat.Ephemeral && s.owner == nil && len(s.holders) == 0 && !s.draining; {
	case !orphaned:
		s.timers.Clear(makerGone{})
	case !s.timers.Running(makerGone{}):
		s.timers.Set(s.ctx, makerGone{}, makerPatience)
	}
}

func (s *session) down(down *supervision.Down) {
	switch {
	case down.Who.Equal(s.harnessActor), down.Who.Equal(s.disowned):
		s.harnessActorDown(down.Who)
	case down.Who.Equal(s.steerQueue):
		s.steerQueueDown()
	case down.Who.Equal(s.owner):
		s.owner = nil
		s.release(down.Who)
		s.call(&mail.Call{Request: &messages.Kill{Purge: true}})
	default:
		s.release(down.Who)
	}
}

func (s *session) hold(pid *actor.PID, lane *supervision.Lane) {
	s.holds++
	if pid == nil {
		s.publish()
	} else if s.holders[pid.Id] == nil {
		report := supervision.MailerTo(s.ctx, pid)
		s.holders[pid.Id] = &holder{send: func(message any) { s.lane.Hand(lane, report, message) }}
		s.ctx.Watch(pid)
	}
}

func (s *session) release(pid *actor.PID) {
	if s.holders[pid.Id] == nil {
		return
	}
	s.setAttached(pid, false, false)
	delete(s.holders, pid.Id)
	if !pid.Equal(s.owner) {
		s.ctx.Unwatch(pid)
	}
	s.chat.Forget(pid.Id)
	s.cancelLands(pid.Id)
	for ticket := range s.open {
		if ticket.Conn == pid.Id {
			delete(s.open, ticket)
		}
	}
}

func (s *session) setAttached(pid *actor.PID, attached, visible bool) {
	if h := s.holders[pid.GetId()]; h != nil && (h.attached != attached || h.visible != visible) {
		h.attached, h.visible = attached, visible
		s.countAttached()
		if s.chat.Exists() {
			s.enqueue(delivery{publish: true})
		}
	}
}

func (s *session) countAttached() {
	c := s.chat
	c.Row.Attached, c.Visible = 0, false
	for _, h := range s.holders {
		if h.attached {
			c.Row.Attached++
		}
		c.Visible = c.Visible || h.visible
	}
	c.Row.Unread = c.Row.Unread && !c.Visible
}

// meet tells each standing actor that has been replaced what the old one knew.
func (s *session) meet(roster *mail.Roster) {
	if !roster.Keepers.Equal(s.keepers) {
		s.keepers = roster.Keepers
		s.ctx.Send(s.harnessActor, roster)
	}
	if !roster.Ledger.Equal(s.ledger) {
		s.ledger = roster.Ledger
		s.reopenBooks()
		s.askFunds()
	}
	if !roster.Planner.Equal(s.planner) {
		s.planner = roster.Planner
		s.wishAgain()
	}
	if !roster.Notifier.Equal(s.notifier) {
		s.notifier = roster.Notifier
		s.publish()
	}
	if !roster.Repos.Equal(s.repos) {
		s.repos = roster.Repos
		s.askTurnsAgain()
	}
	if !roster.Workflows.Equal(s.workflows) {
		s.workflows = roster.Workflows
		s.tellIndex(append(s.chat.EndedWorkflows(), s.chat.Workflows()...))
	}
	router := roster.Router
	if router.Equal(s.router) {
		return
	}
	s.router = router
	s.askListed()
	if s.naming != nil {
		s.ctx.Send(router, s.naming.claim)
	}
	s.publish()
}

func (s *session) drain() {
	s.draining = true
	s.cancelLands("")
	s.dropBookmarks()
	s.abandonNaming()
	if s.owner != nil || s.chat.Ephemeral && s.fault == nil {
		s.owner = nil
		s.commit(s.chat.Request(chat.Ticket{}, chat.Caller{}, &messages.Kill{Purge: true}))
	} else if s.fault == nil {
		s.commit(s.chat.Shutdown())
	}
}

// rest lets the chat sleep once nothing needs it.
func (s *session) rest() {
	if len(s.journal.outbox) > 0 {
		return
	}
	awaitsBooks := s.harnessActor == nil && s.awaitsBooks()
	busy := s.harnessActor != nil || s.disowned != nil || s.naming != nil || s.chat.Ephemeral || s.errands > 0 || s.timers.Running(healDue{}) ||
		s.unbooked() || s.unfunded() || s.owes()
	switch {
	case s.drained:
	case s.draining && s.harnessActor == nil && s.errands == 0 && !awaitsBooks:
		s.drained = true
		s.checkpoint()
		s.ctx.Poison(s.ctx.Self())
	case !busy && len(s.holders) == 0 && s.holds > s.retiredAt && s.chat.AtRest():
		if s.timers.Running(publishDue{}) {
			s.publish()
		}
		s.checkpoint()
		s.retiredAt = s.holds
		s.ctx.Send(s.ctx.Parent(), &retire{id: s.id, holds: s.holds})
	case s.journal.checkpointDue(s.chat.Row.Name):
		s.checkpoint()
	}
}
