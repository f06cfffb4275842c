package fleet

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// The slow line is c's, and is full both ways. The host b only looks on.
func TestHostOnASlowLineStaysReachable(t *testing.T) {
	a, b, c := trio(t)
	a.Dial().Named("long").Say("FLOOD 300000")
	c.Dial().Named("long").Say("FLOOD 600000")
	c.Dial().Named("short")
	var watchers []*rig.Client
	for _, h := range []*host{a, b, c} {
		watchers = append(watchers, h.Dial())
		watchers[len(watchers)-1].Do(messages.WatchChats{})
	}
	connections := c.link.connections()
	c.link.throttle(1_000_000, 3_000_000) // 12 s of both ways, well past the silence that loses a host

	var shows []*rig.Command
	var reads []*client.Pending
	for range 5 {
		read, err := c.Dial().Start(c.Context(), messages.ReadEvents{SessionID: "a/long"})
		require.NoError(t, err)
		shows, reads = append(shows, a.Start("show", "c/long")), append(reads, read)
	}
	assert.Equal(t, "between\n", a.OK("send", "c/short", "SAY between"))
	for _, show := range shows {
		result := show.Wait()
		assert.Zero(t, result.Code, result.Stderr)
		assert.GreaterOrEqual(t, strings.Count(result.Stdout, "x"), 600000/64*63)
	}
	for _, read := range reads {
		var page messages.Page
		require.NoError(t, read.Wait(c.Context(), &page))
		assert.Equal(t, 300000/64, strings.Count(rig.Records(page.Events).Text(), "x\n"))
	}
	for _, watcher := range watchers {
		assert.Empty(t, rig.Events[*messages.FleetChanged](watcher))
	}
	assert.Equal(t, connections, c.link.connections(), "NATS kept its connection")
}
