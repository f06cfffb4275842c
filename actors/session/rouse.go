package session

import (
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
)

// All chats at once may have to replay their logs, or make up what the ledger lacks. So of those that no client
// waits for, only maxRoused are awake together. One that has not slept after rousedFor stays for a reason of its own.
const (
	maxRoused = 256
	rousedFor = 2 * time.Second
)

// roused is the id of such a chat, and the key of its timer.
type roused string

// rouse wakes the next chats that there is room for.
func (s *supervisor) rouse(ctx actor.Context) {
	for ; len(s.unroused) > 0 && len(s.roused) < maxRoused && !s.draining; s.unroused = s.unroused[1:] {
		id := s.unroused[0]
		if s.slots[string(id)] == nil {
			s.roused[id] = true
			s.timers.Set(ctx, id, rousedFor)
		}
		s.wake(ctx, &mail.Wake{ID: string(id)})
	}
}

func (s *supervisor) uncount(id roused) {
	delete(s.roused, id)
	s.timers.Clear(id)
}
