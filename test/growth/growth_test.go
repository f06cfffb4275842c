package growth

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// storeChat writes a chat's log as a daemon would have.
func storeChat(b testing.TB, home, name string, records int) {
	b.Helper()
	chats, id := store.Store{Dir: filepath.Join(home, "chats")}, uuid.NewString()
	require.NoError(b, chats.Check())
	now := time.Now().UnixMilli()
	created := record.Created{SessionID: id, Name: name, Harness: "demo", Family: "demo", Cwd: home, Policy: messages.PolicyAsk}
	lines := eventlog.AppendRecord(nil, 1, now, record.DirMux, record.KindCreated, jsonx.Must(created))
	chunk := (&record.Update{Kind: record.KindMessageChunk, Text: "some words of a reply "}).AppendMsg(nil, id)
	var encoder eventlog.Encoder
	for seq := 2; seq <= records; seq++ {
		lines = encoder.Append(lines, messages.Record{Seq: int64(seq), At: now, Dir: record.DirIn, Kind: record.KindMessageChunk, Msg: chunk})
	}
	writeLog(b, chats, id, lines, int64(records))
}

func writeLog(b testing.TB, chats store.Store, id string, lines []byte, lastSeq int64) {
	b.Helper()
	end, err := chats.Chat(id).Create()
	require.NoError(b, err)
	log, err := chats.Chat(id).Open(end)
	require.NoError(b, err)
	require.NoError(b, log.Append(lines, lastSeq))
	require.NoError(b, log.Close())
}

// BenchmarkAttach wakes a sleeping chat and reads its newest 500 records.
func BenchmarkAttach(b *testing.B) {
	home := newHome(b)
	storeChat(b, home, "small", 1000)
	storeChat(b, home, "large", 1_000_000)
	c := start(b, home).dial(client.Options{})
	attach := func(name string) func() {
		return func() {
			attached, err := c.Attach(b.Context(), messages.Attach{SessionID: name, Paging: messages.Paging{Limit: 500}})
			require.NoError(b, err)
			require.Len(b, attached.Events, 500)
			require.NoError(b, c.Detach(b.Context(), messages.Detach{SessionID: name}))
		}
	}
	ms := medians(200, attach("small"), attach("large"))
	b.ReportMetric(ms[0], "ms/1k")
	b.ReportMetric(ms[1], "ms/1M")
	b.ReportMetric(ms[1]/ms[0], "ratio")
}

// BenchmarkList asks for 50 rows. Each chat has had an agent and a turn, like the one it is modelled on.
func BenchmarkList(b *testing.B) {
	var pages []func()
	var first time.Duration
	for _, count := range []int{100, 10_000} {
		home := homeWithChats(b, count)
		d := start(b, home)
		c := d.dial(client.Options{})
		page := func() {
			list, err := c.ListChats(b.Context(), messages.ListChats{Limit: 50})
			require.NoError(b, err)
			require.Len(b, list.Sessions, 50)
		}
		page()
		first = time.Since(d.began)
		status, err := c.GetStatus(b.Context(), messages.GetStatus{})
		require.NoError(b, err)
		require.Equal(b, count, status.Sessions)
		pages = append(pages, page)
	}
	ms := medians(500, pages...)
	b.ReportMetric(ms[0], "ms/100")
	b.ReportMetric(ms[1], "ms/10k")
	b.ReportMetric(ms[1]/ms[0], "ratio")
	b.ReportMetric(first.Seconds()*1000, "ms/start-to-list-10k")
}

// homeWithChats runs one real chat, and stores its log again under other ids and names.
func homeWithChats(b *testing.B, count int) string {
	b.Helper()
	home := newHome(b)
	d := start(b, home)
	c := d.dial(client.Options{})
	model, err := c.NewChat(b.Context(), messages.NewChat{Cwd: home, Options: messages.ChatOptions{Harness: "demo", Name: "chat-0"}})
	require.NoError(b, err)
	for range 10 {
		_, err = c.Prompt(b.Context(), messages.Prompt{SessionID: model.SessionID, Blocks: messages.Text("SAY hello")})
		require.NoError(b, err)
	}
	d.stop()
	chats := store.Store{Dir: filepath.Join(home, "chats")}
	records, _, err := eventlog.ReadPage(chats.Chat(model.SessionID).LogPath(), record.Query{})
	require.NoError(b, err)
	var lines []byte
	for _, r := range records {
		lines = eventlog.AppendRecord(lines, r.Seq, r.At, r.Dir, r.Kind, r.Msg)
	}
	for i := 1; i < count; i++ {
		id := uuid.NewString()
		own := strings.NewReplacer(model.SessionID, id, "chat-0", fmt.Sprint("chat-", i)).Replace(string(lines))
		writeLog(b, chats, id, []byte(own), records[len(records)-1].Seq)
	}
	// One start reads them all and leaves their checkpoints, which a daemon that had run them would have.
	d = start(b, home)
	c = d.dial(client.Options{})
	require.Eventually(b, func() bool {
		status, err := c.GetStatus(b.Context(), messages.GetStatus{})
		saved, _ := filepath.Glob(filepath.Join(chats.Dir, "*", "checkpoint.ndjson"))
		return err == nil && status.Sessions == count && len(saved) == count
	}, 5*time.Minute, 200*time.Millisecond)
	d.stop()
	return home
}

// BenchmarkStalledClient streams to 50 clients of which one reads nothing, and compares memory after 10 MB and after 60 MB.
func BenchmarkStalledClient(b *testing.B) {
	const clients, step = 50, 10_000_000
	d := start(b, newHome(b))
	sender := d.dial(client.Options{})
	chat, err := sender.NewChat(b.Context(), messages.NewChat{Cwd: d.home, Options: messages.ChatOptions{Harness: "demo"}})
	require.NoError(b, err)
	gaps := make(chan int, clients)
	for i := range clients {
		var last int64
		missed := 0
		c := d.dial(client.Options{OnEvent: func(event messages.Event) {
			r, ok := event.(*messages.Record)
			if i == 0 {
				<-b.Context().Done()
			} else if ok {
				if last != 0 && r.Seq != last+1 {
					missed++
				}
				if last = r.Seq; r.Kind == record.KindTurnResult {
					gaps <- missed
				}
			}
		}})
		_, err := c.Attach(b.Context(), messages.Attach{SessionID: chat.SessionID, EventStream: true})
		require.NoError(b, err)
	}
	var resident []float64
	began := time.Now()
	for range 6 {
		_, err = sender.Prompt(b.Context(), messages.Prompt{SessionID: chat.SessionID, Blocks: messages.Text(fmt.Sprint("FLOOD ", step))})
		require.NoError(b, err)
		for range clients - 1 {
			require.Zero(b, <-gaps)
		}
		resident = append(resident, d.peak())
	}
	b.ReportMetric(resident[0], "peak-MiB/10MB")
	b.ReportMetric(resident[5], "peak-MiB/60MB")
	b.ReportMetric(resident[5]/resident[0], "ratio")
	b.ReportMetric(time.Since(began).Seconds(), "s")
	b.ReportMetric(d.cpu(), "CPU-s")
}

// BenchmarkIdle counts how often any thread of the daemon or the keeper wakes in 20 s, with a client attached and an agent up.
func BenchmarkIdle(b *testing.B) {
	const settle, window = 3 * time.Second, 20 * time.Second
	d := start(b, newHome(b))
	_, err := d.dial(client.Options{}).NewChat(b.Context(), messages.NewChat{Cwd: d.home, Options: messages.ChatOptions{Harness: "demo"}})
	require.NoError(b, err)
	<-time.After(settle)
	before := d.sum("task/*/status", "voluntary_ctxt_switches")
	<-time.After(window)
	b.ReportMetric(d.sum("task/*/status", "voluntary_ctxt_switches")-before, "wakeups")
}
