package browser

import (
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

const (
	askingCard = `[data-testid=permission]`
	chatMenu   = `.menu:popover-open`
)

func listedChat(name string) string { return `[data-testid=chat][data-name="` + name + `"]` }

// pressTwice is a double click between whose clicks the page moves on, until slid returns.
func (p *tab) pressTwice(scope, name string, slid func()) {
	p.t.Helper()
	eval[chromedp.Void](p, `() => addEventListener("pointerup", e => window.clickedAt = [e.clientX, e.clientY], {once: true})`)
	p.press(scope, name)
	slid()
	at := eval[[]float64](p, `() => window.clickedAt`)
	p.do(chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(2)))
}

// under waits until the selector finds what lies where pressTwice began.
func (p *tab) under(selector string) {
	p.t.Helper()
	p.holds(`selector => !!document.elementFromPoint(...window.clickedAt)?.closest(selector)`, selector)
}

// tap touches the last element that the selector finds. Its time is given, so that a slow machine cannot part two taps.
func (p *tab) tap(selector string, at time.Time) {
	p.t.Helper()
	x, y := p.centre(selector)
	eval[chromedp.Void](p, `() => { window.tapped = false; addEventListener("mouseup", () => window.tapped = true, {once: true, capture: true}) }`)
	for _, touch := range []input.DispatchTouchEventParams{
		{Type: input.DispatchTouchEventTypeTouchStart, TouchPoints: []*input.TouchPoint{{X: x, Y: y}}},
		{Type: input.DispatchTouchEventTypeTouchEnd, TouchPoints: []*input.TouchPoint{}},
	} {
		touch.Timestamp = stamp(at)
		_, err := chromedp.Call(p.ctx, input.DispatchTouchEvent, touch)
		require.NoError(p.t, err)
	}
	p.holds(`() => window.tapped`)
}

func stamp(at time.Time) input.TimeSinceEpoch {
	return input.TimeSinceEpoch(float64(at.UnixMicro()) / 1e6)
}

func (p *tab) resize(width, height int64) {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: width, Height: height, DeviceScaleFactor: 1})
	require.NoError(p.t, err)
	p.holds(`width => innerWidth === width`, width)
}

func (p *tab) focusOn(selector string) {
	p.t.Helper()
	p.holds(`selector => { document.querySelector(selector)?.focus(); return document.activeElement.matches(selector) }`, selector)
}

func TestAPressActsOnWhatWasSeenOnce(t *testing.T) {
	s := serve(t, rig.Demo)
	chat := s.client.Named("a")
	chat.Say("FLOOD 8000") // so that each card comes at the foot of the window, where the last one was
	p := s.open(chat)

	// Allow: by a double click, a click on a card that has only just come, a double tap, and a key that is held.
	turn := chat.Send("BASH one THEN BASH two THEN BASH three THEN BASH four THEN BASH five")
	p.pressTwice(askingCard, "Allow", func() {
		p.await(askingCard, "two")
		p.under(askingCard + " button")
	})
	p.do(chromedp.KeyEvent(kb.Shift)) // that gesture is over, and the pointer rests on Allow
	aimed := time.Now()
	s.OK("session", "allow", "a")
	p.await(askingCard, "three")
	p.await(askingCard + " .primary:hover")
	at := eval[[]float64](p, `() => window.clickedAt`)
	p.do(chromedp.MouseClickXY(at[0]+2, at[1], func(click *input.DispatchMouseEventParams) { click.Timestamp = stamp(aimed) })) // no hand is quite still
	// Without a key between them, a quick tap would be the second of that click.
	p.do(chromedp.KeyEvent(kb.Shift))
	tapped := time.Now()
	p.tap(askingCard+" .primary", tapped)
	p.await(askingCard, "four")
	p.tap(askingCard+" .primary", tapped.Add(200*time.Millisecond))
	p.focusOn(askingCard + " .primary")
	p.enter(false)
	p.await(askingCard, "five")
	p.focusOn(askingCard + " .primary")
	p.enter(true)
	p.press(askingCard, "Reject")
	turn.Result()
	p.await(`[data-testid=answered][data-outcome=rejected]`, "five")

	// A queue's Remove and Save, and the turn's Cancel.
	turn = chat.Send("HANG")
	for _, text := range []string{"SAY 1", "SAY 2", "SAY 3"} {
		chat.Send(text)
	}
	p.await(queuedRows, "SAY 3")
	p.pressTwice(queuedRows+":last-child", "Remove", func() {
		p.holds(`rows => document.querySelectorAll(rows).length === 2`, queuedRows)
		p.under(`[aria-label=Remove]`)
	})
	p.press(queuedRows+":last-child", "Edit")
	p.write(queueEditor, "SAY two")
	p.pressTwice(queuedRows, "Save", func() {
		p.lacks(queueEditor)
		p.await(queuedRows, "SAY two")
	})
	p.shows(queuedWords, "SAY 1", "SAY two")
	p.pressTwice(composer, "Cancel turn", func() {
		turn.Result()
		chat.Await(record.KindMessageChunk, "two")
		turn = chat.Send("HANG")
		p.await(bubbles, "SAY two")
		p.await(working)
		p.under(`[aria-label="Cancel turn"]`)
	})
	p.send("SAY steered") // it follows whatever the second click sent
	p.await(steers)
	assert.Equal(t, messages.StatusRunning, chat.Info().Status)
	p.press(composer, "Cancel turn")
	turn.Result()

	// A workflow's Stop.
	flows := s.client.Named("flows")
	flows.Say("WORKFLOW audit secs=600")
	flows.Say("WORKFLOW audit secs=600")
	p.press("nav", "Workflows")
	p.shows(running+" .origin a", "flows", "flows")
	p.pressTwice(running, "Stop", func() { p.shows(running+" .origin a", "flows") })

	// The chat shows that one still runs, and warns before it is stopped.
	p.press(listedChat("flows"), "flows")
	p.shows(status, "1 workflow running")
	p.shows(listedChat("flows")+" [data-testid=runs]", "1")
	for _, action := range []string{"Delete", "Stop"} {
		p.press(listedChat("flows"), "Actions for")
		p.press(chatMenu, action)
		p.await(`dialog [data-testid=ends-workflows]`, "1 running workflow")
		p.press("dialog", map[string]string{"Delete": "Cancel", "Stop": "Stop"}[action])
		p.lacks("dialog")
	}
	p.shows(status, "Stopped")
	p.lacks(`[data-testid=runs]`)
}

func TestKeysAndMenusReachOnlyWhatWasChosen(t *testing.T) {
	s := serve(t, rig.Demo)
	exact := s.client.Named("fix")
	exact.Say("SAY old")
	for _, name := range []string{"fix-b", "fix-c", "fix-d", "fix-e"} {
		s.client.Named(name)
	}
	chat := s.client.Named("fix-a")
	p := s.open(chat)

	// Arrows pass approve-all on their way to deny-all.
	const policy = `select[aria-label=Policy]`
	before := chat.Info()
	p.focusOn(policy)
	p.do(chromedp.KeyEvent(kb.ArrowDown + kb.Escape))
	p.holds(`policy => document.querySelector(policy).value === "ask"`, policy)
	p.do(chromedp.KeyEvent(kb.ArrowDown + kb.ArrowDown + kb.ArrowDown + kb.ArrowDown + kb.Enter))
	p.await(`.picker[data-reached=false] > span`, "Deny all")
	assert.Len(t, chat.Log().After(before.LastSeq), 1, "one policy was set")
	assert.Equal(t, messages.PolicyDenyAll, chat.Info().Policy)

	// The exact name is the oldest chat, and far down a short list.
	p.resize(400, 360)
	p.write(draft, "not for sending")
	p.do(chromedp.KeyEvent("k", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	p.do(chromedp.KeyEvent("fix" + kb.Enter))
	p.shows("main h1", "fix")
	p.await(draft + ":focus")
	assert.Empty(t, chat.Info().LastPrompt)
	p.press("main", "Show chats")
	p.inView(listedChat("fix"))

	// A menu names its chat while the rows move, and a press outside it only closes it.
	p.resize(400, 800)
	p.press(listedChat("fix-c"), "Actions for")
	exact.Say("SAY up")
	p.await(`[data-testid=chat]:first-child`, "SAY up")
	p.shows(chatMenu+" h2", "fix-c")
	p.await(listedChat("fix-c") + `[data-menu=true]`)
	p.tap(listedChat("fix-a")+" .dot", time.Now())
	p.lacks(chatMenu)
	p.press(listedChat("fix"), "Actions for")
	p.shows("main h1", "fix")

	chat.Say("SAY newer")
	p.press(chatMenu, "Fork")
	p.shows("main h1", "fix-fork")
	p.await(listedChat("fix-fork") + ":first-child")
}
