package e2e

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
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
