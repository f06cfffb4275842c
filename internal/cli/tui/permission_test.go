package tui

import (
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/ask"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestKeysAnswerOnlyWhatHasBeenThereForAGlance(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &chat{}
		asks := func(ids ...string) {
			c.detail.Pending = nil
			for _, id := range ids {
				request := messages.PermissionRequest{Options: []messages.PermissionOption{{OptionID: "yes", Kind: "allow_once"}}}
				c.detail.Pending = append(c.detail.Pending, messages.PendingPermission{PermissionID: id, Request: request})
			}
			c.showAsk()
		}
		yes := func() (notice string) {
			c.press(term.Key{Text: "y"})
			c.press(term.Key{Name: "enter"})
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

func TestAWaitingRequestOlderThanThePageIsPrinted(t *testing.T) {
	c := &chat{Setup: Setup{Out: term.NewConsole(io.Discard, io.Discard, func(string) string { return "" }).Out}}
	page := &messages.Transcript{Rows: []messages.Row{{Permission: &messages.PermissionRow{PermissionID: "new"}}}}
	for _, id := range []string{"old", "new"} {
		request := messages.PermissionRequest{ToolCall: messages.ToolCall{Title: id}}
		page.Session.Pending = append(page.Session.Pending, messages.PendingPermission{PermissionID: id, Request: request})
	}
	c.recallAsks(page)
	assert.Equal(t, []string{"? Permission needed: old"}, c.rows.notes)
}
