package chaos

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/coder/websocket"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// The ways in to a daemon.
const (
	bySocket    = "the socket"
	byWebSocket = "the WebSocket"
	byGuest     = "a host's actor"
)

// guestSocket is where a user gets a [visitor].
const guestSocket = "guests.sock"

// open returns a connection that carries lines, and adds what the client must prove on it.
func (h *host) open(ctx context.Context, door string, options *client.Options) (io.ReadWriteCloser, error) {
	switch door {
	case bySocket:
		return net.Dial("unix", h.Socket)
	case byGuest:
		return net.Dial("unix", filepath.Join(h.Dir, guestSocket))
	}
	c, err := client.Dial(ctx, h.Socket, client.Options{})
	if err != nil {
		return nil, err
	}
	defer c.Close()
	access, err := c.GetWebAccess(ctx, messages.GetWebAccess{}) // each life of the daemon has its own
	if err != nil {
		return nil, err
	}
	_, fragment, _ := strings.Cut(access.AppURL, "#")
	tokens, err := url.ParseQuery(fragment)
	if err != nil {
		return nil, err
	}
	options.Credentials.LocalAppToken = tokens.Get("app")
	socket, _, err := websocket.Dial(ctx, "ws://"+access.Listen, &websocket.DialOptions{
		Subprotocols: []string{"acpmux.v1", "acpmux.token." + tokens.Get("token")},
		HTTPHeader:   map[string][]string{"Origin": {"http://" + access.Listen}},
	})
	if err != nil {
		return nil, err
	}
	socket.SetReadLimit(-1)
	return &page{socket: socket}, nil
}

// page has a line for each message of a WebSocket.
type page struct {
	socket *websocket.Conn
	rest   []byte
}

func (p *page) Read(into []byte) (n int, err error) {
	if len(p.rest) == 0 {
		if _, p.rest, err = p.socket.Read(context.Background()); err != nil {
			return 0, err
		}
		p.rest = append(p.rest, '\n')
	}
	n = copy(into, p.rest)
	p.rest = p.rest[n:]
	return n, nil
}

func (p *page) Write(line []byte) (int, error) {
	return len(line), p.socket.Write(context.Background(), websocket.MessageText, line)
}

func (p *page) Close() error { return p.socket.CloseNow() }

// visitor is an actor of the program that embeds the daemon. It asks what its user writes, and writes back what it receives.
type visitor struct {
	conn   net.Conn
	daemon *actor.PID
	// ids are those of each request, of which empty ones may share a pointer. The last one stays, so that a second reply shows.
	ids     map[messages.Request][]jsonx.Raw
	replies map[messages.Request]int
}

func (v *visitor) Receive(ctx actor.Context) {
	var line []byte
	switch msg := ctx.Message().(type) {
	case *actor.Started:
		v.ids, v.replies = map[messages.Request][]jsonx.Raw{}, map[messages.Request]int{}
		ctx.Watch(v.daemon)
		go v.read(ctx.ActorSystem().Root, ctx.Self())
	case wire.Incoming:
		v.ids[msg.Request] = append(v.ids[msg.Request], msg.ID)
		ctx.Request(v.daemon, msg.Request)
	case *messages.Reply:
		ids := v.ids[msg.Request]
		line = wire.AppendReply(nil, ids[min(v.replies[msg.Request], len(ids)-1)], msg.Result, msg.Err)
		v.replies[msg.Request]++
	case *messages.Record:
		line = wire.AppendRecord(nil, msg)
	case *messages.PromptAccepted:
		line = wire.AppendNote(nil, wire.NoteAccepted, msg)
	case *messages.Lagged:
		line = wire.AppendNote(nil, wire.NoteLagged, msg)
	case *actor.Terminated:
		ctx.Stop(ctx.Self())
	case *actor.Stopping:
		ctx.Unwatch(v.daemon)
		_ = v.conn.Close()
	}
	if line != nil {
		_, _ = v.conn.Write(line) // the reader sees the end
	}
}

func (v *visitor) read(root *actor.RootContext, self *actor.PID) {
	defer root.Stop(self)
	for in := bufio.NewReader(v.conn); ; {
		line, err := in.ReadBytes('\n')
		if err != nil {
			return
		}
		root.Send(self, wire.Decode(line))
	}
}
