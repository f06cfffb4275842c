package session

import (
	"cmp"
	"fmt"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// requestPatience is how long a restart waits for the requests that could not be sent again.
const requestPatience = 2500 * time.Millisecond

type patienceOver struct{}

func (s *session) prepare() {
	s.preparing = true
	s.timers.Set(s.ctx, patienceOver{}, requestPatience)
}

// getPrepared saves what spares the next daemon a replay. The chat would be safe without, as it is in a crash.
func (s *session) getPrepared() {
	if !s.preparing || len(s.journal.outbox) > 0 {
		return
	}
	for _, r := range s.open {
		if request, ok := r.Request.(messages.Request); ok && !wire.Repeatable(request) && s.timers.Running(patienceOver{}) {
			return
		}
	}
	s.preparing = false
	s.timers.Clear(patienceOver{})
	s.checkpoint()
	prepared := &mail.Prepared{By: s.ctx.Self()}
	if s.fault == nil && s.chat.Busy() {
		if err := s.mark(s.journal.written, false); err != nil && s.bookmark.file == nil { // else the one before still holds
			prepared.Err = fmt.Errorf("the chat %s would lose its agent: %w", s.chat.Row.Name, err)
		}
	}
	s.ctx.Send(s.ctx.Parent(), prepared)
}

// preparation is the supervisor's wait for its chats to be prepared.
type preparation struct {
	from *actor.PID
	// awaited holds actors' ids.
	awaited map[string]bool
	err     error
}

func (s *supervisor) prepare(ctx actor.Context, prepare *mail.Prepare) {
	s.preparation = &preparation{from: prepare.From, awaited: map[string]bool{}}
	for id := range s.ids {
		s.preparation.awaited[id] = true
	}
	s.tellAll(ctx, prepare)
	s.prepared(ctx, nil, nil)
}

func (s *supervisor) prepared(ctx actor.Context, chat *actor.PID, err error) {
	p := s.preparation
	if p == nil {
		return
	}
	delete(p.awaited, chat.GetId())
	p.err = cmp.Or(p.err, err)
	if len(p.awaited) == 0 {
		s.preparation = nil
		ctx.Send(p.from, &mail.Prepared{By: ctx.Self(), Err: p.err})
	}
}
