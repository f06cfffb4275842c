package chat

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// keptEndings is how many finished prompts are known without a look at the log.
const keptEndings = 64

// The endings of a prompt beside those of a turn.
const (
	endedWithdrawn   = "withdrawn"
	endedInterrupted = "interrupted"
)

// Ending is how a prompt ended.
type Ending struct {
	PromptID   string          `json:"promptId"`
	TurnID     string          `json:"turnId"`
	TurnSeq    int64           `json:"turnSeq,omitzero"`
	Status     string          `json:"status"`
	StopReason string          `json:"stopReason,omitzero"`
	Code       int             `json:"code,omitzero"`
	Error      string          `json:"error,omitzero"`
	Detail     string          `json:"detail,omitzero"`
	Spend      *messages.Spend `json:"spend,omitzero"`
	Limit      *messages.Limit `json:"limit,omitzero"`
	// Retryable is set if any limit has cut it off, an API's 429 or 529 too.
	Retryable bool `json:"retryable,omitzero"`
}

// EndingIn returns the ending of a prompt that a stored record holds, if any.
func EndingIn(r messages.Record) (Ending, bool) {
	if r.Kind == record.KindDequeued {
		return Ending{}, false
	}
	return endingOf(record.Decode(r.Kind, r.Msg))
}

func endingOf(payload any) (Ending, bool) {
	switch p := payload.(type) {
	case record.Left:
		if p.MaybeRead {
			return Ending{PromptID: p.PromptID, TurnID: p.TurnID, Status: endedInterrupted, StopReason: stopCancelled}, true
		}
		return Ending{PromptID: p.PromptID, TurnID: p.TurnID, Status: endedWithdrawn, StopReason: stopCancelled}, true
	case record.SteerEnd:
		if p.Prompt != nil {
			return Ending{PromptID: p.PromptID, TurnID: p.TurnID, Status: endedWithdrawn, StopReason: stopWithdrawn}, true
		}
		return Ending{PromptID: p.PromptID, TurnID: p.TurnID, Status: messages.TurnCompleted, StopReason: stopSteered}, true
	case record.TurnResult:
		ending := Ending{
			PromptID: p.PromptID, TurnID: p.TurnID, TurnSeq: p.TurnSeq, Status: p.Status,
			StopReason: p.StopReason, Code: p.Code, Error: p.Error, Detail: p.Detail, Spend: p.Spend, Limit: p.Limit,
			Retryable: p.CutOff != nil && p.CutOff.By == messages.CutOffByLimit,
		}
		if p.Detail == detailUnknown {
			ending.Status = endedInterrupted
		}
		return ending, p.PromptID != ""
	}
	return Ending{}, false
}

func (s *State) remember(payload any) {
	if ending, ok := endingOf(payload); ok {
		s.Endings = append(s.Endings[max(len(s.Endings)+1-keptEndings, 0):], ending)
	}
}

func (s *State) ending(promptID string) *Ending {
	if i := slices.IndexFunc(s.Endings, func(e Ending) bool { return e.PromptID == promptID }); i >= 0 {
		return &s.Endings[i]
	}
	return nil
}

// waiter is a request that waits for a prompt's ending.
type waiter struct {
	ticket    Ticket
	duplicate bool
}

// Forget drops the waiters of a connection that is gone. Their prompts go on.
func (c *Chat) Forget(conn string) {
	for promptID, waiters := range c.waiters {
		c.waiters[promptID] = slices.DeleteFunc(waiters, func(w waiter) bool { return w.ticket.Conn == conn })
	}
}

// settle answers those who wait for a prompt whose ending has just been logged.
// A failure is passed in because it has more data than the log keeps.
func (c *Chat) settle(promptID string, usage jsonx.Raw, failure *messages.Error) {
	for _, w := range c.waiters[promptID] {
		c.answerPrompt(w.ticket, c.ending(promptID), messages.PromptOutcome{Duplicate: w.duplicate}, usage, failure)
	}
	delete(c.waiters, promptID)
}

func (c *Chat) answerPrompt(to Ticket, ending *Ending, outcome messages.PromptOutcome, usage jsonx.Raw, failure *messages.Error) {
	outcome.PromptID, outcome.TurnID, outcome.TurnSeq, outcome.Spend = ending.PromptID, ending.TurnID, ending.TurnSeq, ending.Spend
	outcome.Steer = ending.StopReason == stopSteered || ending.StopReason == stopWithdrawn
	outcome.Withdrawn = ending.Status == endedWithdrawn && !outcome.Steer
	if ending.StopReason != "" {
		c.reply(to, messages.PromptResult{StopReason: ending.StopReason, Usage: usage, Outcome: outcome})
		return
	}
	if failure == nil {
		failure = limited(rpcerr.New(ending.Code, ending.Detail, "%s", ending.Error), ending.Limit)
	}
	if ending.Retryable {
		failure = rpcerr.Retryable(failure)
	}
	c.refuse(to, rpcerr.With(rpcerr.Verdict(failure), jsonx.Object{"promptId": ending.PromptID, "turnId": ending.TurnID, "_meta": outcome}))
}
