package e2e

import (
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

const (
	ctrlS  = "\x13"
	ctrlX  = "\x18"
	escape = "\x1b"
)

func TestAttachTalksAndPrintsEachRowOnce(t *testing.T) {
	r := rig.Demo(t)
	r.Up().Named("a").Say("SAY some **bold** words")
	attach := onTerminal(t, r, "attach", "a")
	attach.sees("Enter sends", "SLOX\x7fW 0.6 THEN BASH make\r")
	attach.sees("Allow make?", "y\r")
	attach.sees("Pretended: the demo agent runs no command and changes no file.)\n\n── a ready", "ASK\r")
	attach.sees("Which colour? A number", "2\r")
	attach.sees("\nDone. Result: Your questions", "/cancle\r")
	attach.sees("unknown command /cancle", ctrlC+"\x1b[200~[note] FLOOD 6400\rsecond line\x1b[201~\r")
	attach.sees("xxx\n\n── a ready", ctrlC)

	shown := attach.Exits(0).Text()
	for _, once := range []string{"\nsome bold words\n", "\ntick0 tick1\n", "\n✓ make\n", "Which colour? Blue", "> [note] FLOOD 6400\n  second line\n"} {
		assert.Equal(t, 1, strings.Count(shown, once), "%q in:\n%s", once, shown)
	}
	assert.Equal(t, 100, strings.Count(shown, strings.Repeat("x", 63)), "a reply taller than the screen is kept whole")
	assert.NotContains(t, shown, "Enter sends")
}

func TestAttachSteersWithdrawsHurriesAndCancels(t *testing.T) {
	r := rig.Demo(t)
	chat := r.Up().Named("a")
	attach := onTerminal(t, r, "attach", "a")
	attach.sees("Enter sends", "SLEEP 600\r")
	attach.sees("• sleep 600", "/attach "+r.Write(r.Path("notes.txt"), "notes")+"\ruse tabs\r")
	attach.sees("[notes.txt] ◷ not read yet", "my draft"+ctrlX)
	attach.sees("> use tabs\n  my draft\n  [file:", ctrlC+"use spaces\r")
	attach.sees("> use spaces\n  ◷ not read yet", "/queue HANG\r")
	attach.sees("1. queued: HANG", ctrlS)
	attach.sees("\n> HANG\n", escape)
	attach.sees("── a ready", ctrlD)

	shown := attach.Exits(0).Text()
	assert.Contains(t, shown, "> use spaces\n")
	assert.NotRegexp(t, "use tabs|not read yet", shown)
	assert.Len(t, chat.Log(record.KindSteerWithdrawn), 1)
	assert.Len(t, chat.Log(record.KindSteerRead), 1)
	assert.Equal(t, []string{"completed", "cancelled"}, endings(t, chat))
}

func TestAttachNeverAnswersARequestThatCameWhileTyping(t *testing.T) {
	r := rig.Demo(t)
	chat := r.Up().Named("a")
	chat.Send("BASH make THEN BASH deploy")
	attach := onTerminal(t, r, "attach", "a")
	attach.sees("Allow make?", "y")
	attach.sees("\n> y\n", "")
	r.OK("session", "allow", "a")
	attach.sees("Allow deploy?", "\r")
	attach.sees("changed while you typed", ctrlC)
	attach.end(0)
	assert.Equal(t, messages.StatusWaiting, chat.Info().Status)
}

func TestAttachSurvivesADaemonRestartAndEndsWithItsChat(t *testing.T) {
	r := rig.Demo(t)
	r.Up().Named("a").Say("SAY before")
	attach := onTerminal(t, r, "attach", "a")
	attach.sees("Enter sends", "")
	r.SignalDaemon(syscall.SIGKILL)
	attach.sees("waiting for the daemon", "SAY meanwhile\r")
	attach.sees("sending: SAY meanwhile", "")
	chat := r.Up().Find("a")
	attach.sees("\nmeanwhile\n\n── a ready", "")
	assert.Equal(t, []string{"completed", "completed"}, endings(t, chat))
	r.OK("session", "stop", "a", "--purge")

	shown := attach.Exits(4).Text()
	assert.Equal(t, 1, strings.Count(shown, "\nbefore\n"), shown)
	assert.Equal(t, 1, strings.Count(shown, "\nmeanwhile\n"), shown)
	assert.Contains(t, shown, "the chat was deleted")
}

func TestClaudeAttachRidesOutTheDaemonsReplacement(t *testing.T) {
	for way, replace := range map[string]func(r *rig.Rig, meanwhile func()){
		"restart": func(r *rig.Rig, meanwhile func()) {
			r.OK("daemon", "restart")
			meanwhile()
		},
		"kill": func(r *rig.Rig, meanwhile func()) {
			r.SignalDaemon(syscall.SIGKILL)
			meanwhile()
			r.StartDaemon()
		},
	} {
		t.Run(way, func(t *testing.T) {
			r := rig.Claude(t)
			r.Configure(jsonx.Object{"agentGraceMs": 60_000})
			agent := r.Up().Named("a").Info().AgentPID
			attach, piped := onTerminal(t, r, "attach", "a"), r.Start("attach", "a")
			attach.sees("Enter sends", "GATE g ALSO WRITE note.txt approved\r")
			attach.sees("Waiting.", "my draft")
			piped.AwaitStdout("Waiting.")

			replace(r, func() { r.Model.Open("g") })
			attach.sees("Passed.", "")
			attach.sees("> my draft", ctrlC)
			attach.sees("[n]o, then Enter", "")
			piped.AwaitStderr("session allow a")

			replace(r, func() {})
			r.OK("session", "rename", "a", "b") // which shows once attach is back
			attach.sees("── b ", "y\r")
			attach.sees("── b ready", ctrlD)
			chat := r.Dial().Find("b")
			chat.Say("SAY the end")
			piped.AwaitStdout("\nthe end")
			piped.Interrupt()

			shown, printed := attach.Exits(0).Text(), piped.Wait()
			for _, once := range []string{"> GATE g", "Waiting.", "Passed.", "Done. Result"} {
				assert.Equal(t, 1, strings.Count(shown, once), "%q in:\n%s", once, shown)
				assert.Equal(t, 1, strings.Count(printed.Stdout, once), "%q in:\n%s", once, printed.Stdout)
			}
			assert.Equal(t, 1, strings.Count(shown, "✓ Write"), shown)
			assert.Equal(t, 1, strings.Count(printed.Stderr, "session allow"), printed.Stderr)
			assert.Equal(t, "approved\n", r.Read(r.Path("note.txt")))
			assert.Equal(t, []string{"completed", "completed"}, endings(t, chat))
			assert.Equal(t, agent, chat.Info().AgentPID)
		})
	}
}

func TestAttachPrintsATallReplyInOrderWhileAnotherStreams(t *testing.T) {
	r := rig.Demo(t)
	r.Up().Named("a")
	attach := onTerminal(t, r, "attach", "a")
	attach.sees("Enter sends", "COUNT 3000 THEN SLEEP 0.1 THEN FLOOD 3200 THEN HANG\r")
	attach.sees("xxx\n\n── a", "/help\r") // which has one free row to go through
	attach.sees("anything after //", "my draft")
	attach.Await("put the cursor behind the draft", func(s *rig.Screen) bool {
		return s.Lines[s.CursorY] == "> my draft" && s.CursorX == len("> my draft")
	})
	require.NoError(t, syscall.Kill(attach.PID(), syscall.SIGHUP))

	left := attach.Exits(0)
	var numbers []string
	for n := range 3000 {
		numbers = append(numbers, strconv.Itoa(n+1))
	}
	shown := left.Text()
	assert.Equal(t, numbers, strings.Fields(strings.Join(regexp.MustCompile(`(?m)^[\d ]+$`).FindAllString(shown, -1), " ")))
	assert.Equal(t, 50, strings.Count(shown, strings.Repeat("x", 63)), "what still streamed is left on the screen, once")
	assert.Equal(t, 1, strings.Count(shown, "/withdraw"))
	assert.Contains(t, shown, "the draft is kept")
	assert.NotContains(t, shown, "── a")
	assert.NotRegexp(t, `\x1b\[(\?1049h|[23]J|\d q)`, attach.Raw(), "no other screen, no clearing and no other cursor")
}

func TestAttachSaysThatOthersWaitAndSendsWhatCameInOneBurst(t *testing.T) {
	r := rig.Demo(t)
	c := r.Up()
	chat := c.Named("a")
	chat.Say("SAY <\x1b]52;c;eA==\a\u009b2J>")
	c.Named("b").Send("BASH make")
	attach := onTerminal(t, r, "attach", "a")
	attach.sees("/help · 1 other waits", "")
	c.Named("c").Send("ASK")
	attach.sees("2 others wait", "")
	r.OK("session", "allow", "b")
	attach.sees("1 other waits", "")
	r.OK("session", "stop", "c", "--purge")
	attach.Lacks("other waits")

	attach.Type("/compact\rSAY after\r/quit\r")
	assert.NotContains(t, attach.Exits(0).Text(), "not sent")
	assert.NotRegexp(t, "\x1b]52|\u009b", attach.Raw())
	assert.Regexp(t, `"/compact".*"SAY after"`, string(jsonx.Must(chat.Log())), "the agent lists that command, and the order is kept")
}

func TestAttachLendsTheTerminalToTheEditor(t *testing.T) {
	r := rig.Demo(t)
	r.Env = append(r.Env, `EDITOR=edit() ( [ -t 0 ] && [ -t 1 ] && echo "your words?" && read -r words && echo "$words" >"$1" ); edit`)
	r.Up().Named("a")
	attach := onTerminal(t, r, "attach", "a")
	attach.sees("Enter sends", rig.Ctrl('g'))
	attach.answer("… your words?", ctrlC)
	attach.sees("the draft is as it was", rig.Ctrl('g'))
	attach.answer("… your words?", "SAY edited\r")
	attach.sees("> SAY edited\nEnter sends", "\r")
	attach.sees("\nedited\n\n── a ready", ctrlC)
	assert.NotContains(t, attach.Exits(0).Text(), "── a", "no frame was left above the editor")
}
