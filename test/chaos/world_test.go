package chaos

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/chaos/cast"
	"github.com/acpmux-actors/acpmux-actors/test/internal/journal"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

const sparedChats = 3

// world is one run: a fleet, its chats, and what their users saw.
type world struct {
	t *testing.T
	// The first of the hosts serves the fleet, and has the spared chats.
	hosts []*host
	// wild and sheltered name those chats as host/id, and harnesses gives the one that each id was made on.
	wild, sheltered []string
	harnesses       map[string]string
	before          map[string]Usage

	// restarts are the times of the faults that the agents outlive, by host.
	restarts map[*host][]int64
	// founded holds the request ids of the chats that were made during the run.
	founded []string

	users []*user
	calm  *user
	// lull is held by the calm user during a turn, and by a fault that reaches everyone.
	lull  sync.Mutex
	steps chan error

	lines                journal.Journal[*line]
	newest               sync.Map
	accepted, calmErrors journal.Journal[string]
	told                 journal.Journal[Told]
	// All that is wanted must have occurred, or the run has not covered it.
	wanted   []string
	occurred sync.Map
}

func newWorld(t *testing.T, hosts ...*host) *world {
	w := &world{t: t, hosts: hosts, steps: make(chan error), harnesses: map[string]string{}, before: map[string]Usage{}, restarts: map[*host][]int64{}}
	for _, member := range hosts[1:] {
		w.federate(hosts[0], member)
	}
	for _, h := range w.hosts { // the baseline has what the first agent leaves for good, such as the keeper
		h.spared = append(h.spared, w.newChat(h, h.Harness))
		c := w.connect(h)
		w.endAgent(c, h.spared[0])
		require.NoError(t, c.Close())
	}
	for _, h := range w.hosts {
		w.before[h.name] = h.restingUsage(len(w.hosts) - 1)
	}
	near := w.hosts[0]
	for len(near.spared) < sparedChats {
		near.spared = append(near.spared, w.newChat(near, near.Harness))
	}
	return w
}

func (w *world) addWild(chats int, kinds ...string) {
	for i := range chats {
		h, harness := w.hosts[i%len(w.hosts)], kinds[i%len(kinds)]
		id := w.newChat(h, harness)
		h.wild, w.wild = append(h.wild, id), append(w.wild, h.name+"/"+id)
		if fallback := cast.Harnesses("", "")[harness].Fallback; fallback != "" {
			w.want("a failover from " + harness)
		}
	}
	for _, h := range w.hosts {
		h.usage()
	}
}

func (w *world) addSheltered(chats int) {
	kinds := []string{"demo", "demo", "acp"}
	for i := range chats {
		h := w.hosts[i%len(w.hosts)]
		id := w.newChat(h, kinds[i%len(kinds)])
		h.sheltered, w.sheltered = append(h.sheltered, id), append(w.sheltered, h.name+"/"+id)
	}
}

func (w *world) want(cases ...string) {
	w.wanted = slices.Compact(slices.Sorted(slices.Values(append(w.wanted, cases...))))
}

func (w *world) federate(server, member *host) {
	ctx, serving, joining := server.Context(), w.connect(server), w.connect(member)
	defer serving.Close()
	defer joining.Close()
	_, err := serving.ServeFleet(ctx, messages.ServeFleet{Name: server.name, Listen: "127.0.0.1:0"})
	require.NoError(w.t, err)
	invitation, err := serving.InviteHost(ctx, messages.InviteHost{Name: member.name})
	require.NoError(w.t, err)
	_, err = joining.JoinFleet(ctx, messages.JoinFleet{Invite: invitation.Invite})
	require.NoError(w.t, err)
}

func (w *world) newChat(h *host, harness string) string {
	c := w.connect(h)
	defer c.Close()
	opened, err := c.NewChat(h.Context(), messages.NewChat{Cwd: h.Work, Options: messages.ChatOptions{Harness: harness, Policy: messages.PolicyAsk}})
	require.NoError(w.t, err)
	w.harnesses[opened.SessionID] = harness
	return opened.SessionID
}

// await polls until done or out of patience. The caller judges the outcome.
func await(done func() bool) {
	for began := time.Now(); !done() && time.Since(began) < *patience; {
		<-time.After(rig.Poll)
	}
}

func (w *world) connect(h *host) *client.Client {
	c, err := w.dial(h, bySocket, client.Options{Name: "warden"})
	require.NoError(w.t, err)
	return c
}

func (w *world) addUser(kind string, h *host, door string, chats []string) *user {
	n := len(w.users) + 1
	u := &user{
		world: w, name: fmt.Sprint(kind, n), kind: kind, host: h, door: door,
		Person: &cast.Person{Number: n, Dice: rand.New(rand.NewPCG(*seed, uint64(n))), RealAgent: *claude}, seen: map[string][]Digest{},
	}
	for _, chat := range chats {
		u.chats = append(u.chats, strings.TrimPrefix(chat, h.name+"/"))
	}
	w.users = append(w.users, u)
	return u
}

// startUsers gives each wild chat a restless and a steady user and each sheltered one two busy ones, one on each host.
// The calm user repeats calmStep. They keep their connections when stopped.
func (w *world) startUsers(calmStep func(*user)) (stop func()) {
	ctx, cancel := context.WithCancel(w.t.Context())
	var running sync.WaitGroup
	doors := []string{byGuest, byWebSocket, bySocket}
	staff := func(chats []string, kinds ...string) {
		for i, group := range slices.Collect(slices.Chunk(chats, max(len(chats)/10, 4))) {
			for j, kind := range kinds {
				u := w.addUser(kind, w.hosts[(i+j)%len(w.hosts)], doors[(i+j)%len(doors)], group)
				for _, chat := range u.chats {
					w.want(u.turnIn(chat)...)
				}
				running.Go(func() { u.work(ctx) })
			}
		}
	}
	staff(w.wild, restless, steady)
	staff(w.sheltered, busy, busy)
	w.calm = w.addUser(calm, w.hosts[0], bySocket, w.hosts[0].spared)
	running.Go(func() {
		for ctx.Err() == nil {
			calmStep(w.calm)
			<-time.After(*pace)
		}
	})
	stop = func() { cancel(); running.Wait() }
	w.t.Cleanup(stop)
	return stop
}

func (u *user) work(ctx context.Context) {
	for ctx.Err() == nil {
		err := u.step()
		select {
		case u.steps <- err:
		case <-ctx.Done():
			assert.NoError(u.t, err)
		}
	}
}

// settle brings every chat to rest, and gathers the history.
func (w *world) settle() *History {
	history := &History{Logs: map[string][]messages.Record{}, Sheltered: map[string][]Harm{}, Before: w.before, After: map[string]Usage{}}
	for _, h := range w.hosts {
		w.finishWork(h)
	}
	ending := time.Now().UnixMilli()
	w.endTurns(history)
	for _, h := range w.hosts {
		for _, chat := range h.sheltered {
			history.Sheltered[chat] = append(slices.Clip(h.harms), Harm{ending, math.MaxInt64})
		}
	}
	for _, h := range w.hosts {
		history.Running = append(history.Running, w.runningWorkflows(h)...)
	}
	for _, u := range w.users {
		for _, c := range u.left {
			_ = c.Close()
		}
		u.hangUp()
		u.answered()
		for chat, records := range u.seen {
			history.Streams = append(history.Streams, Stream{u.name, path.Base(chat), records})
		}
	}
	history.Accepted = slices.Compact(slices.Sorted(slices.Values(w.accepted.All())))
	history.Told, history.CalmErrors = w.told.All(), w.calmErrors.All()
	history.Made, history.Ledger = w.countFounded(), w.readLedgers()
	for _, h := range w.hosts {
		w.checkSearch(h)
	}
	history.Reads, history.Heard, history.Calls = map[string]int{}, map[string]int{}, map[Call]int{}
	for _, h := range w.hosts {
		var usage Usage
		await(func() bool { usage = h.usage().Usage; return usage.Within(w.before[h.name]) })
		if history.After[h.name] = usage; !usage.Within(w.before[h.name]) {
			h.order(order{Target: "stacks"})
		}
		for _, chat := range h.chats() {
			history.Logs[chat] = h.readLog(chat)
		}
		h.readNotes(history)
		h.checkRepository()
	}
	return history
}

// readLedgers asks each host for the cost of its own chats.
func (w *world) readLedgers() map[string]float64 {
	costs := map[string]float64{}
	for _, h := range w.hosts {
		c := w.connect(h)
		report, err := c.GetUsage(h.Context(), messages.GetUsage{})
		require.NoError(w.t, errors.Join(err, c.Close()))
		for _, row := range report.Rows {
			if row.CostUSD != nil && slices.Contains(h.chats(), row.SessionID) {
				costs[row.SessionID] += *row.CostUSD
			}
		}
	}
	return costs
}

// finishWork lets the sheltered chats run out by themselves, since a cancel would hide a turn that is stuck.
func (w *world) finishWork(h *host) {
	c := w.connect(h)
	defer c.Close()
	var working []string
	await(func() bool {
		working = nil
		list, err := c.ListWorkflows(h.Context(), messages.ListWorkflows{})
		require.NoError(w.t, err)
		for _, chat := range h.sheltered {
			info, err := c.GetInfo(h.Context(), messages.GetInfo{SessionID: chat})
			require.NoError(w.t, err)
			// A user's last request may get there first, so these two may fail.
			for _, p := range info.Pending {
				_ = c.Call(h.Context(), messages.RespondPermission{SessionID: chat, PermissionID: p.PermissionID, OptionID: p.Request.Options[0].OptionID}, nil)
			}
			if info.QueuePaused {
				_ = c.Call(h.Context(), messages.EditQueue{SessionID: chat, Op: messages.OpResume}, nil)
			}
			if info.Turn != nil || len(info.Queue)+len(info.Steers) > 0 || info.ResultDue || info.Lead && helpersOwe(h, c, chat) ||
				slices.ContainsFunc(list.Workflows, func(row messages.Workflow) bool { return row.SessionID == chat }) {
				working = append(working, string(jsonx.Must(info.Summary)))
			}
		}
		return working == nil
	})
	assert.Empty(w.t, working, "these chats do not finish their work")
}

// endTurns ends every agent and waits for the replies. A relay may yet deliver a prompt that it kept through an outage, and so it may take several rounds.
func (w *world) endTurns(history *History) {
	round := func() (queued map[string]bool) {
		var waiting journal.Journal[[]messages.QueuedPrompt]
		var ending sync.WaitGroup
		for _, h := range w.hosts {
			c := w.connect(h)
			defer c.Close()
			w.stopTeams(h, c)
			var helpers sync.WaitGroup
			for _, chat := range h.chats() {
				if !slices.Contains(h.leads, chat) {
					helpers.Go(func() { waiting.Add(w.endAgent(c, chat)) })
				}
			}
			ending.Go(func() {
				helpers.Wait() // their last results are then in their leads' queues
				for _, lead := range h.leads {
					waiting.Add(w.endAgent(c, lead))
				}
			})
		}
		ending.Wait()
		queued = map[string]bool{}
		for _, prompt := range slices.Concat(waiting.All()...) {
			queued[prompt.PromptID] = true
		}
		return queued
	}
	await(func() bool {
		history.Queued, history.Requests = round(), nil
		for _, l := range w.lines.All() {
			history.Requests = append(history.Requests, l.Tally(history.Queued)...)
		}
		return !slices.ContainsFunc(history.Requests, func(r Request) bool { return r.Replies == 0 && !r.Excused })
	})
	history.Queued = round()
}

func (w *world) runningWorkflows(h *host) (running []string) {
	c := w.connect(h)
	defer c.Close()
	await(func() bool {
		list, err := c.ListWorkflows(h.Context(), messages.ListWorkflows{})
		require.NoError(w.t, err)
		running = nil
		for _, row := range list.Workflows {
			running = append(running, row.SubagentID)
		}
		return running == nil
	})
	return running
}

// endAgent cancels a chat's turns until none is left, and then ends its process. It returns what still waits.
func (w *world) endAgent(c *client.Client, chat string) []messages.QueuedPrompt {
	ctx, cancel := context.WithTimeout(w.t.Context(), *patience)
	defer cancel()
	var last string
	for ctx.Err() == nil {
		info, err := c.GetInfo(ctx, messages.GetInfo{SessionID: chat})
		switch {
		case err != nil:
		case info.Turn != nil || len(info.Steers) > 0:
			err = c.Cancel(ctx, messages.Cancel{SessionID: chat})
		case info.AgentPID != 0 || info.Fault != "":
			_, err = c.Kill(ctx, messages.Kill{SessionID: chat})
		case !info.ResultDue && !slices.ContainsFunc(info.Queue, func(p messages.QueuedPrompt) bool { return !p.Held }):
			return info.Queue
		}
		if ctx.Err() == nil {
			last = fmt.Sprintf("%v %s", err, jsonx.Must(info))
		}
		<-time.After(4 * rig.Poll)
	}
	w.t.Errorf("chat %s does not come to rest: %s", chat, last)
	return nil
}
