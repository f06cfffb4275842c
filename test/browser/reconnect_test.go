package browser

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// cut drops the tab's connection, and keeps new ones from lasting until mend is called.
func (p *tab) cut() (mend func()) {
	p.t.Helper()
	p.outage.Store(true)
	eval[chromedp.Void](p, `() => { WebSocket.prototype.sendOn = WebSocket.prototype.send; WebSocket.prototype.send = function () { this.close() } }`)
	return func() { eval[chromedp.Void](p, `() => { WebSocket.prototype.send = WebSocket.prototype.sendOn }`) }
}

func TestPageCatchesUpAfterALostConnection(t *testing.T) {
	s := serve(t, rig.Demo)
	chat := s.client.Named("a")
	p := s.open(chat)
	turn := chat.Send("SAY before THEN BASH make THEN COUNT 500")
	p.await(`[data-testid=permission]`)

	mend := p.cut()
	p.send("SAY typed offline")
	p.await(offline)
	p.await(`[data-testid=unsent]`, "Not sent yet", "typed offline")
	s.OK("session", "allow", "a")
	turn.Result()
	s.client.Named("made-meanwhile")

	mend()
	var numbers strings.Builder
	for i := range 500 {
		fmt.Fprint(&numbers, i+1, " ")
	}
	p.shows(replies, "before", strings.TrimSpace(numbers.String()), "typed offline")
	p.shows(bubbles, "SAY before THEN BASH make THEN COUNT 500", "SAY typed offline")
	p.lacks(offline + `, [data-testid=unsent], [data-testid=permission]`)
	p.await(`[data-testid=chat][data-name=made-meanwhile]`)
}

func TestDaemonRestartLeavesNoGapOrRepeat(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			s := serve(t, rig.Demo)
			chat := s.client.Named("a")
			chat.Say("SAY before")
			p := s.open(chat)
			p.send("SLOW 600")
			p.await(replies, "tick1")

			p.outage.Store(true)
			s.SignalDaemon(signal)
			p.await(offline)
			p.send("SAY typed offline")
			p.await(`[data-testid=unsent]`, "Not sent yet")
			p.write(draft, "a draft")

			s.start(s.access.Listen)
			p.await(replies, "typed offline")
			s.OK("send", "a", "SAY after")
			p.await(replies, "after")
			p.idle()
			p.lacks(offline + `, [data-testid=unsent]`)
			p.shows(draft, "a draft")

			ticks, _, _ := strings.Cut(strings.TrimPrefix(s.client.Find("a").Log(record.KindMessageChunk).Text(), "before"), "typed offline")
			p.shows(replies, "before", strings.TrimSpace(ticks), "typed offline", "after")
			p.shows(bubbles, "SAY before", "SLOW 600", "SAY typed offline", "SAY after")
			fresh := s.open(chat)
			fresh.await(replies, "after")
			assert.Equal(t, fresh.texts(rows), p.texts(rows))
		})
	}
}

func TestSendNowStaysIfItFailed(t *testing.T) {
	s := serve(t, rig.Demo)
	p := s.open(s.client.Named("a"))
	p.send("SLEEP 600")
	p.await(tools)
	p.send("urgent words")
	p.await(steers, "Send now")

	p.outage.Store(true)
	s.SignalDaemon(syscall.SIGKILL)
	p.await(offline)
	p.press(steers, "Send now")
	p.await(toast)
	p.await(steers+" button:enabled", "Send now")
}
