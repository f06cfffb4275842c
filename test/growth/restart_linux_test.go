package growth

import (
	"context"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	streamingChats = 200
	// clockPrompt makes an agent say the time every 100 ms, so that each text tells how long it was held up.
	clockPrompt = "clock 100"
)

// BenchmarkRestart compares the pause of 200 streaming chats in `daemon restart` with a cold start of the same chats.
// A pause is the longest that any text took from its agent to the log, or to a client that follows them all.
func BenchmarkRestart(b *testing.B) {
	const rounds = 5
	home := homeWithAgent(b)
	d := start(b, home)
	maker := d.dial(client.Options{})
	var ids []string
	for range streamingChats {
		opened, err := maker.NewChat(b.Context(), messages.NewChat{Cwd: home, Options: messages.ChatOptions{Harness: ownHarness}})
		require.NoError(b, err)
		ids = append(ids, opened.SessionID)
	}
	listen(d, ids).link.Close()

	times := map[string][]time.Duration{}
	note := func(name string, took time.Duration) { times[name] = append(times[name], took) }
	for range rounds {
		d.stop()
		d = start(b, home)
		list, err := d.dial(client.Options{}).ListChats(b.Context(), messages.ListChats{Limit: streamingChats})
		note("cold-to-list", time.Since(d.began))
		require.NoError(b, err)
		require.Len(b, list.Sessions, streamingChats)
		l := listen(d, ids)
		note("cold-to-text", time.Since(d.began))

		l.during(func() { <-time.After(time.Second) }) // the starts are over after this
		_, calm := l.during(func() { <-time.After(time.Second) })
		note("no-restart", calm)
		logged, heard := l.during(func() {
			if _, err := (chat{d}).run("", "daemon", "restart"); err != nil {
				b.Error(err)
			}
		})
		note("pause-in-log", logged)
		note("pause", heard)
		l.link.Close()
	}
	b.ReportMetric(0, "ns/op")
	for name, took := range times {
		b.ReportMetric(median(took), "ms/"+name)
	}
	for _, cold := range []string{"cold-to-list", "cold-to-text"} {
		b.ReportMetric(median(times["pause"])/median(times[cold]), "pause/"+cold)
	}
}

// listener is the client that the commands use, following every chat.
type listener struct {
	b    testing.TB
	link *follow.Client
	// latest is when each chat's agent said the last text that has come.
	latest map[string]time.Time
	// level counts the chats whose latest is after since.
	since time.Time
	level int
	// toLog and toClient are the longest ways of a text.
	toLog, toClient time.Duration
}

// listen prompts the chats, and returns once all stream.
func listen(d *daemon, ids []string) *listener {
	l := &listener{b: d.b, latest: map[string]time.Time{}}
	l.link = follow.New(d.b.Context(), follow.Options{
		Dial: func(ctx context.Context, _ bool, onEvent func(messages.Event)) (*client.Client, error) {
			return client.Dial(ctx, filepath.Join(d.home, "acpmux.sock"), client.Options{OnEvent: onEvent})
		},
		OnEvent: l.hear, Patience: follow.Forever,
	})
	for _, id := range ids {
		prompt := messages.Prompt{SessionID: id, Blocks: messages.Text(clockPrompt)}
		l.link.Release(follow.Ask(l.link, prompt, func(*messages.PromptResult, error) {}))
	}
	l.catchUp()
	return l
}

func (l *listener) hear(event messages.Event) {
	r, ok := event.(*messages.Record)
	if !ok {
		return
	}
	for word := range strings.FieldsSeq(r.ReplyText()) {
		micros, _ := strconv.ParseInt(word, 10, 64)
		said := time.UnixMicro(micros)
		if !said.After(l.latest[r.SessionID]) {
			l.b.Errorf("the text %q came twice or out of order", word)
		}
		if said.After(l.since) && !l.latest[r.SessionID].After(l.since) {
			l.level++
		}
		l.latest[r.SessionID] = said
		l.toLog, l.toClient = max(l.toLog, time.UnixMilli(r.At).Sub(said)), max(l.toClient, time.Since(said))
	}
}

// during gives the longest ways of the texts that are said until an action is over.
func (l *listener) during(action func()) (toLog, toClient time.Duration) {
	l.toLog, l.toClient = 0, 0
	done := make(chan struct{})
	go func() {
		defer close(done)
		action()
	}()
	for {
		select {
		case work := <-l.link.Work():
			work()
		case <-done:
			l.catchUp()
			return l.toLog, l.toClient
		}
	}
}

// catchUp waits until every chat has been heard to say something after now.
func (l *listener) catchUp() {
	l.since, l.level = time.Now(), 0
	for limit := time.After(time.Minute); l.level < streamingChats; {
		select {
		case work := <-l.link.Work():
			work()
		case <-limit:
			l.b.Fatalf("only %d chats stream", l.level)
		}
	}
}
