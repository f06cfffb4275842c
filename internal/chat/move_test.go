package chat_test

import (
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

var moveInputs = map[string]func(*world, input) bool{
	"set-cwd": func(w *world, in input) bool {
		w.carryOut(w.chat.Move(w.ticket(), in.caller(), record.Moved{Cwd: in.word(0)}))
		return true
	},
}

// agentInfo is that of an agent which is ready with named=NAME.
func (in input) agentInfo() *messages.Implementation {
	if name := in.options["named"]; name != "" {
		return &messages.Implementation{Name: name}
	}
	return nil
}
