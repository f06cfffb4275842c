package tools

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// pongTime bounds the wait for an agent to show that it has read an answer.
const pongTime = 5 * time.Second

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
		}
	}()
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
	return text, errors.Join(err, context.Cause(ctx))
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
//
// An agent throws away an answer that has crossed its cancel. That cancel then comes before its reply to a ping.
func (c *call) settle(ctx context.Context, agent *mcp.ServerSession, answered bool) {
	defer c.hangUp()
	if len(c.takes)+len(c.shown) == 0 {
		return
	}
	if answered {
		pinging, cancel := context.WithTimeout(ctx, pongTime)
		defer cancel()
		err := agent.Ping(pinging, nil)
		if pinging.Err() != nil || errors.Is(err, mcp.ErrConnectionClosed) {
			return // the way that its turn ends decides
		}
	}
	read := answered && c.line.cancels.Load() == c.cancels
	for _, id := range c.takes {
		_, _ = ask[jsonx.Raw](ctx, c.link, &messages.SettleResults{SessionID: c.self.SessionID, RequestID: id, Read: read})
	}
	if read && len(c.shown) > 0 {
		_, _ = ask[jsonx.Raw](ctx, c.link, &messages.MarkRead{SessionID: c.self.SessionID, TurnIDs: c.shown})
	}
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
