package e2e

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestAwaySaysWhatHappenedAndWhatToDoAndChangesNothing(t *testing.T) {
	r := rig.Demo(t)
	c := r.Up()
	assert.Regexp(t, `^Nothing waits for you.*\nEstimated cost since .*: \$0\.00\n$`, r.OK("away"))
	for name, script := range map[string]string{"asks": "ASK", "done": "COST 2 THEN SAY <\x1b[2J>", "limited": "LIMIT five_hour 3600"} {
		r.OK("new", "-d", "-m", "demo", "-n", name, script)
	}
	c.Do(messages.Wait{Sessions: []string{"asks", "done", "limited"}, All: true})

	shown := r.OK("away")
	for _, line := range []string{
		`Waiting for you\n(\t.*\n)?\tasks\t.*\tasks: Which colour\?\n`, `\tlimited\t.*the 5-hour limit.* until `,
		`session allow asks --answer`, `go on: acpmux-actors resume limited\n`, `Finished\n\tdone\t.*\t\$2\.\d\d\tfinished: .*<␛\[2J>\n`,
	} {
		assert.Regexp(t, line, shown)
	}
	away := rig.JSON[messages.Away](r, "away")
	require.Len(t, away.Finished, 1)
	assert.True(t, away.Finished[0].Unread, "the first summary has marked nothing as read")
	assert.Equal(t, rig.JSON[messages.UsageReport](r, "usage").TotalUSD, away.TotalUSD)

	later := rig.Ask[messages.Away](c, messages.GetAway{Since: away.Finished[0].At + 60_000})
	assert.Len(t, later.Waiting, 2, "however long ago")
	assert.Empty(t, later.Finished)
	assert.Contains(t, c.Refused(messages.GetAway{Since: -1}).Message, "since")
}

func TestEventsHaveNoGapAndNoRepeatAcrossDaemons(t *testing.T) {
	r := rig.Demo(t)
	r.Configure(jsonx.Object{"agentGraceMs": 60_000})
	r.Up().Named("a").Say("SAY one")
	events := r.Start("events", "--since", "1h")
	events.AwaitStdout("one")
	r.OK("daemon", "restart")
	r.OK("send", "a", "SAY two\x1b[2J")
	events.AwaitStdout("two")

	r.Signal(events.PID(), syscall.SIGSTOP) // so that it has to catch up
	r.SignalDaemon(syscall.SIGKILL)
	r.Up().Find("a").Say("SAY three")
	r.Signal(events.PID(), syscall.SIGCONT)
	events.AwaitStdout("three")
	r.Dial().Find("a").Send("BASH make")
	events.AwaitStdout("make")

	events.Interrupt()
	result := events.Wait()
	assert.Zero(t, result.Code)
	assert.Empty(t, result.Stderr)
	assert.Regexp(t, `^\S+\tdone\ta\tfinished: one\n\S+\tdone\ta\tfinished: two␛\[2J\n\S+\tdone\ta\tfinished: three\n\S+\tpermission\ta\tneeds permission: make\n$`, result.Stdout)
}

func TestEventsEndAsSoonAsTheirReaderHas(t *testing.T) {
	r := rig.Demo(t)
	r.Up()
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	defer writer.Close()
	events := exec.CommandContext(r.Context(), rig.Binary(), "events", "--json")
	events.Env, events.Stdout = r.Env, writer
	require.NoError(t, events.Start())
	require.NoError(t, reader.Close())
	assert.NoError(t, events.Wait())
}

func TestAttachRingsSetsTheTitleAndLooksOnlyWithTheFocus(t *testing.T) {
	const focus, blur = "\x1b[I", "\x1b[O"
	titled := func(state string) string { return "\x1b]2;a · " + state + "\a" }
	r := rig.Demo(t)
	c := r.Up()
	c.Named("a").Say("COST 2 THEN SAY history")
	c.Do(messages.Detach{SessionID: "a"})
	c.Do(messages.WatchAlerts{})
	alerted := func(event string, seen bool) {
		rig.Await(c, func(alert *messages.Alert) bool { return alert.Event == event && alert.Seen == seen })
	}

	attach := onTerminal(t, r, "attach", "a")
	signals := func(state string, bells int, keys string) {
		attach.Await("signal "+state, func(s *rig.Screen) bool { return s.Title == "a · "+state && s.Bells == bells })
		attach.Type(keys)
	}
	signals("done", 0, "BASH make\r")
	signals("needs you", 1, blur)
	alerted(messages.AlertPermission, true)
	alerted(messages.AlertPermission, false)
	r.OK("session", "allow", "a")
	signals("done", 2, focus+"LIMIT five_hour 3600 once THEN SAY at last\r")
	alerted(messages.AlertLimit, true)
	shown := attach.Shows("/resume goes on with it").Text()
	attach.Type("/resume\r")
	attach.sees("── a waits out the 5-hour limit until", "/resume\r")
	signals("done", 4, ctrlC)

	raw := attach.end(0)
	assert.Equal(t, 4, attach.Screen().Bells)
	assert.Regexp(t, `(?s)\x1b\[22;0t.*\x1b\[\?1004l.*\x1b\[23;0t`, raw)
	assert.Empty(t, attach.Screen().Title, "for a terminal that has not kept its own")
	assert.Contains(t, raw, titled("paused"))
	assert.Contains(t, shown, "est. $2.")
	assert.Equal(t, 1, strings.Count(attach.Screen().Text(), "> BASH make\n"), "a change of focus prints no row again")
}
