package transcript

import (
	"fmt"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

var heldReaders = readerTable{
	record.KindMessagesHeld: reading(func(p record.MessagesHeld) Meaning {
		why := "the chat was stopped"
		if p.For == messages.HeldForLoop {
			why = fmt.Sprintf("agents have answered one another %d times in a row", p.Exchanges)
		}
		return Meaning{Remark: warning("An agent's message is held, because "+why, "held: "+why)}
	}),
	record.KindMessagesReleased: passOver,
	record.KindStoppedBy:        passOver,
}

// WhyHeld gives the cause for which a prompt is held.
func WhyHeld(heldFor string) string {
	switch heldFor {
	case messages.HeldForStop:
		return "the person has stopped the chat"
	case messages.HeldForLoop:
		return "agents have gone on answering one another with no word from the person"
	}
	return "a turn before it did not finish"
}
