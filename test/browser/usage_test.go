package browser

import (
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

const (
	total   = `[data-testid=total]`
	gauges  = `[data-testid=gauge]`
	holdup  = `[data-testid=holdup]`
	chatBar = `[data-testid=cost]`
)

func listed(name string) string { return `[data-testid=chat][data-name=` + name + `]` }

func TestUsageIsShownByDayChatAndModelAndStaysCurrent(t *testing.T) {
	s := serve(t, rig.Demo)
	dear, gone := s.trusted("dear"), s.client.Create(messages.ChatOptions{Name: "gone", Model: "<b>small</b>"})
	dear.Say("QUOTA 0.9 five_hour 7200 THEN COST 2.5")
	gone.Say("COST 0.75")
	s.client.Do(messages.Kill{SessionID: gone.ID, Purge: true})
	p := s.open(dear)
	p.shows(listed("dear")+" .cost, "+chatBar, "$2.50", "$2.50")

	// The browser is on another date than UTC, an hour or more from its midnight.
	zone := "Etc/GMT+12"
	if time.Now().UTC().Hour() >= 11 {
		zone = "Pacific/Kiritimati"
	}
	_, err := chromedp.Call(p.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone})
	require.NoError(t, err)
	p.press(".sidebar", "Usage")
	p.await(total, "$3.25", "Estimated")
	p.shows(`[aria-label="Dearest chats"] tbody :is(th, td:last-child)`, "dear", "$2.50", "goneDeleted", "$0.75")
	p.shows(`[aria-label="Dearest chats"] a`, "dear")
	p.shows(`[aria-label="By model"] tbody th`, "demo", "<b>small</b>")
	p.await(gauges, "5-hour", "90%", "Resets")
	days := eval[[]string](p, `() => [...document.querySelectorAll("[data-testid=days] li")].map(day => day.ariaLabel.split(": ")[1])`)
	const none = "nothing spent"
	assert.Equal(t, []string{none, none, none, none, none, none, "$3.25"}, days)

	p.press(".periods", "30 days")
	p.holds(`() => document.querySelectorAll("[data-testid=days] li").length === 30`)
	dear.Say("COST 1")
	p.await(total, "$4.25")
	p.press(`[aria-label="Dearest chats"]`, "dear")
	p.shows(chatBar, "$3.50")
	eval[chromedp.Void](p, `() => history.back()`)
	p.shows(`.periods [aria-current=true]`, "30 days")
}

func TestASpentBudgetKeepsTheRefusedMessageAndIsRaised(t *testing.T) {
	s := serve(t, rig.Demo)
	p := s.open(s.trusted("first"))
	p.press("body", "New chat")
	p.write(`input[name=name]`, "thrifty")
	p.choose(`select[name=harness]`, "demo")
	p.write(`input[name=budget]`, "1,50")
	p.choose(`select[name=priority]`, "background")
	p.press("dialog", "Create")
	p.await(`dialog [role=alert]`, "The budget must be a number of dollars")
	p.write(`input[name=budget]`, "$1")
	p.press("dialog", "Create")
	p.shows(chatBar, "$0.00 of $1.00")
	chat := s.client.Find("thrifty")
	assert.Equal(t, messages.PriorityBackground, chat.Info().Priority)

	p.send("COST 0.5 40 0.05")
	p.await(holdup, "This chat's budget is spent", "of $1.00")
	p.shows(status+", "+listed("thrifty")+" .line", "Budget spent", "Budget spent")
	p.send("SAY not lost")
	p.await(toast, "budget")
	p.shows(draft, "SAY not lost")

	p.press(holdup, "Raise the budget")
	p.write(`input[name=budget]`, "0.5")
	p.press("dialog", "Raise and go on")
	p.await(`dialog [role=alert]`, "must be more than")
	p.write(`input[name=budget]`, "50")
	p.press("dialog", "Raise and go on")
	p.lacks(holdup + ", dialog")
	p.await(chatBar, "of $50.00")
	p.idle()
	assert.Equal(t, messages.TurnCompleted, chat.Info().LastTurn.Status)
	p.shows(draft, "SAY not lost")

	// A fork spends from the same budget, which is raised where it was set.
	p.press(listed("thrifty"), "Actions")
	p.press(".menu", "Fork")
	p.await(`.chat-item:not([data-name=thrifty]) [aria-current=page]`)
	p.send("COST 30 3 0.05")
	p.await(holdup, "The budget of thrifty is spent")
	p.press(holdup, "Raise the budget")
	p.write(`input[name=budget]`, "500")
	p.press("dialog", "Raise and go on")
	p.lacks(holdup + ", dialog")
	p.idle()
	p.press(listed("thrifty"), "thrifty")
	p.await(chatBar, "of $500.00")

	p.press(".bar", "Budget and limits")
	p.shows(`select[name=priority] option:checked`, "Background")
	eval[chromedp.Void](p, `() => { document.querySelector("input[name=budget]").value = "" }`)
	p.choose(`select[name=onLimit]`, "wait")
	p.press("dialog", "Save")
	p.lacks("dialog")
	info := chat.Info()
	assert.Nil(t, info.Budget)
	assert.Equal(t, messages.OnLimitWait, info.OnLimit)
	assert.Equal(t, messages.PriorityBackground, info.Priority)
}
