package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// pongTime bounds the wait for an agent to show that it has read an answer.
	pongTime = 5 * time.Second
	// overtime is what a call that takes results gets past its deadline. Later than that, the agent may no longer listen.
	overtime = 5 * time.Second
)

var errLate = errors.New("the daemon did not answer in time. No result is lost: call again, or end your turn")

// call is one use of a tool.
type call struct {
	*link
	line *line
	args arguments
	// deadline is when a wait must end, for the agent not to give up on it.
	deadline time.Time
	// self is the calling chat.
	self *messages.Detail
	// takes are the ids under which it may have got results, and shown the other turns of helpers whose replies it gives.
	takes, shown []string
	// cancels is the line's count as of the last take.
	cancels int64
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

// take gets results of some helpers, or of all. They count as read only once the call is settled.
func (c *call) take(ctx context.Context, from []string) (*messages.Results, error) {
	id := uuid.NewString()
	c.cancels = c.line.cancels.Load()
	taken, err := ask[messages.Results](ctx, c.link, &messages.TakeResults{SessionID: c.self.SessionID, From: from, RequestID: id})
	if err != nil || len(taken.Results) > 0 {
		c.takes = append(c.takes, id)
	}
	return taken, err
}

// settle follows a call's answer. It tells the chat whether its agent has the results in that, or must still get them.
// If it cannot tell, the way that the turn ends decides.
func (c *call) settle(ctx context.Context, agent *mcp.ServerSession, answered bool) {
	defer c.hangUp()
	if len(c.takes)+len(c.shown) == 0 || answered && !c.awaitReading(ctx, agent) {
		return
	}
	if now, err := c.info(ctx, c.self.SessionID); err != nil || c.abandoned(now) {
		answered = false
	}
	for _, id := range c.takes {
		_, _ = ask[jsonx.Raw](ctx, c.link, &messages.SettleResults{SessionID: c.self.SessionID, RequestID: id, Read: answered})
	}
	if answered && len(c.shown) > 0 {
		_, _ = ask[jsonx.Raw](ctx, c.link, &messages.MarkRead{SessionID: c.self.SessionID, TurnIDs: c.shown})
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

// awaitReading reports whether the agent has shown that it has read the answer.
//
// It throws away one that has crossed its cancel, which then comes before its reply to a ping. But OpenCode also cancels
// every call that it has read. So a cancel only gives the turn time to end, which puts back what was taken.
func (c *call) awaitReading(ctx context.Context, agent *mcp.ServerSession) bool {
	pinging, cancel := context.WithTimeout(ctx, pongTime)
	defer cancel()
	err := agent.Ping(pinging, nil)
	if pinging.Err() != nil || errors.Is(err, mcp.ErrConnectionClosed) || errors.Is(err, io.EOF) {
		return false
	}
	if c.line.cancels.Load() != c.cancels {
		c.shown = nil
		<-pinging.Done()
	}
	return true
}

// line is the connection to the agent. It counts the agent's cancels, since the SDK passes over one that comes after the answer.
type line struct {
	mcp.Connection
	cancels atomic.Int64
}

func (l *line) Connect(context.Context) (mcp.Connection, error) { return l, nil }

func (l *line) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := l.Connection.Read(ctx)
	if request, ok := message.(*jsonrpc.Request); ok && request.Method == "notifications/cancelled" {
		l.cancels.Add(1)
	}
	return message, err
}
