package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestClaudeIsWatchedAndTakenOverFromTheCommandLine(t *testing.T) {
	r := rig.Claude(t)
	c, o := r.Up(), startOutsider(t, r, filepath.Join(r.UserHome, ".claude"))
	c.Create(messages.ChatOptions{Name: "pat", Harness: "demo"})
	o.say("one", "Echo: one")
	assertFailed(t, r.Run("adopt", o.id, "--json"), 2, "adopt.live")
	assert.Equal(t, "seen\n", r.OK("adopt", o.id, "--watch", "-n", "seen"))
	assert.Equal(t, "> one\n\nEcho: one\n", r.OK("show", "seen"))

	attach, piped := onTerminal(t, r, "attach", "seen"), r.Start("attach", "seen")
	attach.sees("read-only until /take-over", "hello\r")
	attach.sees("> hello\nnot sent: ", ctrlC)
	o.say(`<agent-message from="pat">two</agent-message>`, "Echo: <agent-message")
	attach.sees("╭ from pat\n│ two", ctrlC)
	attach.end(0)
	piped.AwaitStdout("\npat > two\n")
	piped.Interrupt()
	piped.Wait()

	assertFailed(t, r.Run("session", "take-over", "seen", "--json"), 2, "adopt.live")
	r.OK("session", "take-over", "seen", "--if-live", "fork")
	assert.Equal(t, "Echo: three\n", r.OK("send", "-q", "seen", "three"))
	assert.True(t, r.Model.Runs("three")[0].Contains("Echo: one"))
}

func TestClaudeNeverSeesASteerTakenBackInAttach(t *testing.T) {
	r := rig.Claude(t)
	chat := r.Up().Create(messages.ChatOptions{Name: "a", Policy: messages.PolicyApproveAll})
	attach := onTerminal(t, r, "attach", "a")
	attach.sees("Enter sends", "BASH until [ -e go ]; do sleep 0.05; done\r")
	attach.sees("• until", "regretted\r")
	attach.sees("not read yet", ctrlX)
	attach.sees("> regretted\ntaken back", ctrlC+"meant\r")
	attach.sees("> meant\n  ◷ not read yet", "")
	r.Write(r.Path("go"), "")
	attach.sees("── a ready", ctrlC)

	shown := attach.Exits(0).Text()
	assert.Contains(t, shown, "Steer: meant")
	assert.NotContains(t, shown, "regretted")
	assert.Len(t, chat.Log(record.KindSteerWithdrawn), 1)
}
