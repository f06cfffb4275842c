package chaos

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/internal/store"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/chaos/cast"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

const daemonLog = "daemon.log"

// host is a machine whose daemon takes orders.
type host struct {
	*rig.Rig
	t    *testing.T
	name string
	// Faults are aimed at the wild chats only. The sheltered ones are busy, and the spared ones sit out what reaches everyone.
	wild, sheltered, spared []string
	harms                   []Harm
	// leads are among the first two, and latecomers are the helpers that they made during the run.
	leads, latecomers []string
	repository        *rig.Repository

	daemon  *exec.Cmd
	orders  io.WriteCloser
	reports *json.Decoder
}

func newHost(t *testing.T, name string, machine *rig.Rig) *host {
	h := &host{Rig: machine, t: t, name: name}
	for _, file := range []string{readsFile, toolsFile, heardFile} {
		h.Write(filepath.Join(h.Dir, file), "")
	}
	h.setGrace(*patience)
	h.startDaemon()
	t.Cleanup(h.stopDaemon)
	return h
}

func (h *host) chats() []string { return slices.Concat(h.spared, h.sheltered, h.wild, h.latecomers) }

// list reads every page, of which a long run has several.
func (h *host) list(c *client.Client) (chats []messages.Summary) {
	for cursor := new(""); cursor != nil; {
		page, err := c.ListChats(h.Context(), messages.ListChats{Cursor: *cursor})
		require.NoError(h.t, err)
		chats, cursor = append(chats, page.Sessions...), page.NextCursor
	}
	return chats
}

func (h *host) setGrace(grace time.Duration) {
	h.Configure(jsonx.Object{"agentGraceMs": grace.Milliseconds(), "maxHelpers": maxHelpers})
}

func (h *host) startDaemon() {
	self, err := os.Executable()
	require.NoError(h.t, err)
	log, err := os.OpenFile(filepath.Join(h.Dir, daemonLog), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	require.NoError(h.t, err)
	defer log.Close()
	h.daemon = exec.Command(self, roleDaemon, h.Dir)
	h.daemon.Env, h.daemon.Dir, h.daemon.Stderr = h.Env, h.Work, log
	h.orders, err = h.daemon.StdinPipe()
	require.NoError(h.t, err)
	reports, err := h.daemon.StdoutPipe()
	require.NoError(h.t, err)
	h.reports = json.NewDecoder(reports)
	require.NoError(h.t, h.daemon.Start())
	h.usage()
}

func (h *host) stopDaemon() {
	_ = h.orders.Close()
	overdue := time.AfterFunc(*patience, func() { _ = h.daemon.Process.Kill() })
	defer overdue.Stop()
	assert.NoError(h.t, h.daemon.Wait(), "the daemon's exit")
	ofKeepers, _ := os.ReadFile(filepath.Join(h.Home, home.LogName)) // they may have said nothing
	log := h.Read(filepath.Join(h.Dir, daemonLog)) + string(ofKeepers)
	// Any panic but the saboteur's is the daemon's own.
	for entry := range strings.Lines(log) {
		if strings.Contains(entry, "actor panicked") && !strings.Contains(entry, `"panic":"chaos"`) {
			h.t.Errorf("%s", entry)
		} else if !strings.HasPrefix(entry, "{") {
			h.t.Log(strings.TrimSpace(entry))
		}
	}
	if h.t.Failed() && *keep != "" {
		assert.NoError(h.t, os.CopyFS(filepath.Join(*keep, h.name), os.DirFS(filepath.Join(h.Home, "chats"))))
		h.Write(filepath.Join(*keep, h.name, daemonLog), log)
	}
}

func (h *host) order(o order) (r report) {
	overdue := time.AfterFunc(*patience, func() { _ = h.daemon.Process.Kill() })
	defer overdue.Stop()
	require.NoError(h.t, json.NewEncoder(h.orders).Encode(o), "the daemon is gone")
	require.NoError(h.t, h.reports.Decode(&r), "the daemon died or hung at %+v", o)
	return r
}

// usage also tells the daemon which chats it may strike.
func (h *host) usage() report {
	r := h.order(order{Target: "usage", Wild: h.wild})
	r.Usage.Processes = len(h.Processes(""))
	return r
}

// restingUsage waits until no chat is awake, only the mirrors of the other hosts are connected, and the figures stand still.
func (h *host) restingUsage(others int) (usage Usage) {
	same := 0
	await(func() bool {
		now := h.usage()
		resting := now.Roles["session"] == 0 && now.Roles["conn"] == others && now.Roles["mirror"] == others
		if now.Usage != usage || !resting {
			usage, same = now.Usage, 0
		}
		same++
		return same > 5
	})
	require.Greater(h.t, same, 5, "the daemon does not come to rest: %+v", usage)
	return usage
}

func (h *host) logPath(chat string) string {
	return store.Store{Dir: filepath.Join(h.Home, "chats")}.Chat(chat).LogPath()
}

// readLog fails at damage that the daemon would pass over. Only a log's last line may be torn.
func (h *host) readLog(chat string) (records []messages.Record) {
	_, damaged, err := eventlog.Replay(h.logPath(chat), eventlog.Position{}, func(r messages.Record) { records = append(records, r) })
	require.NoError(h.t, err)
	require.Zero(h.t, damaged, "damaged lines in the chat %s", chat)
	return records
}

// readNotes adds what the host's agents have done. For the real one, its model server tells.
func (h *host) readNotes(history *History) {
	for id := range strings.FieldsSeq(h.Read(filepath.Join(h.Dir, readsFile))) {
		history.Reads[id]++
	}
	for answer := range strings.FieldsSeq(h.Read(filepath.Join(h.Dir, heardFile))) {
		history.Heard[answer]++
	}
	for note := range strings.Lines(h.Read(filepath.Join(h.Dir, toolsFile))) {
		id, tool, _ := strings.Cut(strings.TrimSpace(note), " ")
		history.Calls[Call{id, tool}]++
	}
	history.Speeches = append(history.Speeches, h.readSpeeches()...)
	if h.Model == nil {
		return
	}
	for _, r := range h.Model.Requests() {
		// After a kill, Claude Code puts a prompt that it never answered in front of the next.
		if ids := cast.PromptID.FindAllString(r.Prompt, -1); ids != nil && r.Turn && r.Step == 0 {
			history.Reads[ids[len(ids)-1]]++
		}
	}
	for _, id := range history.Accepted {
		if history.Reads[id] == 0 && h.Model.Saw(id) {
			history.Reads[id] = 1
		}
	}
}
