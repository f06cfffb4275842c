package transcript

import (
	"cmp"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Paused is what the open turn waits for from now on, as in [messages.Summary], or "" once it goes on.
type Paused string

var limitReaders = readerTable{
	record.KindTurnWaiting: reading(readWaiting),
	record.KindTurnContinued: reading(func(record.TurnContinued) Meaning {
		return Meaning{Fact: Paused(""), Breaks: true, Remark: Remark{Row: messages.RowNotice, Text: "The turn goes on", Line: "the turn goes on", Tone: Urgent}}
	}),
	record.KindOnLimit: reading(func(p record.OnLimit) Meaning {
		return Meaning{Remark: notice("On a usage limit, turns now "+string(p.OnLimit), "on-limit: "+string(p.OnLimit))}
	}),
	record.KindPriority: reading(func(p record.Priority) Meaning {
		return Meaning{Remark: notice("Priority set to "+string(p.Priority), "priority: "+string(p.Priority))}
	}),
}

var windowNames = map[string]string{"": "usage", messages.WindowFiveHour: "5-hour", messages.WindowSevenDay: "weekly"}

// LimitName is a window's limit in words, such as "5-hour limit". An agent may name any window.
func LimitName(window string) string {
	return cmp.Or(windowNames[window], OneLine(strings.ReplaceAll(window, "_", " "), 40)) + " limit"
}

var causes = map[string]string{
	messages.CutOffByLimit: "a limit", messages.CutOffByBudget: "a budget", messages.CutOffByCrash: "a crash", messages.CutOffByRestart: "a restart",
}

// Cause is what has cut a turn off, in words.
func Cause(cutOff string) string { return cmp.Or(causes[cutOff], cutOff) }

// Until says in words how long a limit lasts, if that is known. clock words a time in Unix milliseconds.
func Until(limit *messages.Limit, clock func(int64) string) string {
	if limit == nil {
		return LimitName("")
	}
	if limit.ResetsAt == 0 {
		return LimitName(limit.Window)
	}
	return LimitName(limit.Window) + " until " + clock(limit.ResetsAt)
}

// Wait says in words what a turn does while it is held back. The arguments are as in [messages.Summary].
func Wait(waitsFor string, limit *messages.Limit, retryAt int64, clock func(int64) string) string {
	switch waitsFor {
	case messages.WaitsForLimit:
		return "waits out the " + Until(limit, clock)
	case messages.WaitsForReserve:
		return "waits, to spare the reserve of the " + Until(limit, clock)
	case messages.WaitsForBackoff:
		return "waits to try again at " + clock(retryAt)
	case messages.WaitsForOthers:
		return "waits for its place in line"
	}
	return "waits for " + waitsFor
}

// moment is a time that may be read on another day, or in another zone.
func moment(ms int64) string { return time.UnixMilli(ms).Format("Mon 2 Jan 15:04:05 MST") }

func readWaiting(p record.TurnWaiting) Meaning {
	words := "turn " + Wait(p.WaitsFor, p.Limit, p.Until, moment)
	if p.Limit == nil || p.Limit.ResetsAt == 0 { // or the error says nothing more
		words = because(words, p.Error)
	}
	remark := warning("The "+words, "the "+words)
	if p.WaitsFor == messages.WaitsForOthers {
		remark.Row = messages.RowNotice
	}
	return Meaning{Fact: Paused(p.WaitsFor), Breaks: true, Remark: remark}
}

// offer tells a failure's reader of the limit behind it.
func offer(remark Remark, limit *messages.Limit) Remark {
	if limit != nil && limit.ResetsAt != 0 {
		remark.Line = "the account is at its " + Until(limit, moment) + "; resume the chat, and it goes on then"
		remark.Text += "\nT" + remark.Line[1:]
	}
	return remark
}

func readStart(p record.TurnStarted) Meaning {
	m := Meaning{Fact: TurnBegan(p)}
	if p.Resumes != nil {
		after := Cause(p.Resumes.After)
		m.Breaks, m.Remark = true, notice("Resumed after "+after, "resumed after "+after)
	}
	return m
}
