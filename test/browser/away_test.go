package browser

import (
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestALimitIsShownAndTheTurnGoesOnOnce(t *testing.T) {
	s := serve(t, rig.Demo)
	chat := s.trusted("a")
	p := s.open(chat)
	p.send("LIMIT five_hour 7200 once THEN SAY through")
	p.await(holdup, "The 5-hour limit cut the last turn off. It resets", "(in ")
	p.await(listed("a"), "Limit reached until")
	p.shows(draft, "")

	p.press(holdup, "Go on at the reset")
	p.await(holdup, "The 5-hour limit is reached", "goes on by itself")
	p.shows(status, "Paused")
	p.lacks(working)
	p.press(holdup, "Try now")
	p.await(replies, "through")
	p.idle()
	p.lacks(holdup)
	assert.Len(t, chat.Log(record.KindUserMessage), 1)

	s.client.Do(messages.SetOnLimit{SessionID: chat.ID, OnLimit: messages.OnLimitWait})
	p.send("LIMIT seven_day 200000")
	p.await(holdup, "The weekly limit is reached", "(in 2d 7h)")
	p.press(holdup, "Cancel")
	p.lacks(`[data-tone=paused]`)
	assert.Equal(t, messages.TurnCancelled, chat.Info().LastTurn.Status)
}

func TestWhoeverComesBackIsOfferedWhatTheyMissed(t *testing.T) {
	s := serve(t, rig.Demo)
	p := s.visit(s.access.AppURL)
	s.trusted("done").Say("SAY <i>all</i> done")
	asks := s.client.Named("asks")
	asks.Send("BASH make")
	asks.Pending()
	for _, name := range []string{"one", "two"} {
		s.trusted(name)
		s.Run("send", name, "LIMIT five_hour 7200")
	}
	p.lacks(toast)

	eval[chromedp.Void](p, `() => { localStorage.presentAt = Date.now() - 3_600_000 }`)
	p.do(chromedp.Reload())
	p.await(toast, "While you were away: 3 waiting for you, 1 finished.")
	p.press(toast, "Show")
	p.shows(`.periods [aria-current=true]`, "Since you left")
	p.await(`[aria-label=Finished] li`, "<i>all</i> done", "$0.01")
	p.await(total, "Estimated")
	p.press(".report", "Go on with all 2")
	p.shows(`.report [aria-label="Waiting for you"] a`, "asks")
	p.await(`[aria-label=Paused] h2`, "Paused 2")
	p.press(".report", "asks")
	p.await(`[data-testid=permission]`)
}

// hide minimises the tab's window.
func (p *tab) hide() (show func()) {
	p.t.Helper()
	window, err := chromedp.Call(p.ctx, browser.GetWindowForTarget, browser.GetWindowForTargetParams{})
	require.NoError(p.t, err)
	set := func(state browser.WindowState, visible bool) {
		_, err := chromedp.Call(p.ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: visible})
		require.NoError(p.t, err)
		_, err = chromedp.Call(p.ctx, browser.SetWindowBounds, browser.SetWindowBoundsParams{WindowID: window.WindowID, Bounds: &browser.Bounds{WindowState: state}})
		require.NoError(p.t, err)
		p.holds(`visible => document.hidden !== visible`, visible)
	}
	set("minimized", false)
	return func() { set("normal", true) }
}

// permit answers for the person whether the page may notify.
func (s *site) permit(p *tab, setting browser.PermissionSetting) {
	s.t.Helper()
	tab := chromedp.FromContext(p.ctx)
	_, err := cdp.Call(p.ctx, tab.Browser, browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: "notifications"}, Setting: setting, BrowserContextID: tab.BrowserContextID,
	})
	require.NoError(s.t, err)
}

// noteNotifications keeps those that the tab shows, for notified.
func (p *tab) noteNotifications() {
	eval[chromedp.Void](p, `() => {
		window.shown = [];
		window.Notification = class extends Notification { constructor(...given) { super(...given); shown.push(this) } };
	}`)
}

func (p *tab) notified(want ...string) {
	p.t.Helper()
	until(p, func(t assert.TestingT, got []string) { assert.Equal(t, append([]string{}, want...), got) },
		`() => shown.filter(({tag}) => tag !== "on").map(({title, body}) => title + " | " + body)`)
}

func TestOneTabNotifiesOfWhatNobodyLooksAt(t *testing.T) {
	s := serve(t, rig.Demo)
	a := s.trusted("a")
	s.client.Do(messages.Detach{SessionID: a.ID})
	s.trusted("b")
	s.trusted("c")
	first := s.open(a)
	first.noteNotifications()
	first.press(".sidebar", "Notifications are off")
	s.permit(first, "denied")
	first.await(`dialog [role=status]`, "The browser blocks them")
	s.permit(first, "granted")
	first.press("dialog", "Turn on")
	first.await(`dialog [role=status]`, "They are on")
	first.press("dialog", "Close")
	first.holds(`() => "told" in localStorage`)
	second := s.visit(s.access.AppURL)
	second.noteNotifications()
	second.await(`[aria-label="Notifications are on"]`)

	first.send("SAY seen")
	first.shows(replies, "seen")
	first.idle()
	show := first.hide()
	require.Eventually(t, func() bool { return a.Info().Attached == 0 }, rig.Patience, rig.Poll, "a hidden tab still looks")
	s.OK("send", "--no-wait", "a", "SAY <b>unseen</b>")
	first.notified("a | Finished: <b>unseen</b>")
	second.await(listed("a"), "unseen")
	second.notified()
	show()
	first.shows(replies, "seen", "<b>unseen</b>")

	// The second tab takes over, though it has no daemon while the first goes and two chats finish.
	mend := second.cut()
	second.await(offline)
	first.do(chromedp.Navigate("about:blank"))
	for _, name := range []string{"b", "c"} {
		s.OK("send", "--no-wait", name, "SAY "+name)
		s.OK("wait", name)
	}
	mend()
	second.notified("News from 2 chats | b finished: b\nc finished: c")
	eval[chromedp.Void](second, `() => { shown[0].dispatchEvent(new Event("click")) }`)
	second.await(`[aria-label=Finished] li[data-name=c]`)
}
