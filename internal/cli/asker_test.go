package cli

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/ask"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestTheKeyboardIsHeardOnlyAfterAGlanceAtEachRequest(t *testing.T) {
	master, tty, err := pty.Open()
	require.NoError(t, err)
	defer master.Close()
	defer tty.Close()
	synctest.Test(t, func(t *testing.T) {
		k := (&app{Console: term.NewConsole(tty, tty, func(string) string { return "" }), process: process{stdin: tty}}).newAsker(messages.Summary{})
		for _, id := range []string{"first", "second"} {
			k.waiting = []*ask.Dialog{{PendingPermission: messages.PendingPermission{PermissionID: id}}}
			k.ask()
			k.ask()
			assert.Nil(t, k.typed, id)
			<-time.After(ask.Glance)
			k.ask()
			assert.NotNil(t, k.typed, id)
			k.hush()
		}
	})
}
