package daemon_test

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestLandsOutlastTheActorThatGivesThemTurns(t *testing.T) {
	withTree(t, func(t *tree) {
		main, names := rig.NewRepository(t, t.TempDir()), []string{"a", "b", "c"}
		main.Commit("first")
		for _, name := range names {
			t.inWorktree(name, main).Write(name, name)
		}
		var wishes atomic.Int32
		t.fault.Store(new(func(self *actor.PID, message any) bool {
			_, wished := message.(*mail.RepoWish)
			return wished && wishes.Add(1) == 2 && crash(self) // the first has its turn
		}))
		var lands []*client.Pending
		for _, name := range names {
			land, err := t.Start(t.Context(), messages.Land{SessionID: name, Squash: true})
			require.NoError(t, err)
			lands = append(lands, land)
		}
		for _, land := range lands {
			require.NoError(t, land.Wait(t.Context(), nil))
		}
		assert.Greater(t, wishes.Load(), int32(len(names)), "the new actor was told")
		assert.ElementsMatch(t, []string{"Add a", "Add b", "Add c", "first"}, strings.Split(main.Git("log", "--format=%s"), "\n"))
		assert.Empty(t, main.Git("status", "--porcelain"))
	})
}
