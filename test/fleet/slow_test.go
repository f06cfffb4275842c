package fleet

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// The slow line is c's, and is full both ways. The host b only looks on.
func TestHostOnASlowLineStaysReachable(t *testing.T) {
	a, b, c := trio(t)
	for _, h := range []*host{a, c} {
		h.Dial().Named("long").Say("FLOOD 600000")
	}
	c.Dial().Named("short")
	var watchers []*rig.Client
	for _, h := range []*host{a, b, c} {
		watchers = append(watchers, h.Dial())
		watchers[len(watchers)-1].Do(messages.WatchChats{})
	}
	connections := c.link.connections()
	c.link.throttle(1_000_000, 3_000_000) // 12 s of both ways, well past the silence that loses a host

	var shows []*rig.Command
	for range 5 {
		shows = append(shows, a.Start("show", "c/long"), c.Start("show", "a/long"))
	}
	assert.Equal(t, "between\n", a.OK("send", "c/short", "SAY between"))
	for _, show := range shows {
		result := show.Wait()
		assert.Zero(t, result.Code, result.Stderr)
		assert.GreaterOrEqual(t, strings.Count(result.Stdout, "x"), 600000/64*63)
	}
	for _, watcher := range watchers {
		assert.Empty(t, rig.Events[*messages.FleetChanged](watcher))
	}
	assert.Equal(t, connections, c.link.connections(), "NATS kept its connection")
}
