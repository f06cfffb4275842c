package talk

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestTheBellIsForNewsAlone(t *testing.T) {
	detail := func(turn, status string, asks ...string) *messages.Detail {
		d := &messages.Detail{Summary: messages.Summary{SessionID: "a", LastTurn: &messages.LastTurn{TurnID: turn, Status: status}}}
		for _, id := range asks {
			d.Pending = append(d.Pending, messages.PendingPermission{PermissionID: id})
		}
		return d
	}
	before := detail("1", messages.TurnCompleted, "p", "q")
	assert.False(t, calls(&messages.Detail{}, before), "the first sight")
	assert.False(t, calls(before, detail("1", messages.TurnCompleted, "q")), "an answer")
	assert.False(t, calls(before, detail("2", messages.TurnCancelled)), "a cancel")
	assert.True(t, calls(before, detail("1", messages.TurnCompleted, "q", "r")), "another request")
	assert.True(t, calls(before, detail("2", messages.TurnFailed)), "another ending")
}
