package agents

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

func leadsAHelper(t *testing.T, s scene) {
	before := s.chat.Info()
	script := `MCP acpmux spawn_chat {"prompt":"SAY quince","name":"helper","harness":"demo"} THEN MCP acpmux wait_for THEN GATE led`
	turn := s.chat.Send(script)
	s.chat.Await(record.KindSteerRead, "result:") // the chat has seen it in the call's output
	s.rig.Model.Open("led")
	turn.Result()
	runs := s.rig.Model.Requests()
	assert.True(t, s.rig.Model.Saw("Result of your helper helper (completed)"), "%q", runs[len(runs)-1].Results)

	s.chat.Say("SAY next")
	assert.Equal(t, before.TurnCount+2, s.chat.Info().TurnCount, "a result that was read opens no turn")
	assert.Empty(t, s.chat.Log(record.KindPermissionRequest).After(before.LastSeq))
}
