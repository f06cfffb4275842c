package browser

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/test/internal/journal"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// Selectors of what the page shows.
const (
	status   = `[data-testid=status]`
	rows     = `[data-testid=row]`
	replies  = rows + `[data-kind=reply]`
	bubbles  = `[data-testid=bubble]`
	tools    = `[data-testid=tool]`
	steers   = `[data-testid=steer]`
	composer = `[data-testid=composer]`
	draft    = composer + ` textarea`
	working  = `[data-testid=working]`
	offline  = `[data-testid=offline]`
	toast    = `[data-testid=toast]`
)

// tab is one tab of the page. It fails the test on anything that the page must never do.
type tab struct {
	t      *testing.T
	ctx    context.Context
	origin string
	faults journal.Journal[string]
	// received counts the bytes that came over the WebSocket.
	received atomic.Int64
	// outage excuses failed connections.
	outage atomic.Bool
	// provoked excuses every fault.
	provoked atomic.Bool
}

func (s *site) visit(url string) *tab {
	s.t.Helper()
	p := &tab{t: s.t, origin: "http://" + s.access.Listen + "/"}
	// A window of its own keeps it drawing while another tab is in use.
	ctx, closeTab := chromedp.NewContext(s.profile, chromedp.WithNewWindow(true), chromedp.WithListener(p.hear))
	p.ctx = ctx
	s.t.Cleanup(func() {
		defer closeTab()
		text := eval[string](p, `() => document.body.innerText`) // its answer follows every earlier event
		if !p.provoked.Load() {
			assert.Empty(s.t, p.faults.All(), "the page misbehaved")
		}
		if s.t.Failed() {
			s.t.Logf("the page ends:\n%s", text[max(0, len(text)-3000):])
		}
	})
	_, err := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	require.NoError(s.t, err)
	if s.bulky {
		_, err = chromedp.Call(ctx, network.Disable, cdp.Empty{})
		require.NoError(s.t, err)
	}
	p.do(chromedp.Navigate(url))
	p.await(`[data-link=online]`)
	return p
}

func (p *tab) hear(event any) {
	switch e := event.(type) {
	case *runtime.EventExceptionThrown, *runtime.EventConsoleAPICalled, *page.EventJavascriptDialogOpening:
		p.faults.Add(fmt.Sprintf("%T %s", e, jsonx.Must(e)))
	case *log.EventEntryAdded: // breaches of the content security policy come here
		if e.Entry.Level == "error" && (e.Entry.Source != "network" || !p.outage.Load()) {
			p.faults.Add(e.Entry.Text + " " + e.Entry.URL)
		}
	case *network.EventRequestWillBeSent:
		if url := e.Request.URL; !strings.HasPrefix(url, p.origin) && !strings.HasPrefix(url, "data:") {
			p.faults.Add("requested " + url)
		}
	case *network.EventWebSocketFrameReceived:
		p.received.Add(int64(len(e.Response.PayloadData)))
	}
}

func run[T any](p *tab, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(p.ctx, rig.Patience)
	defer cancel()
	return chromedp.Run(ctx, action)
}

func (p *tab) do(action chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	_, err := run(p, action)
	require.NoError(p.t, err)
}

func calling[T any](function string, args ...any) chromedp.Action[T] {
	return chromedp.Evaluate[T](fmt.Sprintf("(%s)(...%s ?? [])", function, jsonx.Must(args)), chromedp.EvalAwaitPromise)
}

// eval calls a function in the page.
func eval[T any](p *tab, function string, args ...any) T {
	p.t.Helper()
	value, err := run(p, calling[T](function, args...))
	require.NoError(p.t, err)
	return value
}

// until calls a function in the page until its result passes a check, and returns that result.
func until[T any](p *tab, check func(assert.TestingT, T), function string, args ...any) T {
	p.t.Helper()
	var value T
	require.EventuallyWithT(p.t, func(t *assert.CollectT) {
		var err error
		value, err = run(p, calling[T](function, args...))
		require.NoError(t, err)
		check(t, value)
	}, rig.Patience, rig.Poll, "waiting on %q", args)
	return value
}

const readTexts = `selector => [...document.querySelectorAll(selector)].map(e => (e.matches("textarea") ? e.value : e.textContent).trim())`

func (p *tab) texts(selector string) []string {
	p.t.Helper()
	return eval[[]string](p, readTexts, selector)
}

// shows waits until the selector finds exactly these texts.
func (p *tab) shows(selector string, want ...string) {
	p.t.Helper()
	until(p, func(t assert.TestingT, got []string) { assert.Equal(t, append([]string{}, want...), got) }, readTexts, selector)
}

// lacks waits until the selector finds nothing.
func (p *tab) lacks(selector string) {
	p.t.Helper()
	p.shows(selector)
}

// await waits until the selector finds an element that holds all the parts.
func (p *tab) await(selector string, parts ...string) {
	p.t.Helper()
	holdsAll := func(text string) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
	}
	until(p, func(t assert.TestingT, got []string) {
		assert.True(t, slices.ContainsFunc(got, holdsAll), "none of %.500q holds %q", got, parts)
	}, readTexts, selector)
}

// holds waits until a function in the page returns true.
func (p *tab) holds(function string, args ...any) {
	p.t.Helper()
	until(p, func(t assert.TestingT, got bool) { assert.True(t, got, function) }, function, args...)
}

// inView waits until the last element that the selector finds is on screen and uncovered.
func (p *tab) inView(selector string) {
	p.t.Helper()
	p.holds(`selector => {
		const element = [...document.querySelectorAll(selector)].at(-1), box = element?.getBoundingClientRect();
		return !!box && element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
	}`, selector)
}

// press clicks the button, link or label within scope whose name starts with name, once it is enabled, still and uncovered.
func (p *tab) press(scope, name string) {
	p.t.Helper()
	at := until(p, func(t assert.TestingT, at []float64) { assert.NotEmpty(t, at, "nothing to press") }, `async (scope, name) => {
		const control = [...document.querySelectorAll(scope + " :is(button, a, label):not(:disabled, [aria-busy=true])")]
			.find(e => (e.ariaLabel ?? e.textContent).trim().startsWith(name));
		if (!control) return [];
		control.scrollIntoView({block: "nearest"});
		const centre = async () => {
			await new Promise(requestAnimationFrame);
			const box = control.getBoundingClientRect();
			return [box.x + box.width / 2, box.y + box.height / 2];
		};
		const before = await centre(), at = await centre();
		return String(before) === String(at) && control.contains(document.elementFromPoint(...at)) ? at : [];
	}`, scope, name)
	// A pointer that rests may be in a double click. The page sees it move only within the window.
	p.do(chromedp.MouseEvent(chromedp.MouseMoved, at[0], at[1]+math.Copysign(40, 100-at[1])))
	p.do(chromedp.MouseClickXY(at[0], at[1]))
}

// write replaces the text of a field.
func (p *tab) write(field, text string) {
	p.t.Helper()
	p.await(field)
	eval[chromedp.Void](p, `selector => { const field = document.querySelector(selector); field.focus(); field.select() }`, field)
	_, err := chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: text})
	require.NoError(p.t, err)
}

// enter presses Enter as a keyboard does, in one event, which repeats while the key is held.
func (p *tab) enter(repeat bool) {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{
		Type: kb.KeyDown, Key: "Enter", Code: "Enter", Text: "\r", WindowsVirtualKeyCode: 13, AutoRepeat: &repeat,
	})
	require.NoError(p.t, err)
}

// send sends a message from the composer.
func (p *tab) send(text string) {
	p.t.Helper()
	p.write(draft, text)
	p.enter(false)
}

// idle waits until the page shows that the turn is over.
func (p *tab) idle() {
	p.t.Helper()
	p.await(status + `[data-status=ready]`)
	p.lacks(working)
}
