package daemon

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
)

// handovers are the messages that children have not confirmed with [mail.Taken]. An actor's mail
// is discarded when it ends, so for each of them it holds how to give up. The zero value is ready to use.
type handovers struct{ giveUp map[string][]func() }

func (h *handovers) send(ctx actor.Context, to *actor.PID, message any, giveUp func()) {
	if h.giveUp == nil {
		h.giveUp = map[string][]func(){}
	}
	h.giveUp[to.Id] = append(h.giveUp[to.Id], giveUp)
	ctx.Send(to, message)
}

func (h *handovers) taken(msg *mail.Taken) {
	if open := h.giveUp[msg.By.Id]; len(open) > 1 {
		h.giveUp[msg.By.Id] = open[1:]
	} else {
		delete(h.giveUp, msg.By.Id)
	}
}

func (h *handovers) down(child *actor.PID) {
	for _, giveUp := range h.giveUp[child.Id] {
		giveUp()
	}
	delete(h.giveUp, child.Id)
}
