package fleet

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestAnotherHostsConflictsGoByItsNames(t *testing.T) {
	a, b := pair(t)
	rig.NewRepository(t, b.Work).Commit("first")
	near, far := a.Dial(), b.Dial()
	near.Do(messages.WatchChats{})
	for _, name := range []string{"x", "y"} {
		far.Create(messages.ChatOptions{Name: name, Worktree: true, Policy: messages.PolicyApproveAll}).Say("SAVE f " + name)
	}
	row := rig.Await(near, func(e *messages.ChatChanged) bool { return e.Session.Name == "b/x" && e.Session.Conflicts != nil }).Session
	assert.Equal(t, []messages.Conflict{{SessionID: near.Find("b/y").Info().SessionID, Name: "b/y", Files: []string{"f"}}}, row.Conflicts)
	assert.Equal(t, row.Conflicts, near.Find("b/x").Info().Conflicts)
}
