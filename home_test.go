package acpmux_test

import (
	"os"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acpmux "github.com/acpmux-actors/acpmux-actors"
	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestAnEmbeddedDaemonMendsItsSocketAndStopsWithoutItsHome(t *testing.T) {
	for name, hasSocket := range map[string]bool{"with a socket": true, "without": false} {
		t.Run(name, func(t *testing.T) {
			cfg := configure(t)
			if !hasSocket {
				cfg.Socket = ""
			}
			d, err := acpmux.Spawn(newSystem().Root, cfg, zerolog.Nop())
			require.NoError(t, err)
			c, err := d.Connect(t.Context(), client.Options{})
			require.NoError(t, err)
			defer c.Close()
			require.NoError(t, c.Call(t.Context(), messages.NewChat{Cwd: t.TempDir(), Options: messages.ChatOptions{Name: "one"}}, nil))
			info, err := c.GetInfo(t.Context(), messages.GetInfo{SessionID: "one"})
			require.NoError(t, err)
			require.NotZero(t, info.AgentPID)

			if hasSocket {
				require.NoError(t, os.Remove(cfg.Socket))
				require.Eventually(t, func() bool {
					again, err := client.Dial(t.Context(), cfg.Socket, client.Options{})
					return err == nil && again.Close() == nil
				}, patience, 10*time.Millisecond)
			}

			require.NoError(t, os.RemoveAll(cfg.Home))
			select {
			case <-d.Done():
			case <-time.After(patience):
				require.FailNow(t, "the daemon did not stop")
			}
			assert.ErrorContains(t, d.Err(), "was deleted or moved")
			_, running := proc.Running(info.AgentPID)
			assert.False(t, running)
		})
	}
}
