package fleet

import (
	"fmt"
	"net"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func ticks(n int) string {
	words := make([]string, n)
	for i := range words {
		words[i] = fmt.Sprint("tick", i)
	}
	return strings.Join(words, " ")
}

func TestLinkCutMidStreamLeavesNoGapRepeatOrSecondRun(t *testing.T) {
	for _, end := range []string{"client", "chat"} {
		t.Run("at the "+end, func(t *testing.T) {
			a, b, c := trio(t)
			link := map[string]*proxy{"client": b.link, "chat": c.link}[end]
			c.Dial().Named("x")
			local, sender, reader := c.Dial().Follow("x"), b.Dial(), b.Dial()
			remote := sender.Follow("c/x")
			reader.Do(messages.ReadTranscript{SessionID: "c/x", Follow: true})
			turn := remote.Send("SLOW 4")
			queued := b.Start("send", "c/x", "SAY next")
			queued.AwaitStderr("queued")
			remote.Await("agent_message_chunk", "tick1")
			link.mute()
			link.cut()
			local.Await("agent_message_chunk", "tick4")
			link.heal()

			assert.Equal(t, ticks(8), turn.Reply())
			assert.False(t, turn.Result().Outcome.Duplicate)
			result := queued.Wait()
			assert.Equal(t, "next\n", result.Stdout, result.Stderr)
			assert.NotContains(t, result.Stderr, "sent before")
			assertWhole(t, remote, local)
			assert.Len(t, rig.Events[*messages.PromptAccepted](sender), 1)
			assert.Equal(t, "History: SLOW 4 | SAY next | HISTORY", local.Say("HISTORY"))
			rig.Await(reader, func(l *messages.Lagged) bool { return l.Reason == "link_restored" && l.SessionID == remote.ID })
			meet(a, b, c)
		})
	}
}

func TestPromptWhoseAcceptanceIsLostRunsOnce(t *testing.T) {
	a, _, c := trio(t)
	local := c.Dial().Named("x")
	attached, stranger := a.Dial(), a.Dial()
	remote := attached.Follow("c/x")
	stranger.Find("c/x")
	c.link.mute()
	first, err := attached.Start(a.Context(), remote.Prompt("", "SAY one"))
	require.NoError(t, err)
	local.Await(record.KindTurnResult)
	second, err := stranger.Start(a.Context(), remote.Prompt("mine", "SAY two"))
	require.NoError(t, err)
	local.Await(record.KindTurnResult, "mine")
	rename, err := stranger.Start(a.Context(), messages.Rename{SessionID: remote.ID, NewName: "y"})
	require.NoError(t, err)
	local.Await(record.KindRenamed)
	c.link.cut()
	c.link.heal()

	var one, two messages.PromptResult
	require.NoError(t, first.Wait(a.Context(), &one))
	require.NoError(t, second.Wait(a.Context(), &two))
	assert.False(t, one.Outcome.Duplicate)
	assert.True(t, two.Outcome.Duplicate, "it was not attached, so it must learn that the turn is in the log")
	assert.Equal(t, "fleet.link_lost", reason(t, rename.Wait(a.Context(), nil)))
	assertWhole(t, remote, local)
	assert.Equal(t, "onetwo", remote.Seen().Text())
	assert.Len(t, local.Log(record.KindTurnStarted), 2)
}

func TestFrozenHostIsUnreachableWithinTenSeconds(t *testing.T) {
	a, b, c := trio(t)
	c.Dial().Named("x")
	b.Dial().Named("y")
	a.lists("b/y", "c/x")
	watcher := a.Dial()
	watcher.Do(messages.WatchChats{})
	c.Signal(c.Daemon().PID(), syscall.SIGSTOP)
	defer c.Signal(c.Daemon().PID(), syscall.SIGCONT)
	frozen := time.Now()
	asked := a.Start("last", "c/x")
	assert.Contains(t, a.OK("ls"), "b/y")
	rig.Await(watcher, func(f *messages.FleetChanged) bool { return len(f.Unreachable) == 1 })
	assert.Less(t, time.Since(frozen), 10*time.Second)

	fails(t, asked.Wait(), 1, "the host c is unreachable")
	for command, what := range map[string]string{"ls": "chats", "pending": "requests", "workflows": "workflows"} {
		result := a.Run(command)
		fails(t, result, 0, "unreachable, so their "+what+" are missing: c")
		assert.NotContains(t, result.Stdout, "c/x")
		assert.Equal(t, []string{"c"}, rig.JSON[rig.Value](a.Rig, command).Strs("unreachable"))
	}
	assert.Regexp(t, `warn\s+host c\s+unreachable: it has been silent`, a.Run("doctor").Stdout)
	assert.True(t, watcher.Refused(messages.Prompt{SessionID: "c/x", Blocks: messages.Text("SAY never")}).Retryable())
	assert.Equal(t, "fine\n", a.OK("send", "b/y", "SAY fine"))

	c.Signal(c.Daemon().PID(), syscall.SIGCONT)
	meet(a, b, c)
	assert.Equal(t, "History: HISTORY\n", a.OK("send", "c/x", "HISTORY"))
}

func TestServingHostRestarts(t *testing.T) {
	a, b, c := trio(t)
	c.Dial().Named("x")
	local, remote := c.Dial().Follow("x"), b.Dial().Follow("c/x")
	turn := remote.Send("SLOW 2")
	remote.Await("agent_message_chunk", "tick0")
	address := a.fleet().Listen
	a.SignalDaemon(syscall.SIGKILL)
	b.lacks("c", "lost its link")
	assert.Regexp(t, `fail\s+fleet\s+not connected`, b.Run("doctor").Stdout)
	assert.Equal(t, "undisturbed", local.Say("SAY undisturbed"))

	// It finds its port taken, and serves once that is free.
	squatter, err := net.Listen("tcp", address)
	require.NoError(t, err)
	a.StartDaemon()
	fails(t, a.Run("fleet", "invite", "d"), 1, "address already in use")
	assert.Equal(t, "fleet.unreachable", a.Dial().Refused(messages.GetInfo{SessionID: "c/x"}).Reason(), "a follower would take a chat that is not found for deleted")
	require.NoError(t, squatter.Close())
	assert.Equal(t, ticks(4), turn.Reply())
	assertWhole(t, remote, local)
	assert.Len(t, local.Log(record.KindTurnStarted), 2)
	meet(a, b, c)
	a.lists("c/x")
}

func TestMembersRestart(t *testing.T) {
	a, b, c := trio(t)
	c.Configure(jsonx.Object{"agentGraceMs": 0})
	c.Dial().Named("x")
	remote := a.Dial().Follow("c/x")
	turn := remote.Send("SAY begun THEN HANG")
	remote.Await("agent_message_chunk")
	c.SignalDaemon(syscall.SIGKILL)
	local := c.Up().Find("x")
	assert.Equal(t, "outcome_unknown", turn.Failure().Reason())
	assert.Equal(t, "again", remote.Say("SAY again"))
	assertWhole(t, remote, local)
	assert.Len(t, local.Log(record.KindTurnStarted), 2)

	c.SignalDaemon(syscall.SIGTERM)
	a.lacks("c", "its daemon has stopped")
	b.SignalDaemon(syscall.SIGTERM)
	assert.Equal(t, "a/y\n", b.OK("new", "-d", "-m", "demo", "-n", "a/y"), "a command that starts the daemon reaches the fleet")
	b.lacks("c", "not been heard from")
}

func TestInteractiveAttachOutlastsACutLink(t *testing.T) {
	_, b, c := trio(t)
	local := c.Dial().Named("x")
	local.Say("SAY 1")
	attach := b.Terminal(100, 24, "attach", "c/x")
	answer := func(shown, typed string) {
		t.Helper()
		attach.Shows(shown)
		attach.Type(typed)
	}
	answer("SAY 1", "COUNT 3\r")
	answer("1 2 3", "")
	b.link.cut()
	answer("waiting for the host c", "HISTORY\r")
	local.Say("SAY meanwhile")
	b.link.heal()
	answer("History: SAY 1 | COUNT 3 | SAY meanwhile | HISTORY", "\x04")
	attach.Exits(0)
	assert.Regexp(t, `^acpmux-attach#\w{6}@b$`, rig.Payloads[rig.Value](t, local.Log(record.KindUserMessage))[1].Str("client"))
}
