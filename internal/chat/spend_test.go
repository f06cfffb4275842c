package chat_test

import (
	"strconv"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

var spendInputs = map[string]func(*world, input) bool{
	// "spend" shows the last record of spend, and what the last turn has spent.
	"spend": func(w *world, _ input) bool {
		var last record.Spent
		for _, r := range w.log {
			if spent, ok := record.Decode(r.Kind, r.Msg).(record.Spent); ok {
				last = spent
			}
		}
		w.out = append(w.out, "record on "+last.Harness+" in turn "+strconv.Quote(last.TurnID)+": "+string(jsonx.Must(last.Models)))
		if turn := w.chat.Row.LastTurn; turn != nil {
			w.out = append(w.out, "last turn: "+string(jsonx.Must(turn.Spend)))
		}
		w.out = append(w.out, w.show([]string{"costUsd", "costPartial"}))
		return true
	},
}

var spendSpeech = map[string]func(*world, input) []agent.Event{
	// "agent spends USD..." has a model for each amount. Any other word is a model that reports tokens alone.
	"spends": func(_ *world, in input) []agent.Event {
		spent := agent.Spent{}
		for i, word := range in.words {
			m := messages.ModelSpend{Model: "m" + strconv.Itoa(i), Spend: messages.Spend{InputTokens: new(int64(10)), OutputTokens: new(int64(1))}}
			if usd, err := strconv.ParseFloat(word, 64); err == nil {
				m.CostUSD = &usd
			}
			spent = append(spent, m)
		}
		return []agent.Event{spent}
	},
}
