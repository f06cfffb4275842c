package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

const (
	searchField = `nav search input`
	hits        = `[data-testid=hits][aria-busy=false] [data-testid=hit]`
	hitCount    = `[data-testid=hits][aria-busy=false] [role=status]`
)

// search presses Ctrl+K, and types over what the field holds.
func (p *tab) search(text string) {
	p.t.Helper()
	p.do(chromedp.KeyEvent("k", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	p.do(chromedp.KeyEvent(text))
}

func TestASearchOfAllChatsOpensEachHitAtItsRow(t *testing.T) {
	const markup = `<img src=x onerror=alert(1)>`
	s := serve(t, rig.Demo)
	long, shelved, open := s.trusted("long"), s.trusted("shelved"), s.trusted("open")
	long.Say("SAY begun")
	long.Say("SAY " + strings.Repeat("rare ", 1001))
	long.Say("BASH echo parseWalnut THEN " + strings.Repeat("BIG 1 THEN ", 150) + "SAY rare end")
	shelved.Say("SAY " + markup + " wal**nut** 胡桃")
	s.client.Do(messages.SetArchived{SessionID: shelved.ID, Archived: true})
	p := s.open(open)
	open.Say("SAY a wal**nut** just now")

	p.search("WALNUT")
	p.shows(hitCount, "4 hits")
	p.shows(hits+" .name", "open", "shelved", "long", "long")
	p.shows(hits+" mark", "walnut", "walnut", "Walnut", "Walnut")
	p.await(hits, "shelved", "Archived", "alert(1)>")

	// The chat that is open, an archived one, and a closed call far back in a long one.
	p.enter(false)
	p.marks("walnut", "just now")
	p.search(kb.ArrowDown + kb.ArrowDown + kb.Enter)
	p.marks("walnut", markup)
	p.await(holdup, "This chat is archived")
	p.search(kb.ArrowDown + kb.ArrowDown + kb.Enter)
	p.marks("Walnut", "echo parseWalnut")
	p.shows(findCount, "2 of 3")
	p.await(`[data-found=true] [aria-expanded=true]`)
	p.do(chromedp.KeyEvent(kb.Escape))
	p.lacks(findField)
	p.press("main", "Jump to latest")
	p.inView(replies)
	p.press(`[data-testid=hits] li:nth-child(3)`, "long")
	p.marks("Walnut", "echo parseWalnut")
	s.visit(eval[string](p, `() => location.href`)).marks("Walnut", "echo parseWalnut")

	// Enter outruns the answer, and the hit lies past the matches that Find steps through.
	p.search("rare" + kb.Enter)
	p.marks("rare", "rare end")
	p.shows(findCount, "Past the first 1000")

	// On a phone, where the Enter that ends a composition opens nothing.
	p.resize(400, 800)
	p.press("main", "Show chats")
	p.press("nav", "Clear the search")
	_, err := chromedp.Call(p.ctx, input.ImeSetComposition, input.ImeSetCompositionParams{Text: "open", SelectionStart: 4, SelectionEnd: 4})
	require.NoError(t, err)
	p.await(listedChat("open"))
	_, err = chromedp.Call(p.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "rawKeyDown", Key: "Enter", Code: "Enter", WindowsVirtualKeyCode: 229})
	require.NoError(t, err)
	_, err = chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: "胡桃"})
	require.NoError(t, err)
	p.shows(hits+" mark", "胡桃", "胡桃")
	p.shows("main h1", "long")
	p.press(`[data-testid=hits]`, "shelved")
	p.marks("胡桃", "walnut")

	s.client.Do(messages.Kill{SessionID: shelved.ID, Purge: true})
	p.shows(hitCount, "No hits")
	p.search("big.txt")
	p.shows(hitCount, "150 hits")
	p.press("nav", "Show more hits")
	p.holds(`hits => document.querySelectorAll(hits).length === 100`, hits)
	p.search(kb.ArrowDown + kb.Escape)
	p.lacks(hitCount)
}

func TestASearchShowsItsProgressAndDropsAStaleAnswer(t *testing.T) {
	s := serve(t, rig.Demo)
	s.client.Named("a").Say("SAY one THEN SAY two")
	p := s.visit(s.access.AppURL)
	// The test answers the searches, in an order and at a pace that no daemon can be held to.
	eval[chromedp.Void](p, `() => {
		const send = WebSocket.prototype.send;
		window.asked = [];
		WebSocket.prototype.send = function (data) {
			if (!String(data).includes("_acpmux/search")) return send.call(this, data);
			const {id} = JSON.parse(data);
			asked.push(result => this.dispatchEvent(new MessageEvent("message", {data: JSON.stringify({id, result})})));
		};
	}`)
	answer := func(nth int, found messages.Searched) {
		p.holds(`(nth, found) => { asked[nth]?.(found); return nth in asked }`, nth, found)
	}
	p.write(searchField, "on")
	p.holds(`() => asked.length === 1`)
	p.write(searchField, "two")
	answer(1, messages.Searched{Progress: &messages.Progress{Done: 1, Total: 4}})
	p.shows(hitCount, "No hits so far")
	p.holds(`() => document.querySelector("nav progress").position === 0.25`)
	answer(2, rig.Ask[messages.Searched](s.client, messages.Search{Text: "two"}))
	answer(0, rig.Ask[messages.Searched](s.client, messages.Search{Text: "on"}))
	p.shows(hits+" mark", "two", "two")
	p.lacks("nav progress")
}
