package talk

import (
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/ask"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestKeysAnswerOnlyWhatHasBeenThereForAGlance(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := New(&tui.Program{}, "a", nil)
		asks := func(ids ...string) {
			c.detail.Pending = nil
			for _, id := range ids {
				request := messages.PermissionRequest{Options: []messages.PermissionOption{{OptionID: "yes", Kind: "allow_once"}}}
				c.detail.Pending = append(c.detail.Pending, messages.PendingPermission{PermissionID: id, Request: request})
			}
			c.Shown()
		}
		yes := func() (notice string) {
			c.Update(tea.KeyPressMsg{Code: 'y', Text: "y"})
			c.Update(tea.KeyPressMsg{Code: tea.KeyEnter})
			return c.notice
		}
		for _, id := range []string{"first", "second"} {
			asks(id)
			assert.Contains(t, yes(), "answer again")
			<-time.After(ask.Glance)
			asks(id)
			assert.Equal(t, client.ErrClosed.Error(), yes(), "it is sent, though to no daemon")
		}
		asks()
		assert.Equal(t, "nothing is asked", yes())
		assert.Empty(t, c.outbox, "a doubled answer is no prompt")
	})
}
