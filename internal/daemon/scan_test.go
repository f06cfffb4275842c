package daemon_test

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestAChatThatIsSlowToBeListedStillExists(t *testing.T) {
	withTree(t, func(t *tree) {
		const replay = 20 * time.Second
		began := time.Now()
		var crashed atomic.Bool
		t.fault.Store(new(func(self *actor.PID, message any) bool {
			name := self.Id[strings.LastIndexByte(self.Id, '/')+1:]
			switch message.(type) {
			case *mail.Call:
				return strings.HasPrefix(name, "router") && !crashed.Swap(true) && crash(self)
			case *mail.Roster:
				if strings.HasPrefix(name, "session$") {
					<-time.After(replay)
				}
			}
			return false
		}))
		listing := t.start(messages.ListChats{})
		require.NoError(t, listing.Wait(t.Context(), nil))
		assert.Less(t, time.Since(began), replay, "a list does not wait for one chat")

		_, err := t.NewChat(t.Context(), messages.NewChat{Cwd: t.TempDir(), Options: messages.ChatOptions{Name: chat}})
		require.ErrorContains(t, err, "already named")
		var detail messages.Detail
		t.do(messages.GetInfo{SessionID: chat}, &detail)
		assert.Equal(t, chat, detail.Name)
	})
}
