package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// overtime is what a call that takes results gets past its deadline. Later than that, the agent may no longer listen.
const overtime = 5 * time.Second

var errLate = errors.New("the daemon did not answer in time. No result is lost: call again, or end your turn")

// call is one use of a tool.
type call struct {
	*link
	args arguments
	// deadline is when a wait must end, for the agent not to give up on it.
	deadline time.Time
	// self is the calling chat.
	self *messages.Detail
	// takes are the ids under which it may have got results, and shown the other turns of helpers whose replies it gives.
	takes, shown []string
}

func (c *call) answer(ctx context.Context, t *tool, raw jsonx.Raw) (text string, err error) {
	defer func() {
		if reason := recover(); reason != nil { // on the SDK's goroutine, it would end every agent of the keeper
			err = fmt.Errorf("%s failed: %v", t.name, reason)
		} else if errors.Is(err, context.DeadlineExceeded) {
			err = errLate
		}
	}()
	if t.looks {
		var cancel func()
		ctx, cancel = context.WithDeadline(ctx, c.deadline.Add(overtime))
		defer cancel()
	}
	if c.args, err = readArguments(t, raw); err != nil {
		return "", err
	}
	if c.self, err = c.info(ctx, c.caller.Chat); err != nil {
		return "", err
	}
	switch {
	case c.self.Policy == messages.PolicyDenyAll:
		return "", errors.New("refused: this chat's policy is deny-all, and only the person can change that")
	case !c.self.Lead:
		return "", errors.New("refused: these tools have been taken from this chat")
	}
	text, err = t.run(ctx, c)
	return text, cmp.Or(ctx.Err(), err)
}

func (c *call) info(ctx context.Context, chat string) (*messages.Detail, error) {
	return ask[messages.Detail](ctx, c.link, &messages.GetInfo{SessionID: chat})
}

// take gets results of some helpers, or of all. They do not count as read yet: see [call.settle].
func (c *call) take(ctx context.Context, from []string) (*messages.Results, error) {
	id := uuid.NewString()
	taken, err := ask[messages.Results](ctx, c.link, &messages.TakeResults{SessionID: c.self.SessionID, From: from, RequestID: id})
	if err != nil || len(taken.Results) > 0 {
		c.takes = append(c.takes, id)
	}
	return taken, err
}

// settle ends a call, and gives back the results that its agent will not get. In a turn, the chat sees for itself
// whether it gets the rest: by the call's output, or else by the way that the turn ends.
func (c *call) settle(ctx context.Context, answered bool) {
	defer c.hangUp()
	if len(c.takes)+len(c.shown) == 0 {
		return
	}
	now, err := c.info(ctx, c.self.SessionID)
	read := answered && err == nil && !c.abandoned(now)
	if read && len(c.shown) > 0 {
		_, _ = ask[jsonx.Raw](ctx, c.link, &messages.MarkRead{SessionID: c.self.SessionID, TurnIDs: c.shown})
	}
	if read && now.Turn != nil {
		return
	}
	for _, id := range c.takes {
		_, _ = ask[jsonx.Raw](ctx, c.link, &messages.SettleResults{SessionID: c.self.SessionID, RequestID: id, Read: read})
	}
}

// abandoned reports whether the turn that made the call has been cut short since, or is long over.
// Not every agent then cancels the call.
func (c *call) abandoned(now *messages.Detail) bool {
	turn, last := c.self.Turn, now.LastTurn
	if turn == nil || now.Turn != nil && now.Turn.TurnID == turn.TurnID {
		return false
	}
	return last == nil || last.TurnID != turn.TurnID || last.Status != messages.TurnCompleted
}
