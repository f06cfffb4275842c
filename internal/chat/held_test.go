package chat_test

import (
	"strconv"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

var heldInputs = map[string]func(*world, input) bool{
	// loop N makes N answers within a minute a loop.
	"loop": func(w *world, in input) bool {
		answers, _ := strconv.Atoi(in.word(0))
		w.rules.Loop = chat.LoopRules{Messages: answers, Window: time.Minute}
		w.chat.Rules = w.rules
		return true
	},
	// answers ID [steer] is another chat's answer to what this one is doing, and tells ID a message that answers nothing.
	"answers": func(w *world, in input) bool { return w.fromOther(in, append(w.chat.Summary().Exchanges, w.now)) },
	"tells":   func(w *world, in input) bool { return w.fromOther(in, nil) },
	// answers-row ID answers a row of four, which ended before the last input.
	"answers-row": func(w *world, in input) bool {
		return w.fromOther(in, []int64{w.now - 5, w.now - 4, w.now - 3, w.now - 2})
	},
	"a-minute-passes": func(w *world, _ input) bool {
		w.now += time.Minute.Milliseconds()
		return true
	},
}

func (w *world) fromOther(in input, exchanges []int64) bool {
	other := &messages.Summary{SessionID: "other", Name: "other", Policy: messages.PolicyAsk, Exchanges: exchanges}
	w.carryOut(w.chat.Prompt(w.ticket(), chat.Caller{Label: "other", Chat: other}, chat.Prompt{
		Blocks: messages.Text("do " + in.word(0)), Options: messages.PromptOptions{PromptID: in.word(0), Steer: in.has("steer")},
	}))
	return true
}
