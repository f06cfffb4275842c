package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

const transcriptScroller = `.transcript .scroller`

func (p *tab) countsWhatIsMarked() {
	p.t.Helper()
	p.holds(`count => document.querySelector(count).textContent.endsWith(" of " + CSS.highlights.get("match")?.size)`, findCount)
}

func TestFindFollowsWhatIsDrawn(t *testing.T) {
	s := serve(t, rig.Demo)
	chat := s.client.Named("a")
	chat.Say("AGENT 0.01 inspect the pantry THEN BIG 3 THEN COUNT 1000")
	p := s.open(chat)
	p.press("main", "Find in chat")

	p.write(findField, "inspect the pantry")
	p.await(findCount, "1 of ")
	p.press("search", "Next match")
	p.marks("inspect the pantry", "Completed")
	p.countsWhatIsMarked()

	p.write(findField, "walnut")
	p.shows(findCount, "No matches")
	chat.Send("SAY walnut THEN BASH make THEN HISTORY THEN SLEEP 600")
	p.shows(findCount, "1 of 2")
	chat.Pending()
	s.OK("session", "allow", "a")
	p.shows(findCount, "1 of 3")
	p.countsWhatIsMarked()
	p.await(working)

	// The only match is in a row that is then closed and scrolled away.
	p.write(findField, "xxx")
	p.shows(findCount, "1 of 1")
	p.marks("xxx", "big.txt")
	p.press(`[data-found=true] .fold`, "")
	p.lacks(`[data-found=true] ` + results)
	eval[chromedp.Void](p, `scroller => document.querySelector(scroller).scrollTo(0, 1e6)`, transcriptScroller)
	p.press("search", "Next match")
	p.marks("xxx", "big.txt")

	p.write(findField, "walnut")
	p.shows(findCount, "1 of 3")
	p.pressTwice("search", "Next match", func() { p.shows(findCount, "2 of 3") })
	p.shows(findCount, "3 of 3")
}

func TestAReconnectKeepsThePlace(t *testing.T) {
	s := serve(t, rig.Demo)
	s.bulky = true
	chat := s.client.Named("a")
	chat.Say(strings.Repeat("BIG 20000 THEN ", 200) + "SAY the end")
	p := s.open(chat)
	p.await(replies, "the end")
	p.holds(`(scroller, tools) => {
		document.querySelector(scroller).scrollTo(0, 0);
		return document.querySelectorAll(tools).length === 200;
	}`, transcriptScroller, tools)
	const place = `tools => { const row = document.querySelectorAll(tools)[170]; return row.closest("[data-seq]").dataset.seq + " at " + Math.round(row.getBoundingClientRect().top) }`
	eval[chromedp.Void](p, `tools => document.querySelectorAll(tools)[170].scrollIntoView()`, tools)
	p.await(`.jump`)
	before := eval[string](p, place, tools)

	mend := p.cut()
	p.press("nav", "New chat") // it asks the daemon something, which ends the connection
	p.press("dialog", "Cancel")
	p.await(offline)
	chat.Say("SAY meanwhile")
	mend()
	p.await(replies, "meanwhile")
	p.lacks(offline)
	p.holds(`(tools, before) => (`+place+`)(tools) === before`, tools, before)
}

func TestARequestOutOfSightShowsItsDiff(t *testing.T) {
	s := serve(t, rig.Demo)
	chat := s.client.Named("a")
	chat.Send("EDIT notes.txt before after")
	chat.Pending()
	for range 110 { // more than a page of rows
		chat.Steer("a word")
	}
	p := s.open(chat)
	p.await(askingCard+` [data-testid=diff]`, "before", "after")
	p.lacks(rows + `[data-kind=permission]`)
	p.press(askingCard, "Allow")
	p.lacks(askingCard)
}
