package chaos

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/internal/journal"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

const (
	readsFile   = "reads"
	daemonLog   = "daemon.log"
	sparedChats = 3
)

// world is one run: a daemon, its chats, and what their users saw.
type world struct {
	*rig.Rig
	t            *testing.T
	wild, spared []string
	before       Usage

	daemon  *exec.Cmd
	orders  io.WriteCloser
	reports *json.Decoder

	users []*user
	calm  *user
	// lull is held by the calm user during a turn, and by a fault that reaches everyone.
	lull  sync.Mutex
	steps chan error

	lines                journal.Journal[*line]
	newest               sync.Map
	accepted, calmErrors journal.Journal[string]
	told                 journal.Journal[Told]
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, steps: make(chan error)}
	if *claude {
		w.Rig = rig.Claude(t)
	} else {
		w.Rig = rig.Demo(t)
	}
	w.startDaemon()
	t.Cleanup(w.stopDaemon)
	c := w.connect()
	for i := range sparedChats + *chats {
		opened, err := c.NewChat(w.Context(), messages.NewChat{Cwd: w.Work, Options: messages.ChatOptions{Harness: w.Harness, Policy: messages.PolicyAsk}})
		require.NoError(t, err)
		if i < sparedChats {
			w.spared = append(w.spared, opened.SessionID)
		} else {
			w.wild = append(w.wild, opened.SessionID)
		}
		if i == 0 { // the baseline has what the first agent leaves for good, such as the watchdog
			w.endAgent(c, opened.SessionID)
			require.NoError(t, c.Close())
			w.before = w.restingUsage()
			c = w.connect()
		}
	}
	require.NoError(t, c.Close())
	w.usage()
	return w
}

func (w *world) startDaemon() {
	self, err := os.Executable()
	require.NoError(w.t, err)
	log, err := os.OpenFile(filepath.Join(w.Dir, daemonLog), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	require.NoError(w.t, err)
	defer log.Close()
	w.daemon = exec.Command(self, roleDaemon, w.Dir)
	w.daemon.Env, w.daemon.Dir, w.daemon.Stderr = w.Env, w.Work, log
	w.orders, err = w.daemon.StdinPipe()
	require.NoError(w.t, err)
	reports, err := w.daemon.StdoutPipe()
	require.NoError(w.t, err)
	w.reports = json.NewDecoder(reports)
	require.NoError(w.t, w.daemon.Start())
	w.usage()
}

func (w *world) stopDaemon() {
	_ = w.orders.Close()
	overdue := time.AfterFunc(*patience, func() { _ = w.daemon.Process.Kill() })
	defer overdue.Stop()
	assert.NoError(w.t, w.daemon.Wait(), "the daemon's exit")
	// Any panic but the saboteur's is the daemon's own.
	for entry := range strings.Lines(w.Read(filepath.Join(w.Dir, daemonLog))) {
		if strings.Contains(entry, "actor panicked") && !strings.Contains(entry, `"panic":"chaos"`) {
			w.t.Errorf("%s", entry)
		} else if !strings.HasPrefix(entry, "{") {
			w.t.Log(strings.TrimSpace(entry))
		}
	}
	if w.t.Failed() && *keep != "" {
		assert.NoError(w.t, os.CopyFS(*keep, os.DirFS(filepath.Join(w.Home, "chats"))))
		w.Write(filepath.Join(*keep, daemonLog), w.Read(filepath.Join(w.Dir, daemonLog)))
	}
}

func (w *world) order(o order) (r report) {
	overdue := time.AfterFunc(*patience, func() { _ = w.daemon.Process.Kill() })
	defer overdue.Stop()
	require.NoError(w.t, json.NewEncoder(w.orders).Encode(o), "the daemon is gone")
	require.NoError(w.t, w.reports.Decode(&r), "the daemon died or hung at %+v", o)
	return r
}

// usage also tells the daemon which chats to spare.
func (w *world) usage() Usage {
	usage := w.order(order{Target: "usage", Spare: w.spared}).Usage
	usage.Processes = len(w.Processes(""))
	return usage
}

// restingUsage waits until only the standing actors are left, and the figures stand still.
func (w *world) restingUsage() (usage Usage) {
	same := 0
	w.await(func() bool {
		resting := w.order(order{Target: "usage", Spare: w.spared}).Resting
		if now := w.usage(); now != usage || !resting {
			usage, same = now, 0
		}
		same++
		return same > 5
	})
	require.Greater(w.t, same, 5, "the daemon does not come to rest: %+v", usage)
	return usage
}

// await polls until done or out of patience. The caller judges the outcome.
func (w *world) await(done func() bool) {
	for began := time.Now(); !done() && time.Since(began) < *patience; {
		<-time.After(rig.Poll)
	}
}

func (w *world) connect() *client.Client {
	c, err := w.dial("keeper", nil)
	require.NoError(w.t, err)
	return c
}

func (w *world) logPath(chat string) string {
	return store.Store{Dir: filepath.Join(w.Home, "chats")}.Chat(chat).LogPath()
}

// startUsers gives each chat a restless and a steady user. They keep their connections when stopped.
func (w *world) startUsers() (stop func()) {
	add := func(kind string, chats []string) *user {
		n := len(w.users) + 1
		w.users = append(w.users, &user{
			world: w, name: fmt.Sprint(kind, n), kind: kind, number: n, chats: chats,
			dice: rand.New(rand.NewPCG(*seed, uint64(n))), seen: map[string][]Digest{},
		})
		return w.users[n-1]
	}
	ctx, cancel := context.WithCancel(w.t.Context())
	var running sync.WaitGroup
	for group := range slices.Chunk(w.wild, max(len(w.wild)/10, 4)) {
		for _, u := range []*user{add(restless, group), add(steady, group)} {
			running.Go(func() {
				for ctx.Err() == nil {
					err := u.step()
					select {
					case w.steps <- err:
					case <-ctx.Done():
						assert.NoError(w.t, err)
					}
				}
			})
		}
	}
	w.calm = add(calm, w.spared)
	running.Go(func() {
		for ctx.Err() == nil {
			w.calm.calmStep()
			<-time.After(*pace)
		}
	})
	stop = func() { cancel(); running.Wait() }
	w.t.Cleanup(stop)
	return stop
}

// settle brings every chat to rest, and gathers the history.
func (w *world) settle() *History {
	h := &History{Logs: map[string][]messages.Record{}, Queued: map[string]bool{}, Before: w.before}
	c, all := w.connect(), slices.Concat(w.spared, w.wild)
	queues := make([][]messages.QueuedPrompt, len(all))
	var ending sync.WaitGroup
	for i, chat := range all {
		ending.Go(func() { queues[i] = w.endAgent(c, chat) })
	}
	ending.Wait()
	for _, waiting := range slices.Concat(queues...) {
		h.Queued[waiting.PromptID] = true
	}
	w.await(func() bool {
		h.Requests = nil
		for _, l := range w.lines.All() {
			h.Requests = append(h.Requests, l.tally(h.Queued)...)
		}
		return !slices.ContainsFunc(h.Requests, func(r Request) bool { return r.Replies == 0 && !r.Excused })
	})
	w.await(func() bool {
		list, err := c.ListWorkflows(w.Context(), messages.ListWorkflows{})
		require.NoError(w.t, err)
		h.Running = nil
		for _, row := range list.Workflows {
			h.Running = append(h.Running, row.SubagentID)
		}
		return h.Running == nil
	})
	require.NoError(w.t, c.Close())
	for _, u := range w.users {
		u.hangUp()
		u.answered()
		for chat, records := range u.seen {
			h.Streams = append(h.Streams, Stream{u.name, chat, records})
		}
	}
	w.await(func() bool { h.After = w.usage(); return h.After.Within(h.Before) })
	if !h.After.Within(h.Before) {
		w.order(order{Target: "stacks"})
	}
	for _, chat := range all {
		h.Logs[chat] = w.readLog(chat)
	}
	h.Accepted = slices.Compact(slices.Sorted(slices.Values(w.accepted.All())))
	h.Told, h.CalmErrors = w.told.All(), w.calmErrors.All()
	h.Reads = w.reads(h.Accepted)
	return h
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
		case !slices.ContainsFunc(info.Queue, func(p messages.QueuedPrompt) bool { return !p.Held }):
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

// readLog takes a log as it is, where the daemon's reader would pass over damage. Only its last line may be torn.
func (w *world) readLog(chat string) (records []messages.Record) {
	_, data, _ := bytes.Cut([]byte(w.Read(w.logPath(chat))), []byte{'\n'})
	for line := range bytes.Lines(data[:bytes.LastIndexByte(data, '\n')+1]) {
		var r messages.Record
		require.NoError(w.t, jsonx.Unmarshal(line, &r), "chat %s: %.200s", chat, line)
		records = append(records, r)
	}
	return records
}

func (w *world) reads(accepted []string) map[string]int {
	reads := map[string]int{}
	if !*claude {
		for id := range strings.FieldsSeq(w.Read(filepath.Join(w.Dir, readsFile))) {
			reads[id]++
		}
		return reads
	}
	for _, r := range w.Model.Requests() {
		// After a kill, Claude Code puts a prompt that it never answered in front of the next.
		if ids := promptID.FindAllString(r.Prompt, -1); ids != nil && r.Turn && r.Step == 0 {
			reads[ids[len(ids)-1]]++
		}
	}
	for _, id := range accepted {
		if reads[id] == 0 && w.Model.Saw(id) {
			reads[id] = 1
		}
	}
	return reads
}
