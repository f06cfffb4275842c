package session

import (
	"context"
	"errors"
	"time"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

const (
	// readerPatience is how long a result waits for a command of the lead's that may be printing the reply.
	readerPatience = 2 * time.Second
	// A trip is given up after tripLimit, and the pause before the next doubles up to lastRetry.
	tripLimit  = 30 * time.Second
	firstRetry = 50 * time.Millisecond
	lastRetry  = 5 * time.Second
)

// The keys of the courier's timers.
type (
	retryDue  struct{}
	readerDue struct{}
)

// courier carries a helper's results to its lead, one at a time. It goes as a client from inside the helper, and so
// reaches a lead that sleeps, is being replaced or is on another host.
type courier struct {
	// recall is set while it is under way.
	recall context.CancelFunc
	pause  time.Duration
	// spared is the turn whose result has had its time to be read.
	spared string
}

// carried reports the end of a trip.
type carried struct {
	mail.Quiet
	turnID string
	err    error
}

func (c *courier) stop() {
	if c.recall != nil {
		c.recall()
	}
}

// owes is false for a fork that still has only its parent's records.
func (s *session) owes() bool {
	return s.fault == nil && len(s.chat.Reporting.Owed) > 0 && s.chat.Row.SessionID == s.id
}

// driveCourier sends the oldest result on its way, once the end of its turn is on disk.
func (s *session) driveCourier() {
	c := &s.courier
	if !s.owes() || c.recall != nil || s.draining || len(s.journal.outbox) > 0 || s.timers.Running(retryDue{}) {
		return
	}
	owed := s.chat.Reporting.Owed[0]
	if s.promptedByLead() {
		if c.spared != owed.TurnID {
			c.spared = owed.TurnID
			s.timers.Set(s.ctx, readerDue{}, readerPatience)
		}
		if s.timers.Running(readerDue{}) {
			return
		}
	}
	trip := trip{
		owed: owed, leadID: s.chat.Row.LeadID, log: s.folder.LogPath(), toRoot: supervision.MailerTo(s.ctx, s.setup.Root),
		caller: messages.CallerSession{SessionID: s.id, Token: s.setup.CallerToken(s.id)},
	}
	ctx, recall := context.WithTimeout(context.Background(), tripLimit)
	report := supervision.Mailer(s.ctx)
	c.recall = recall
	routine.Go(report, func() { report(&carried{turnID: owed.TurnID, err: trip.make(ctx)}) })
}

func (s *session) promptedByLead() bool {
	for _, h := range s.holders {
		if h.ofLead {
			return true
		}
	}
	return false
}

// noteLead marks the connection of a prompt that comes from inside the lead.
func (s *session) noteLead(call *mail.Call) {
	if h := s.holders[call.From.GetId()]; h != nil {
		h.ofLead = s.chat.LedBy(call.Caller)
	}
}

func (s *session) carried(done *carried) {
	c := &s.courier
	c.stop()
	c.recall = nil
	switch gone := takesNoResults(done.err); {
	case s.fault != nil:
	case done.err == nil || gone:
		c.pause = 0
		s.commit(s.chat.Delivered(record.ResultDelivered{TurnID: done.turnID, Gone: gone}))
	default:
		if c.pause < lastRetry && 2*c.pause >= lastRetry {
			s.setup.Log.Warn().Str("chat", s.id).Err(done.err).Msg("a helper's result has not reached its lead yet")
		}
		c.pause = min(max(2*c.pause, firstRetry), lastRetry)
		s.timers.Set(s.ctx, retryDue{}, c.pause)
	}
}

// takesNoResults is true of a lead that is deleted, or whose host is of a release without helpers.
// A host that is not found may come back, and its refusal has a reason.
func takesNoResults(err error) bool {
	refusal, refused := errors.AsType[*messages.Error](err)
	return refused && (refusal.Code == messages.CodeNotFound && refusal.Reason() == "" || refusal.Code == messages.CodeUnknownMethod)
}

// trip is one try to deliver a result, off the actor.
type trip struct {
	owed        chat.Owed
	leadID, log string
	caller      messages.CallerSession
	toRoot      func(any)
}

func (t *trip) make(ctx context.Context) error {
	records, _, err := eventlog.ReadPage(t.log, t.owed.Query())
	if err != nil {
		return err
	}
	lead, err := client.New(ctx, mail.Connect(t.toRoot), client.Options{Name: "acpmux-result", Credentials: messages.Credentials{CallerSession: &t.caller}})
	if err != nil {
		return err
	}
	defer lead.Close()
	return lead.Call(ctx, t.owed.Delivery(t.leadID, records), nil)
}
