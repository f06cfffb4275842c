package talk

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestTheStatusSaysWhatTheAgentIsBusyWith(t *testing.T) {
	for want, summary := range map[string]messages.Summary{
		"working":         {Turn: &messages.Turn{}, Workflows: 1},
		"compacting":      {Turn: &messages.Turn{}, Activity: "compacting"},
		"2 workflows run": {Status: messages.StatusReady, Workflows: 2},
	} {
		c := Talk{online: true, detail: messages.Detail{Summary: summary}}
		assert.Contains(t, c.Status().Text, want)
	}
}
