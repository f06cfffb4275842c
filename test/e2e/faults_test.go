package e2e

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestTurnThatIgnoresCancelIsEnded(t *testing.T) {
	r := rig.Demo(t)
	r.Configure(jsonx.Object{"cancelTimeoutMs": 200})
	c := r.Up()
	chat := c.Named("stuck")
	chat.Say("before")
	sent := chat.Send("STALL")
	chunk := chat.Await(record.KindMessageChunk, "Stalling.")
	assert.GreaterOrEqual(t, chat.Info().HeardAt, chunk.At)
	assert.Eventually(t, func() bool { return strings.Contains(r.OK("ls"), "silent") }, rig.Patience, 20*rig.Poll)
	assert.Equal(t, "fine", c.Named("other").Say("SAY fine"))

	r.OK("session", "cancel", "stuck")
	assert.Equal(t, "cancelled", sent.Result().StopReason)
	assert.Contains(t, chat.Say("HISTORY"), "before")
	assert.Equal(t, []string{"completed", "cancelled", "completed"}, endings(t, chat))
}

func TestOutputBetweenTurnsSettlesNoPrompt(t *testing.T) {
	chat := rig.Demo(t).Up().Named("chatty")
	first := chat.Send("LATER by the way")
	assert.NotContains(t, first.Reply(), "by the way")
	second := chat.Send("SLEEP 0.1 THEN SAY second") // about when the task ends
	assert.Regexp(t, "second$", second.Reply())

	third := chat.Send("LATER an afterthought")
	chat.Await(record.KindMessageChunk, "an afterthought")
	fourth := chat.Send("SAY fourth")
	assert.Equal(t, "fourth", fourth.Reply())

	var prompts []string
	for _, result := range values(t, chat.Log(record.KindTurnResult)) {
		prompts = append(prompts, result.Str("promptId"))
	}
	assert.Equal(t, []string{third.PromptID, "", fourth.PromptID}, prompts[len(prompts)-3:])
	assert.Contains(t, chat.Log().Text(), "an afterthought")
}

func TestHugeLinesArriveWholeOrAreReported(t *testing.T) {
	const whole, overLimit = 30_000_000, 64<<20 + 1
	chat := rig.Demo(t).Up().Named("huge")
	assert.Equal(t, "the end", chat.Say(fmt.Sprintf("BIG %d THEN LONGLINE %d THEN SAY the end", whole, overLimit)))

	result := chat.Await(record.KindToolCallUpdate, `"completed"`)
	assert.GreaterOrEqual(t, strings.Count(string(result.Msg), "x"), whole)
	assert.Len(t, chat.Log(record.KindSkipped), 1)
}

func TestRecordTooLargeToSendIsReported(t *testing.T) {
	c := rig.Demo(t).Up()
	chat := c.Named("huge")
	assert.Equal(t, "the end", chat.Say(fmt.Sprintf("BIG %d THEN SAY the end", 31<<20)))

	lagged := rig.Events[*messages.Lagged](c)
	require.Len(t, lagged, 1)
	assert.Equal(t, messages.Lagged{Dropped: 1, Reason: "message_too_large", SessionID: chat.ID, Seq: lagged[0].Seq}, *lagged[0])
	refusal := c.Refused(messages.ReadEvents{SessionID: chat.ID, Paging: messages.Paging{AfterSeq: new(lagged[0].Seq - 1)}})
	assert.Equal(t, "message.too_large", refusal.Reason())
	assert.EqualValues(t, 31<<20, refusal.Data["limit"])
	assert.Equal(t, messages.StatusReady, chat.Info().Status)
}

func TestRequestOverTheLimitIsSkipped(t *testing.T) {
	r := rig.Demo(t)
	r.StartDaemon()
	w := r.Wire()
	w.Line(strings.Repeat("x", 64<<20+1))
	assert.Regexp(t, "(?i)large|long|limit", w.Await("id", nil).Str("error.message"))
	shaped(t, w.Call("_acpmux/status", `{}`), `{"ready":true}`)
}

func TestClaudeBehindABannerWorks(t *testing.T) {
	r := rig.Claude(t)
	r.Configure(jsonx.Object{"harnesses": jsonx.Object{"claude": messages.Harness{
		Kind: messages.KindClaude, Argv: []string{"sh", "-c", `echo Welcome to the wrapper; exec claude "$@"`, "sh"},
	}}})
	chat := r.Up().Named("noisy")
	assert.Equal(t, "Echo: hello", chat.Say("hello"))
	assert.Contains(t, diagnostics(t, chat), "Welcome to the wrapper")
}

func TestNoiseOnStdoutGoesToDiagnostics(t *testing.T) {
	chat := rig.Demo(t).Up().Named("noisy")
	assert.Regexp(t, "^A cut emoji: \ufffd+ and the text after it.$", chat.Say("NOISE"))
	assert.Equal(t, "fine", chat.Say("SAY fine"))
	assert.Contains(t, diagnostics(t, chat), "a log line that is not JSON")
}

func TestStderrFloodNeitherBlocksNorHidesTheCause(t *testing.T) {
	chat := rig.Demo(t).Up().Named("loud")
	failure := chat.Send("STDERR 5000000 token expired THEN EXIT 1").Failure()
	assert.Contains(t, failure.Message, "token expired")
	assert.Regexp(t, `(status|code) 1\b`, failure.Message)
	assert.Less(t, len(failure.Message), 16<<10)
	assert.Less(t, len(diagnostics(t, chat)), 1<<20)
	shaped(t, values(t, chat.Log(record.KindExited))[0], `{"code":1}`)
	assert.Equal(t, "fine", chat.Say("SAY fine"))
}

func diagnostics(t *testing.T, chat *rig.Chat) string {
	t.Helper()
	var text strings.Builder
	for _, diagnostic := range values(t, chat.Log(record.KindStderr, record.KindSkipped)) {
		text.WriteString(diagnostic.Str("text"))
	}
	return text.String()
}

func TestClaudePermissionIsSeenByAllAndAnsweredOnce(t *testing.T) {
	r := rig.Claude(t)
	r.OK("new", "-d", "-n", "asking", "WRITE "+r.Path("raced.txt"))
	chat := r.Dial().Find("asking")
	pending := chat.Pending()

	options := []string{"allow_once", "reject_once"}
	clients := []*rig.Client{r.Dial(), r.Dial()}
	for _, c := range clients {
		attached := rig.Ask[messages.Attached](c, messages.Attach{SessionID: "asking"})
		require.Equal(t, []messages.PendingPermission{pending}, attached.Session.Pending)
	}
	errs := make([]error, 2)
	var racers sync.WaitGroup
	for i, c := range clients {
		racers.Go(func() { errs[i] = c.RespondPermission(r.Context(), chat.Answer(pending, options[i])) })
	}
	racers.Wait()

	winner := 0
	if errs[0] != nil {
		winner = 1
	}
	require.NoError(t, errs[winner])
	var told *messages.Error
	require.ErrorAs(t, errs[1-winner], &told)
	assert.Equal(t, messages.CodeNotFound, told.Code)
	for _, c := range clients {
		c.Find("asking").Await(record.KindPermissionDecision, options[winner])
	}
	chat.Until(messages.UntilReady)
	assert.Len(t, chat.Log(record.KindPermissionDecision), 1)
	if winner == 0 {
		assert.FileExists(t, r.Path("raced.txt"))
	} else {
		assert.NoFileExists(t, r.Path("raced.txt"))
	}
}

func TestReconnectingClientGetsEveryChunkOnce(t *testing.T) {
	r := rig.Demo(t)
	sender := r.Up().Named("counting")
	first := r.Dial()
	dropped := first.Follow("counting")
	sent := sender.Send("COUNT 5000 THEN SLOW 0.2 THEN COUNT 5000")
	dropped.Await(record.KindMessageChunk)
	require.NoError(t, first.Close())
	<-first.Done()
	got := dropped.Seen()

	second := r.Dial()
	page := rig.Ask[messages.Attached](second, messages.Attach{
		SessionID: "counting", EventStream: true, Paging: messages.Paging{AfterSeq: &got[len(got)-1].Seq, Limit: 100_000, MaxBytes: 4 << 20},
	})
	require.False(t, page.HasMore)
	got = append(got, page.Events...)
	sent.Result()
	again := second.Find("counting")
	if end := again.Log(record.KindTurnResult)[0].Seq; end > page.LastSeq {
		again.Await(record.KindTurnResult)
	}
	got = append(got, again.Seen()...)

	var numbers strings.Builder
	for i := range 5000 {
		fmt.Fprint(&numbers, i+1, " ")
	}
	assertGapless(t, got)
	assert.Equal(t, numbers.String()+"\n\ntick0\n\n"+numbers.String(), got.Text())
}

// tally follows a chat without keeping its records.
type tally struct {
	lastSeq     int64
	gaps, bytes int
	over        bool
	ended       chan struct{}
}

func follow(t *testing.T, r *rig.Rig, name string, reading <-chan struct{}) *tally {
	t.Helper()
	sum := &tally{ended: make(chan struct{})}
	c := r.DialWith(client.Options{OnEvent: func(event messages.Event) {
		select {
		case <-reading:
		case <-t.Context().Done():
		}
		if rec, ok := event.(*messages.Record); ok && !sum.over {
			if sum.lastSeq != 0 && rec.Seq != sum.lastSeq+1 {
				sum.gaps++
			}
			sum.lastSeq = rec.Seq
			if rec.Kind == record.KindMessageChunk {
				sum.bytes += bytes.Count(rec.Msg, []byte("x")) - bytes.Count(rec.Msg, []byte(`"text"`))
			}
			if sum.over = rec.Kind == record.KindTurnResult; sum.over {
				close(sum.ended)
			}
		}
	}})
	_, err := c.Attach(r.Context(), messages.Attach{SessionID: name, EventStream: true})
	require.NoError(t, err)
	return sum
}

func TestSlowClientCostsNoMemoryAndCatchesUp(t *testing.T) {
	const flood = 200_000_000
	r := rig.Demo(t)
	r.OK("new", "-d", "-m", "demo", "-n", "flood")
	daemon := rig.Ask[messages.DaemonStatus](r.Dial(), messages.GetStatus{}).PID
	always, later := make(chan struct{}), make(chan struct{})
	close(always)
	quick, slow := follow(t, r, "flood", always), follow(t, r, "flood", later)
	before, _ := r.Process(daemon)

	r.OK("send", "flood", "--no-wait", fmt.Sprint("FLOOD ", flood))
	whole := func(sum *tally) {
		t.Helper()
		select {
		case <-sum.ended:
		case <-time.After(3 * rig.Patience):
			t.Fatal("the turn's end never came")
		}
		assert.Equal(t, flood/64*63, sum.bytes, "the flood is lines of 63 x")
		assert.Zero(t, sum.gaps)
	}
	whole(quick)
	after, _ := r.Process(daemon)
	assert.Less(t, after.Resident-before.Resident, flood*3/4)

	close(later)
	whole(slow)
}
