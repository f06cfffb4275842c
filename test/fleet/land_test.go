package fleet

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestLandOnAnotherHost(t *testing.T) {
	near, far := pair(t)
	repo := rig.NewRepository(t, far.Work)
	repo.Commit("first")
	chat := far.Dial().Create(messages.ChatOptions{Name: "x", Worktree: true})
	repo.In(chat.Info().Cwd).Write("new", "work")
	name := far.name + "/x"
	near.lists(name)

	checked := messages.Land{SessionID: name, Check: "true"}
	assert.Equal(t, "check.origin_refused", reason(t, near.page(false).Call(near.Context(), checked, nil)))
	caller, _ := near.inside("boss")
	assert.Equal(t, "permission.person_required", near.DialAs(&caller).Refused(checked).Reason())

	interrupted := near.Start("land", name, "--check", "sleep 604")
	far.AwaitProcess("sleep 604")
	interrupted.Interrupt()
	interrupted.Wait()
	far.AssertGone("sleep 604")

	fails(t, near.Run("land", name, "--check", "cat new; false"), 1, "work\n")
	landed := rig.JSON[messages.Landed](near.Rig, "land", name)
	assert.Equal(t, messages.Landed{SessionID: far.name + "/" + chat.ID, Base: "main", Commit: repo.Git("rev-parse", "main"), Files: 1}, landed)
	assert.Equal(t, "work", repo.Read("new"))
}
