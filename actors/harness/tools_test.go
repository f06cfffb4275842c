package harness

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestNoLeadLacksItsToolsInSilence(t *testing.T) {
	heard := func(kind string, setup mail.Setup, ready agent.Ready) []agent.Event {
		h := harness{setup: &setup, spec: Spec{Harness: messages.Harness{Kind: kind}}}
		return h.checkTools([]agent.Event{ready})
	}
	whole := mail.Setup{Socket: "socket", KeeperCommand: []string{"sh"}}
	assert.Equal(t, []agent.Event{agent.Ready{HostsTools: true}}, heard(messages.KindClaude, whole, agent.Ready{HostsTools: true}))
	assert.Equal(t, []agent.Event{agent.Ready{}}, heard(messages.KindACP, whole, agent.Ready{}))

	assert.Equal(t, "keeper.outdated", heard(messages.KindClaude, whole, agent.Ready{})[0].(agent.StartFailed).Err.Reason())
	embedded := heard(messages.KindACP, mail.Setup{}, agent.Ready{})
	require.Len(t, embedded, 2)
	assert.Contains(t, embedded[1].(agent.Note).Text, "no tools")
}
