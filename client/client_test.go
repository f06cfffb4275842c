package client_test

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// peer plays the daemon.
type peer struct {
	net.Conn
	in    *bufio.Reader
	hello request
}

type request struct {
	ID     int64     `json:"id"`
	Method string    `json:"method"`
	Params jsonx.Raw `json:"params"`
}

// next returns the zero request once the connection has ended.
func (p *peer) next() (req request) {
	line, _ := p.in.ReadBytes('\n')
	_ = jsonx.Unmarshal(line, &req)
	return req
}

func (p *peer) answer(req request, result string) {
	fmt.Fprintf(p, `{"jsonrpc":"2.0","id":%d,"result":%s}`+"\n", req.ID, result)
}

func (p *peer) notify(method, params string) {
	fmt.Fprintf(p, `{"jsonrpc":"2.0","method":%q,"params":%s}`+"\n", method, params)
}

func connect(t *testing.T, options client.Options) (*client.Client, *peer) {
	t.Helper()
	near, far := net.Pipe()
	p := &peer{Conn: far, in: bufio.NewReader(far)}
	go func() {
		p.hello = p.next()
		p.answer(p.hello, `{"protocolVersion":1,"_meta":{"acpmux":{"version":"9.9"}}}`)
	}()
	c, err := client.New(t.Context(), near, options)
	require.NoError(t, err)
	t.Cleanup(func() { c.Close() })
	return c, p
}

func TestHandshake(t *testing.T) {
	c, p := connect(t, client.Options{
		Name: "tool", Version: "1",
		Credentials: messages.Credentials{CallerSession: &messages.CallerSession{SessionID: "S", Token: "T"}},
	})
	assert.Equal(t, "initialize", p.hello.Method)
	assert.JSONEq(t, `{"protocolVersion":1,"clientInfo":{"name":"tool","version":"1"},
		"_meta":{"acpmux":{"callerSession":{"sessionId":"S","token":"T"}}}}`, string(p.hello.Params))
	assert.Equal(t, "9.9", c.Info().Daemon.Version)
}

func TestHandshakeGivesUpWithItsContext(t *testing.T) {
	near, far := net.Pipe()
	in := bufio.NewReader(far)
	ctx, cancel := context.WithCancel(t.Context())
	closed := make(chan error)
	go func() {
		_, _ = in.ReadBytes('\n')
		cancel()
		_, err := in.ReadByte()
		closed <- err
	}()
	_, err := client.New(ctx, near, client.Options{})
	assert.ErrorIs(t, err, context.Canceled)
	assert.Error(t, <-closed)
}

func TestRequestsGoInOrderAndRepliesInAny(t *testing.T) {
	c, p := connect(t, client.Options{})
	const n = 50
	go func() {
		var requests []request
		for range n {
			requests = append(requests, p.next())
		}
		for i := n - 1; i >= 0; i-- {
			p.answer(requests[i], fmt.Sprintf(`{"pid":%d}`, i))
		}
	}()
	var pending []*client.Pending
	for range n {
		started, err := c.Start(t.Context(), messages.GetStatus{})
		require.NoError(t, err)
		pending = append(pending, started)
	}
	for i, started := range pending {
		var status messages.DaemonStatus
		require.NoError(t, started.Wait(t.Context(), &status))
		assert.Equal(t, i, status.PID)
	}
}

func TestConcurrentCallsGetTheirOwnReplies(t *testing.T) {
	c, p := connect(t, client.Options{})
	go func() {
		for req := p.next(); req.ID != 0; req = p.next() {
			p.answer(req, string(req.Params))
		}
	}()
	var callers sync.WaitGroup
	for i := range 100 {
		callers.Go(func() {
			id := fmt.Sprint("chat", i)
			if info, err := c.GetInfo(t.Context(), messages.GetInfo{SessionID: id}); assert.NoError(t, err) {
				assert.Equal(t, id, info.SessionID)
			}
		})
	}
	callers.Wait()
}

func TestEveryTypedMethodSendsItsRequest(t *testing.T) {
	c, p := connect(t, client.Options{})
	seen := make(chan string, 1)
	go func() {
		for req := p.next(); req.ID != 0; req = p.next() {
			seen <- req.Method
			p.answer(req, "{}")
		}
	}()
	typed := 0
	for method, fn := range reflect.ValueOf(c).Methods() {
		if fn.Type().NumIn() != 2 || fn.Type().In(1).Kind() != reflect.Struct || method.Name == "Ask" { // which makes several
			continue
		}
		typed++
		req := reflect.Zero(fn.Type().In(1))
		assert.Equal(t, req.Type().Name(), method.Name)
		results := fn.Call([]reflect.Value{reflect.ValueOf(t.Context()), req})
		assert.Nil(t, results[len(results)-1].Interface(), method.Name)
		assert.Equal(t, req.Interface().(messages.Request).Method(), <-seen)
	}
	assert.GreaterOrEqual(t, typed, 24)
}

func TestEventsComeInOrderBeforeTheReply(t *testing.T) {
	var events []messages.Event
	c, p := connect(t, client.Options{OnEvent: func(e messages.Event) { events = append(events, e) }})
	long := strings.Repeat("x", 1<<20)
	go func() {
		req := p.next()
		p.notify("_acpmux/prompt_accepted", `{"promptId":"p","state":"started"}`)
		fmt.Fprint(p, "\nnot json\n", `{"id":999,"result":{}}`+"\n")
		p.notify("_acpmux/from_the_future", `{}`)
		p.notify("_acpmux/event", `{"seq":"malformed"}`)
		p.notify("_acpmux/event", `{"sessionId":"S","seq":1,"dir":"mux","kind":"status","msg":{}}`)
		p.notify("session/update", `{"sessionId":"S","update":{"content":{"type":"text","text":"`+long+`"}},`+
			`"_meta":{"acpmux":{"seq":2,"at":7,"kind":"agent_message_chunk"}}}`)
		p.notify("_acpmux/permission_pending", `{"permissionId":"P","via":"attach"}`)
		p.notify("_acpmux/session_changed", `{"kind":"purged"}`)
		p.notify("_acpmux/lagged", `{"dropped":1}`)
		p.answer(req, `{"stopReason":"end_turn","_meta":{"acpmux":{"turnId":"T"}}}`)
		p.Close()
	}()
	result, err := c.Prompt(t.Context(), messages.Prompt{SessionID: "S", Blocks: messages.Text("hi")})
	require.NoError(t, err, "a reply that came before the close counts")
	assert.Equal(t, "T", result.Outcome.TurnID)

	require.Len(t, events, 6)
	chunk := events[2].(*messages.Record)
	assert.Len(t, chunk.ReplyText(), len(long))
	chunk.Msg = nil
	assert.Equal(t, []messages.Event{
		&messages.PromptAccepted{PromptID: "p", State: "started"},
		&messages.Record{SessionID: "S", Seq: 1, Dir: "mux", Kind: "status", Msg: jsonx.Raw("{}")},
		&messages.Record{SessionID: "S", Seq: 2, At: 7, Dir: "in", Kind: "agent_message_chunk"},
		&messages.PermissionPending{PendingPermission: messages.PendingPermission{PermissionID: "P"}, Via: "attach"},
		&messages.ChatChanged{Kind: "purged"},
		&messages.Lagged{Dropped: 1},
	}, events)
}

func TestDaemonErrorsKeepTheirData(t *testing.T) {
	c, p := connect(t, client.Options{})
	go func() {
		fmt.Fprintf(p, `{"id":%d,"error":{"code":-32000,"message":"full","data":{"reason":"storage_failed","retryable":true}}}`+"\n", p.next().ID)
		p.answer(p.next(), "null")
	}()
	var refusal *messages.Error
	require.ErrorAs(t, c.Cancel(t.Context(), messages.Cancel{}), &refusal)
	assert.Equal(t, "storage_failed", refusal.Reason())
	assert.True(t, refusal.Retryable())
	assert.NoError(t, c.Cancel(t.Context(), messages.Cancel{}), "a null result is a result")
}

func TestAClosedConnectionFailsEveryCall(t *testing.T) {
	for _, side := range []string{"client", "daemon"} {
		t.Run(side, func(t *testing.T) {
			c, p := connect(t, client.Options{})
			pending, err := c.Start(t.Context(), messages.Wait{})
			require.NoError(t, err)
			if side == "client" {
				require.NoError(t, c.Close())
			} else {
				p.Close()
			}
			assert.ErrorIs(t, pending.Wait(t.Context(), nil), client.ErrClosed)
			<-c.Done()
			assert.ErrorIs(t, c.Call(t.Context(), messages.GetStatus{}, nil), client.ErrClosed)
			assert.NoError(t, c.Close())
		})
	}
}

func TestAWaitCanBeGivenUpAndResumed(t *testing.T) {
	c, p := connect(t, client.Options{})
	pending, err := c.Start(t.Context(), messages.GetStatus{})
	require.NoError(t, err)
	over, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, pending.Wait(over, nil), context.Canceled)

	p.answer(p.next(), `{"pid":3}`)
	<-pending.Done()
	var status messages.DaemonStatus
	require.NoError(t, pending.Wait(over, &status))
	assert.Equal(t, 3, status.PID)
}

func TestAnOversizedRequestIsRefusedUnsent(t *testing.T) {
	c, _ := connect(t, client.Options{})
	_, err := c.Prompt(t.Context(), messages.Prompt{Blocks: messages.Text(strings.Repeat("x", 64<<20))})
	var refusal *messages.Error
	require.ErrorAs(t, err, &refusal)
	assert.Equal(t, "message.too_large", refusal.Reason())
}

func TestDialFindsTheDefaultSocket(t *testing.T) {
	t.Setenv("ACPMUX_HOME", filepath.Join(t.TempDir(), "home"))
	t.Setenv("ACPMUX_SOCKET", "")
	socket, err := client.DefaultSocket()
	require.NoError(t, err)
	_, err = client.Dial(t.Context(), socket, client.Options{})
	assert.ErrorContains(t, err, socket)
}
