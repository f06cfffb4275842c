package bridge

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestClaudeTellsTheEditorOfABrokenReply(t *testing.T) {
	e := startEditor(t, rig.Claude(t))
	assert.Equal(t, "end_turn", e.stopReason(e.prompt(e.create(), "BREAK some long reply")))
	assert.Regexp(t, `^some \n\n> The reply broke off.*\n\nsome long reply$`, e.text())
}
