package panel

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// usageGap is how often the report is read again, since no event says that something was spent.
const usageGap = 5 * time.Second

var groupings = []string{messages.ByChat, messages.ByDay, messages.ByModel, messages.ByHarness}

type usage struct {
	sheet
	reading reading[messages.UsageReport]
	asked   messages.GetUsage
	// report is nil until asked has an answer.
	report *messages.UsageReport
	window window
}

// Usage shows what the chats have spent, and how much of each account's limits.
func Usage(host Host) Panel {
	u := &usage{sheet: sheet{Host: host}, asked: messages.GetUsage{By: messages.ByChat, TimeZone: host.TimeZone}}
	u.actions = slices.Concat([]action{
		on(u.regroup, "b", "tab").labelled("b", "by chat, day, model or harness"),
		on(u.togglePeriod, "t").labelled("t", "today or all"),
	}, only(u.window.overflows, moves(&u.window, u.window.move, "scroll")), []action{u.closing("q")})
	u.every(usageGap, u.load)
	return u
}

func (u *usage) Title() string {
	if u.asked.Since > 0 {
		return "Usage today, by " + u.asked.By
	}
	return "Usage by " + u.asked.By
}

func (u *usage) regroup() {
	u.asked.By = following(groupings, u.asked.By)
	u.anew()
}

// following is the next of a ring, or its first after one that is not in it.
func following(ring []string, this string) string {
	return ring[(slices.Index(ring, this)+1)%len(ring)]
}

func (u *usage) togglePeriod() {
	if u.asked.Since == 0 {
		year, month, day := time.Now().Date()
		u.asked.Since = time.Date(year, month, day, 0, 0, 0, 0, time.Local).UnixMilli()
	} else {
		u.asked.Since = 0
	}
	u.anew()
}

func (u *usage) anew() {
	u.report, u.window = nil, window{}
	u.load()
}

func (u *usage) load() {
	asked := u.asked
	u.reading.ask(&u.sheet, asked, func(report *messages.UsageReport) {
		if asked == u.asked {
			u.report = report
		}
	})
}

func (u *usage) View(width, height int) ([]term.Spans, *tea.Position) {
	trouble := u.reading.trouble(&u.sheet, width)
	if u.report == nil {
		return trouble, nil
	}
	lines := draw.Pen{Width: width}.Usage(u.Out, u.report, u.asked.By, u.asked.Since)
	foot := slices.Concat(say(term.Yellow, draw.Missing("costs", u.report.Unreachable), width),
		say(term.Yellow, draw.Outdated("costs", u.report.Outdated), width), trouble)
	return stack(height, nil, func(height int) []term.Spans {
		return u.window.scroll(lines, height)
	}, foot), nil
}
