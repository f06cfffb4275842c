package growth

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

var searchChats = flag.Int("search-chats", 0, "run BenchmarkSearch over this many chats of 100 kB")

const (
	chatBytes = 100_000
	// The rare word is in one chat of a thousand.
	rareWord = "Frobnicate"
)

// searchWords has an absent word of rare letters, which both sides skip through, and a short and a long one of the commonest.
var searchWords = [][2]string{{"rare", rareWord}, {"absent", "zqxjkvwzqxjkvw"}, {"absent-short", "tenet"}, {"absent-long", "internationalisation"}, {"absent-cjk", "漢字"}, {"common", "the"}}

// There are more of them than replay their logs at once.
func TestAFirstSearchHasTheChatsThatHadNoCheckpoint(t *testing.T) {
	const chats = 270
	home := newHome(t)
	for i := range chats {
		storeChat(t, home, fmt.Sprint("chat-", i), 2)
	}
	found, err := start(t, home).dial(client.Options{}).Search(t.Context(), messages.Search{Text: "some words"})
	require.NoError(t, err)
	require.Equal(t, chats, found.Total)
}

// BenchmarkSearch times the commands `search` and `grep -rci` in turn, over logs that are mostly JSON and logs that are mostly text.
func BenchmarkSearch(b *testing.B) {
	if *searchChats == 0 {
		b.Skip("it needs -search-chats")
	}
	b.Run("deltas", func(b *testing.B) { benchmarkSearch(b, 12, 300) })
	b.Run("text", func(b *testing.B) { benchmarkSearch(b, 4000, 12_000) })
}

func benchmarkSearch(b *testing.B, chunkBytes, outputBytes int) {
	home := newHome(b)
	defer os.RemoveAll(home)
	writer := logWriter{prose: corpus(b, "../../docs/architecture.md"), code: corpus(b, "../../actors/session/*.go"), Rand: rand.New(rand.NewPCG(1, 1))}
	chats := store.Store{Dir: filepath.Join(home, "chats")}
	require.NoError(b, chats.Check())
	for i := range *searchChats {
		writer.chat(b, chats, i, chunkBytes, outputBytes)
	}
	d := start(b, home)
	require.Eventually(b, func() bool { return len(filesOf(chats, "checkpoint.ndjson")) == *searchChats }, 10*time.Minute, time.Second)
	b.ReportMetric(d.ownPeak(), "peak-MiB/no-checkpoints")
	restart := func() {
		d.stop()
		d = start(b, home)
		_, err := d.dial(client.Options{}).GetStatus(b.Context(), messages.GetStatus{})
		require.NoError(b, err)
	}
	spent := map[string]float64{}
	run := func(wanted bool, program string, args ...string) func() {
		return func() {
			cmd := exec.Command(program, args...)
			cmd.Env = d.cmd.Env      // with no locale, grep is at its fastest
			out, err := cmd.Output() // and it would stop at a file's first match if its output went nowhere
			spent[program] += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
			require.Equal(b, wanted, err == nil, "%v: %v: %.200s", args, err, out)
			require.LessOrEqual(b, cmd.ProcessState.ExitCode(), 1)
		}
	}
	both := func(name, word string) (ours, grep func()) {
		found := !strings.HasPrefix(name, "absent")
		return run(found, d.cmd.Path, "search", word), run(found, "grep", "-rci", "--include=events.ndjson", word, chats.Dir)
	}
	restart()
	b.ReportMetric(d.ownPeak(), "peak-MiB/asleep")
	ours, grep := both("rare", rareWord)
	b.ReportMetric(medians(1, ours)[0]/1000, "s/cold")
	b.ReportMetric(d.ownCPU(), "cpu-s/cold")
	b.ReportMetric(d.ownPeak(), "peak-MiB/cold")
	b.ReportMetric(megabytes(b, chats, "events.ndjson"), "MB/logs")
	b.ReportMetric(megabytes(b, chats, "search.cache"), "MB/cache")
	restart()
	b.ReportMetric(medians(1, ours)[0]/medians(3, grep)[0], "ratio/restarted")
	for _, word := range searchWords {
		ours, grep := both(word[0], word[1])
		clear(spent)
		before := d.ownCPU()
		ms := medians(5, ours, grep)
		b.ReportMetric((d.ownCPU()-before+spent[d.cmd.Path])/spent["grep"], "cpu-ratio/"+word[0])
		b.ReportMetric(ms[0], "ms/"+word[0])
		b.ReportMetric(ms[0]/ms[1], "ratio/"+word[0])
	}
	b.ReportMetric(d.ownPeak(), "peak-MiB/warm")
	d.stop()
}

func filesOf(chats store.Store, name string) []string {
	paths, _ := filepath.Glob(filepath.Join(chats.Dir, "*", name))
	return paths
}

func megabytes(b *testing.B, chats store.Store, name string) (total float64) {
	for _, path := range filesOf(chats, name) {
		info, err := os.Stat(path)
		require.NoError(b, err)
		total += float64(info.Size()) / 1e6
	}
	return total
}

func corpus(b *testing.B, pattern string) string {
	paths, _ := filepath.Glob(pattern)
	require.NotEmpty(b, paths)
	var all []byte
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(b, err)
		all = append(all, text...)
	}
	return string(all)
}

// logWriter makes chats of this project's own prose and code.
type logWriter struct {
	*rand.Rand
	prose, code string
}

func (w logWriter) some(text string, size int) string {
	return strings.ToValidUTF8(text[w.IntN(len(text)-size):][:size], "")
}

// chat stores turns of a prompt, a call with its output and a reply in chunks. The chats' times overlap.
func (w logWriter) chat(b *testing.B, chats store.Store, nth, chunkBytes, outputBytes int) {
	var lines []byte
	id, seq, at := uuid.NewString(), int64(0), time.Now().Add(-30*24*time.Hour).UnixMilli()+w.Int64N(1e9)
	add := func(dir, kind string, msg []byte) {
		seq, at = seq+1, at+w.Int64N(1e5)
		lines = eventlog.AppendRecord(lines, seq, at, dir, kind, msg)
	}
	mux := func(kind string, payload any) { add(record.DirMux, kind, jsonx.Must(payload)) }
	update := func(u record.Update) { add(record.DirIn, u.Kind, u.AppendMsg(nil, id)) }
	mux(record.KindCreated, record.Created{SessionID: id, Name: fmt.Sprint("chat-", nth), Harness: "demo", Family: "demo", Cwd: "/", Policy: messages.PolicyAsk})
	for len(lines) < chatBytes {
		turn, prompt := uuid.NewString(), w.some(w.prose, 200)
		if nth%1000 == 0 {
			prompt += " " + rareWord
		}
		mux(record.KindUserMessage, record.Message{PromptID: turn, TurnID: turn, Text: prompt, Prompt: messages.Text(prompt)})
		mux(record.KindTurnStarted, record.TurnStarted{TurnID: turn, PromptID: turn})
		update(record.Update{Kind: record.KindToolCall, Body: jsonx.Must(jsonx.Object{"toolCallId": turn, "title": "Read", "kind": "read"})})
		update(record.Update{Kind: record.KindToolCallUpdate, Body: jsonx.Must(jsonx.Object{"toolCallId": turn, "status": "completed", "rawOutput": w.some(w.code, outputBytes)})})
		for reply := w.some(w.prose, max(2*chunkBytes, 600)); reply != ""; {
			chunk := jsonx.Head(reply, chunkBytes)
			update(record.Update{Kind: record.KindMessageChunk, Text: chunk})
			reply = reply[len(chunk):]
		}
		mux(record.KindTurnResult, record.TurnResult{TurnID: turn, PromptID: turn, Status: messages.TurnCompleted})
	}
	writeLog(b, chats, id, lines, seq)
}

// ownPeak is in MiB. A daemon that has run no agent has no keeper.
func (d *daemon) ownPeak() float64 { return field(d.cmd.Process.Pid, "status", "VmHWM") / 1024 }

// ownCPU is in seconds.
func (d *daemon) ownCPU() float64 {
	process, err := procfs.NewProc(d.cmd.Process.Pid)
	require.NoError(d.b, err)
	stat, err := process.Stat()
	require.NoError(d.b, err)
	return stat.CPUTime()
}
