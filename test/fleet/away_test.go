package fleet

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestAPersonWalksAwayFromAFleet(t *testing.T) {
	a, b, c := trio(t)
	events := a.Start("events", "--json", "--since", "1h")
	a.Dial().Named("x").Say("COST 1")
	require.True(t, b.Dial().Named("y").Send("COST 2 THEN LIMIT five_hour 3600 once THEN SAY resumed").Failure().Retryable())
	z := c.Dial().Named("z")
	z.Say("COST 4")
	events.AwaitStdout(`"name":"b/y"`)
	events.AwaitStdout(`"name":"c/z"`)

	page := a.page(false)
	usage, err := page.GetUsage(t.Context(), messages.GetUsage{})
	require.NoError(t, err)
	require.Len(t, usage.Rows, 3)
	assert.Equal(t, []string{"c/z", "b/y", "x"}, []string{usage.Rows[0].Key, usage.Rows[1].Key, usage.Rows[2].Key})
	assert.Equal(t, "c/"+z.ID, usage.Rows[0].SessionID)
	assert.InDelta(t, 7, *usage.TotalUSD, 0.1)
	assert.Contains(t, a.OK("usage", "--json"), `"harness":"b/demo"`)
	assert.Len(t, rig.JSON[messages.UsageReport](a.Rig, "usage", "--by", "harness").Rows, 1)
	assert.Equal(t, usage.TotalUSD, rig.JSON[messages.Away](c.Rig, "away").TotalUSD)
	_, err = page.TestNotify(t.Context(), messages.TestNotify{})
	assert.Equal(t, "notify.origin_refused", reason(t, err))

	c.link.cut()
	z.Say("SAY meanwhile")
	c.link.heal()
	events.AwaitStdout("meanwhile")

	found, err := page.Search(t.Context(), messages.Search{Text: "cost ", Limit: 2})
	require.NoError(t, err)
	require.Len(t, found.Matches, 2)
	assert.Equal(t, []any{"c/" + z.ID, "c/z", "b/y", 3}, []any{found.Matches[0].SessionID, found.Matches[0].Name, found.Matches[1].Name, found.Total})

	c.OK("daemon", "shutdown")
	a.lacks("c", "")
	away := rig.JSON[messages.Away](a.Rig, "away")
	assert.Equal(t, []string{"c"}, away.Unreachable)
	partial := a.Run("search", "cost ")
	assert.Regexp(t, `^b/y\t.*\nx\t.*\n$`, partial.Stdout)
	assert.Contains(t, partial.Stderr, "unreachable, so their chats are missing: c")
	assert.InDelta(t, 3, *away.TotalUSD, 0.1)
	require.Len(t, away.Waiting, 1)
	assert.Equal(t, []string{"b/y", messages.CutOffByLimit}, []string{away.Waiting[0].Name, away.Waiting[0].CutOff})

	a.OK("session", "set", "b/y", "budget=9")
	a.OK("session", "fork", "b/y", "-n", "w")
	assert.Equal(t, "b/y", a.Dial().Find("b/w").Info().Budget.Of)
	a.OK("resume", "b/y", "--now")
	events.AwaitStdout("resumed")

	events.Interrupt()
	var told []string
	for line := range strings.Lines(events.Wait().Stdout) {
		alert := rig.Decode[messages.Alert](t, []byte(line))
		told = append(told, alert.Name+" "+alert.Event)
	}
	assert.ElementsMatch(t, []string{"x done", "b/y limit", "b/y done", "c/z done", "c/z done"}, told)
}
