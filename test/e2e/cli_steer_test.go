package e2e

import (
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// midStep gives a chat called a, whose turn is in a long command.
func midStep(t *testing.T) (*rig.Rig, *rig.Chat, *rig.Sent) {
	t.Helper()
	r := rig.Demo(t)
	chat := r.Up().Create(messages.ChatOptions{Name: "a", Policy: messages.PolicyApproveAll})
	turn := chat.Send("SLEEP 600")
	chat.Await(record.KindToolCall)
	return r, chat, turn
}

// assertFailed checks the outcome of a command run with --json.
func assertFailed(t *testing.T, result rig.Result, exit int, detail string) {
	t.Helper()
	if assert.Equal(t, exit, result.Code, "%+v", result) {
		assert.Empty(t, result.Stdout)
		lines := strings.Split(strings.TrimSpace(result.Stderr), "\n")
		shaped(t, rig.Decode[rig.Value](t, []byte(lines[len(lines)-1])), `{"error":{"detail":%q}}`, detail)
	}
}

func TestSendSteersByDefaultOnlyWithNoWaitOrFromAChat(t *testing.T) {
	r, _, _ := midStep(t)
	assert.Equal(t, "steered p\n", r.OK("send", "a", "--no-wait", "--prompt-id", "p", "x"))
	assert.Equal(t, "queued q\n", r.OK("send", "a", "--no-wait", "--no-steer", "--prompt-id", "q", "x"))
	says := func(text string, flags ...string) {
		t.Helper()
		send := r.Start(append([]string{"send", "a", "x"}, flags...)...)
		send.AwaitStderr(text)
		send.Interrupt()
		assert.Equal(t, 130, send.Wait().Code)
	}
	says("queued at position")
	says("sent into the running turn", "--steer")
	r.Env = append(r.Env, "ACPMUX_SESSION_ID=another")
	says("sent into the running turn")
	says("queued at position", "--no-steer")
	assert.Regexp(t, "^s1\tp\tunread\t\tx\n1\tq\tqueued\t.*\tx\n$", r.OK("queue", "a"), "Ctrl-C takes back its own prompt only")
}

func TestWaitingSteerEndsWithItsFate(t *testing.T) {
	r, chat, turn := midStep(t)
	steer := func(id string) *rig.Command {
		send := r.Start("send", "a", "--json", "--steer", "--prompt-id", id, "--attach", r.Write(r.Path("notes.txt"), "kept"), "use "+id)
		send.AwaitStderr("sent into the running turn")
		return send
	}
	tabs, spaces := steer("tabs"), steer("spaces")
	taken := r.Run("withdraw", "a")
	assert.Equal(t, "use spaces\n", taken.Stdout)
	assert.Contains(t, taken.Stderr, "notes.txt")
	assertFailed(t, spaces.Wait(), 130, "withdrawn")
	assertFailed(t, r.Run("send", "a", "--json", "--steer", "--timeout", "1", "late"), 3, "timeout")

	shaped(t, rig.JSON[rig.Value](r, "queue", "a", "now", "s1"), `{"promptId":"tabs","sent":"now"}`)
	shaped(t, rig.Decode[rig.Value](t, []byte(tabs.Wait().Stdout)), `{"stopReason":"steered","reply":"","turnId":%q}`, turn.TurnID)
	assert.Contains(t, turn.Reply(), "Steer: use tabs")
	assertFailed(t, r.Run("withdraw", "a", "tabs", "--json"), 1, "steer_read")
	assertFailed(t, r.Run("withdraw", "a", "spaces", "--json"), 1, "steer_withdrawn")
	assertFailed(t, r.Run("withdraw", "a", "--json"), 1, "no_steer")

	assert.Equal(t, []string{"read", "withdrawn", "withdrawn"}, rig.JSON[rig.Value](r, "history", "a").Strs("turns.0.steers.*.fate"))
	assert.Contains(t, r.OK("history", "a"), "\t1 read steer, 2 withdrawn steers\tSLEEP 600\n")
	attach := r.Start("attach", "a")
	attach.AwaitStdout("Done.")
	attach.Interrupt()
	assert.Regexp(t, "(?s)↳ steer: use tabs \\[notes.txt]\n.*↳ steer withdrawn: use spaces.*↳ steer read: use tabs", attach.Wait().Stdout)
	assert.Equal(t, []string{"completed"}, endings(t, chat))
}

func TestSteerLeftUnreadByACancelIsHeldAndThenAnswered(t *testing.T) {
	r, _, _ := midStep(t)
	send := r.Start("send", "a", "--steer", "SAY later")
	send.AwaitStderr("sent into the running turn")
	r.OK("session", "cancel", "a")
	send.AwaitStderr("queue a resume")
	r.OK("queue", "a", "resume")
	assert.Equal(t, "later\n", send.Wait().Stdout)
}

func TestCommandsSayWhatAQueueWaitsFor(t *testing.T) {
	r, chat, _ := midStep(t)
	edited := chat.Send("SAY edited")
	edited.Edit(messages.OpBeginEdit)
	send := r.Start("send", "a", "--steer", "SAY first")
	send.AwaitStderr("sent into the running turn")
	r.OK("session", "cancel", "a")
	result := send.Wait()
	assert.Equal(t, "first\n", result.Stdout)
	assert.Contains(t, result.Stderr, "the agent did not read the steer, so it is queued")
	assert.Contains(t, r.Run("wait", "a", "--timeout", "0.01").Stderr, "a waits for an edit")
	edited.Edit(messages.OpEndEdit)
	assert.Equal(t, "edited\n", r.OK("wait", "a", "--print"))
}

func TestWithdrawThatIsNotAnsweredExits3(t *testing.T) {
	r := rig.Demo(t)
	chat := r.Up().Named("a")
	chat.Send("SAY waiting THEN HANG")
	chat.Await(record.KindMessageChunk, "waiting")
	chat.Steer("x")
	r.Signal(chat.Info().AgentPID, syscall.SIGSTOP)
	assertFailed(t, r.Run("withdraw", "a", "--json"), 3, "withdraw_pending")
	chat.KillAgent()
}

func TestQueueCommandsEditWhatWaits(t *testing.T) {
	r, chat, _ := midStep(t)
	for _, id := range []string{"one", "two", "three", "four"} {
		r.OK("send", "a", "--no-wait", "--no-steer", "--prompt-id", id, "SAY "+id)
	}
	assert.Equal(t, "edited two\n", r.Pipe("SAY second\n", "queue", "a", "edit", "2", "-").Stdout)
	assert.Equal(t, "moved one to place 4\n", r.OK("queue", "a", "move", "one", "9"))
	r.OK("queue", "a", "rm", "four")
	r.OK("send", "a", "--no-wait", "--prompt-id", "five", "SAY five")
	assert.Regexp(t, "^five\ntwo\nthree\none\n:", r.OK("__completeNoDesc", "queue", "a", "now", ""))
	assert.Regexp(t, "^five\n:", r.OK("__completeNoDesc", "withdraw", "a", ""))

	assertFailed(t, r.Run("--json", "queue", "a", "edit", "s1", "x"), 1, "not_queued")
	assertFailed(t, r.Run("--json", "queue", "a", "now", "7"), 1, "not_queued")
	assertFailed(t, r.Run("--json", "queue", "a", "move", "1", "0"), 2, "usage")
	assertFailed(t, r.Run("--json", "withdraw", "a", "one"), 1, "not_a_steer")

	assert.Equal(t, "removed five\n", r.OK("queue", "a", "rm", "s1"))
	shaped(t, rig.JSON[rig.Value](r, "queue", "a", "interrupt", "three"), `{"sent":"interrupt"}`)
	chat.Say("SAY end")
	assert.Equal(t, []string{"SLEEP 600", "SAY three", "SAY second", "SAY one", "SAY end"}, rig.JSON[rig.Value](r, "history", "a").Strs("turns.*.prompt"))
}
