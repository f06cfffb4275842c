package growth

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const findRecords = 1_000_000

var findWords = [][2]string{{"absent", "zqxjkvw"}, {"common", "the"}}

// BenchmarkFind sets the daemon's CPU for a find against the release's, on the release's log and on the same records in short lines.
// A find keeps no cache, so the first costs what any other does.
func BenchmarkFind(b *testing.B) {
	b.Run("turns", func(b *testing.B) { benchmarkFind(b, writeTurns, findWords) })
	b.Run("one-reply", func(b *testing.B) { benchmarkFind(b, writeOneReply, [][2]string{{"common", "words"}}) })
}

func benchmarkFind(b *testing.B, write func(*testing.B, *twinLogs), words [][2]string) {
	logs := &twinLogs{id: uuid.NewString(), old: []byte(`{"format":"acpmux-actors-log","version":1}` + "\n")}
	logs.new = []byte(`{"format":"acpmux-actors-log","version":2}` + "\n")
	logs.mux(record.KindCreated, record.Created{SessionID: logs.id, Name: "a", Harness: "demo", Family: "demo", Cwd: "/", Policy: messages.PolicyAsk})
	write(b, logs)
	released, onOld, onNew := finder(b, release, logs.id, logs.old), finder(b, binary, logs.id, logs.old), finder(b, binary, logs.id, logs.new)
	for _, word := range words {
		want, cpu := released(word[1])
		require.Equal(b, word[0] == "absent", want.Total == 0)
		b.ReportMetric(cpu, "cpu-s/release-"+word[0])
		for format, find := range map[string]func(string) (messages.Found, float64){"old": onOld, "new": onNew} {
			got, ours := find(word[1])
			require.Equal(b, want, got)
			b.ReportMetric(ours/cpu, "ratio/"+format+"-"+word[0])
		}
	}
}

// finder starts a daemon on one log. Its chat is awake, so that the CPU seconds that it gives are those of the find alone.
func finder(b *testing.B, p program, id string, log []byte) func(word string) (messages.Found, float64) {
	home := newHome(b)
	b.Cleanup(func() { _ = os.RemoveAll(home) })
	require.NoError(b, os.MkdirAll(filepath.Join(home, "chats", id), 0o700))
	require.NoError(b, os.WriteFile(filepath.Join(home, "chats", id, "events.ndjson"), log, 0o600))
	d := p.start(b, home)
	c := d.dial(client.Options{})
	require.Eventually(b, func() bool {
		_, err := c.Attach(b.Context(), messages.Attach{SessionID: id, Paging: messages.Paging{Limit: 1}})
		return err == nil
	}, time.Minute, 100*time.Millisecond)
	return func(word string) (messages.Found, float64) {
		before := d.ownCPU()
		found, err := c.Find(b.Context(), messages.Find{SessionID: id, Text: word})
		require.NoError(b, err)
		return *found, d.ownCPU() - before
	}
}

// twinLogs has the same records in both formats.
type twinLogs struct {
	id       string
	seq      int64
	old, new []byte
	encoder  eventlog.Encoder
}

func (l *twinLogs) add(dir, kind string, msg []byte) {
	l.seq++
	r := messages.Record{Seq: l.seq, At: 1790000000000 + 20*l.seq, Dir: dir, Kind: kind, Msg: msg}
	l.old, l.new = eventlog.AppendRecord(l.old, r.Seq, r.At, r.Dir, r.Kind, r.Msg), l.encoder.Append(l.new, r)
}

func (l *twinLogs) mux(kind string, payload any) { l.add(record.DirMux, kind, jsonx.Must(payload)) }

func (l *twinLogs) update(u record.Update) { l.add(record.DirIn, u.Kind, u.AppendMsg(nil, l.id)) }

// writeTurns makes turns of a prompt, a call with its output, and a reply of this project's Markdown in deltas of 4 to 20 bytes.
func writeTurns(b *testing.B, l *twinLogs) {
	w := logWriter{prose: corpus(b, "../../docs/*.md"), code: corpus(b, "../../actors/session/*.go"), Rand: rand.New(rand.NewPCG(1, 1))}
	for l.seq < findRecords {
		turn, prompt, reply := uuid.NewString(), w.some(w.prose, 200), w.some(w.prose, 4000)
		l.mux(record.KindUserMessage, record.Message{PromptID: turn, TurnID: turn, Text: prompt, Prompt: messages.Text(prompt)})
		l.mux(record.KindTurnStarted, record.TurnStarted{TurnID: turn, PromptID: turn})
		l.update(record.Update{Kind: record.KindToolCall, Body: jsonx.Must(jsonx.Object{"toolCallId": turn, "title": "Read", "kind": "read"})})
		l.update(record.Update{Kind: record.KindToolCallUpdate, Body: jsonx.Must(jsonx.Object{"toolCallId": turn, "status": "completed", "rawOutput": w.some(w.code, 300)})})
		for reply != "" {
			delta := jsonx.Head(reply, 4+w.IntN(17))
			l.update(record.Update{Kind: record.KindMessageChunk, Text: delta})
			reply = reply[len(delta):]
		}
		l.mux(record.KindTurnResult, record.TurnResult{TurnID: turn, PromptID: turn, Status: messages.TurnCompleted})
	}
}

// writeOneReply makes the chat of [BenchmarkAttach].
func writeOneReply(_ *testing.B, l *twinLogs) {
	for l.seq < findRecords {
		l.update(record.Update{Kind: record.KindMessageChunk, Text: "some words of a reply "})
	}
}
