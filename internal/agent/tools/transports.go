package tools

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
)

// Command is the only argument that makes our program this server, on stdio.
const Command = "team-tools"

// How long a call may wait. Claude Code sets no limit, and some ACP agents give up after a minute.
const (
	hostedPatience = 5 * time.Minute
	stdioPatience  = 50 * time.Second
)

// The variables that tell [Main] its caller, as they tell the other commands.
const (
	chatVariable   = "ACPMUX_SESSION_ID"
	tokenVariable  = "ACPMUX_SESSION_TOKEN"
	socketVariable = "ACPMUX_SESSION_TOKEN_SOCKET"
)

// Stdio is the ACP McpServer that runs program for a caller. It names all that it needs, since agents pass on little of their environment.
func Stdio(program string, caller Caller) jsonx.Raw {
	variable := func(name, value string) jsonx.Object { return jsonx.Object{"name": name, "value": value} }
	return jsonx.Must(jsonx.Object{"name": agent.ToolServer, "command": program, "args": []string{Command}, "env": []jsonx.Object{
		variable(chatVariable, caller.Chat), variable(tokenVariable, caller.Token), variable(socketVariable, caller.Socket),
	}})
}

// Main serves the agent that started this process, and returns its exit code.
func Main(getenv func(string) string, stderr io.Writer) int {
	caller := Caller{Chat: getenv(chatVariable), Token: getenv(tokenVariable), Socket: getenv(socketVariable)}
	if caller.Chat == "" || caller.Socket == "" {
		_, _ = fmt.Fprintln(stderr, "the team's tools are started by the agent of a chat made with --lead, not by hand")
		return 2
	}
	if err := serve(context.Background(), caller, &mcp.StdioTransport{}, stdioPatience); err != nil {
		_, _ = fmt.Fprintln(stderr, err)
		return 1
	}
	return 0
}

// Hosted is a server in this process, for an [agent.ToolHost].
type Hosted struct {
	inbox chan jsonx.Raw
	end   context.CancelFunc
}

// Host starts a server, which gives each of its messages to say. report gets its panic.
func Host(caller Caller, say func(jsonx.Raw), report func(any)) *Hosted {
	const maxUnread = 256
	ctx, end := context.WithCancel(context.Background())
	h := &Hosted{inbox: make(chan jsonx.Raw, maxUnread), end: end}
	routine.Go(report, func() {
		_ = serve(ctx, caller, &conduit{inbox: h.inbox, say: say, ended: ctx.Done(), end: end}, hostedPatience) // it ends only with ctx
	})
	return h
}

// Give passes on a message of the agent without waiting, unless too many are unread.
func (h *Hosted) Give(message jsonx.Raw) bool { return offer(h.inbox, message) }

// Close cancels the open calls.
func (h *Hosted) Close() { h.end() }

// conduit is the transport of a [Hosted] server, and its one connection.
type conduit struct {
	inbox <-chan jsonx.Raw
	say   func(jsonx.Raw)
	ended <-chan struct{}
	end   func()
}

func (c *conduit) Connect(context.Context) (mcp.Connection, error) { return c, nil }

func (c *conduit) SessionID() string { return "" }

func (c *conduit) Read(context.Context) (jsonrpc.Message, error) {
	for {
		select {
		case data := <-c.inbox:
			if message, err := jsonrpc.DecodeMessage(data); err == nil {
				return message, nil
			}
		case <-c.ended:
			return nil, io.EOF
		}
	}
}

func (c *conduit) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err == nil {
		c.say(data)
	}
	return err
}

func (c *conduit) Close() error {
	c.end()
	return nil
}
