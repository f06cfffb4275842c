package fleet

import (
	"context"
	"io"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"
)

// proxy is a network cable between a member and its server.
type proxy struct {
	listener net.Listener
	target   string

	mu          sync.Mutex
	open        []net.Conn
	down, muted bool
	// The next slow bytes pass at speed, in bytes a second each way.
	slow, speed int
	// calls counts the connections that the member has made.
	calls int
}

func newProxy(t testing.TB, target string) *proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	p := &proxy{listener: listener, target: target}
	t.Cleanup(func() {
		_ = listener.Close()
		p.cut()
	})
	go func() {
		for {
			member, err := listener.Accept()
			if err != nil {
				return
			}
			p.carry(member)
		}
	}()
	return p
}

func (p *proxy) address() string { return p.listener.Addr().String() }

func (p *proxy) carry(member net.Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.down {
		_ = member.Close()
		return
	}
	server, err := net.Dial("tcp", p.target)
	if err != nil {
		_ = member.Close()
		return
	}
	p.open, p.calls = append(p.open, member, server), p.calls+1
	pump := func(to io.Writer, from net.Conn) {
		_, _ = io.Copy(to, throttled{p, from})
		_, _ = member.Close(), server.Close()
	}
	go pump(member, server)
	go pump(mutable{p, server}, member)
}

type throttled struct {
	*proxy
	from io.Reader
}

func (t throttled) Read(into []byte) (int, error) {
	n, err := t.from.Read(into[:min(len(into), 16<<10)])
	t.mu.Lock()
	slow, speed := t.slow, t.speed
	t.slow -= n
	t.mu.Unlock()
	if slow > 0 {
		<-time.After(time.Duration(n) * time.Second / time.Duration(speed))
	}
	return n, err
}

// throttle slows the line until it has carried so many bytes.
func (p *proxy) throttle(bitsPerSecond, bytes int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.speed, p.slow = bitsPerSecond/8, bytes
}

func (p *proxy) connections() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.calls
}

type mutable struct {
	*proxy
	to io.Writer
}

func (m mutable) Write(data []byte) (int, error) {
	m.mu.Lock()
	muted := m.muted
	m.mu.Unlock()
	if muted {
		return len(data), nil
	}
	return m.to.Write(data)
}

// mute loses what the member sends, until the link is cut.
func (p *proxy) mute() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.muted = true
}

func (p *proxy) cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.open {
		_ = conn.Close()
	}
	p.open, p.down, p.muted = nil, true, false
}

func (p *proxy) heal() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.down = false
}

// frames reads each message of a WebSocket as a line.
type frames struct {
	net.Conn
	socket *websocket.Conn
	rest   []byte
}

func (f *frames) Read(into []byte) (int, error) {
	if len(f.rest) == 0 {
		_, data, err := f.socket.Read(context.Background())
		if err != nil {
			return 0, err
		}
		f.rest = append(append(f.rest, data...), '\n')
	}
	n := copy(into, f.rest)
	f.rest = f.rest[n:]
	return n, nil
}
