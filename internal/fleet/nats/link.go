// Package nats is the edge between a daemon and NATS: the embedded server, the link to a server, and the frames
// that travel on it. No other package imports NATS.
package nats

import (
	"crypto/tls"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet/member"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
)

// Route is how a host reaches its NATS server.
type Route struct {
	Name    string
	servers string
	options []nats.Option
}

// RouteTo leads to a fleet's embedded server, which is hub on the serving host.
func RouteTo(m *member.Membership, hub *Hub) Route {
	pinned := &tls.Config{
		MinVersion:         tls.VersionTLS13,
		InsecureSkipVerify: true, // the pin takes the place of a certificate authority
		VerifyConnection: func(state tls.ConnectionState) error {
			if member.Digest(state.PeerCertificates[0].Raw) != m.Pin {
				return errors.New("the server's certificate is not the one in the invite")
			}
			return nil
		},
	}
	route := Route{m.Name, "tls://" + m.Address, []nats.Option{nats.UserInfo(m.Name, m.Secret), nats.Secure(pinned)}}
	if hub != nil {
		route.options = []nats.Option{nats.UserInfo(m.Name, m.Secret), nats.InProcessServer(hub.server)}
		route.servers = ""
	}
	return route
}

// RouteOf leads to a team's own servers.
func RouteOf(c config.Fleet) Route {
	// Their refusal may pass, unlike a revocation.
	route := Route{c.Name, strings.Join(c.Servers, ","), []nats.Option{nats.IgnoreAuthErrorAbort()}}
	add := func(wanted bool, option nats.Option) {
		if wanted {
			route.options = append(route.options, option)
		}
	}
	add(c.User != "", nats.UserInfo(c.User, c.Password))
	add(c.CredentialsFile != "", nats.UserCredentials(c.CredentialsFile))
	add(c.CAFile != "", nats.RootCAs(c.CAFile))
	add(c.CertFile != "", nats.ClientCert(c.CertFile, c.KeyFile))
	return route
}

// Try connects once, to learn whether the server is there and takes the credential.
func (r Route) Try() error {
	connection, err := nats.Connect(r.servers, append([]nats.Option{nats.Timeout(5 * time.Second), nats.NoReconnect()}, r.options...)...)
	if err == nil {
		connection.Close()
	}
	return explain(err)
}

func explain(err error) error {
	if err != nil && strings.Contains(strings.ToLower(err.Error()), nats.AUTHORIZATION_ERR) {
		return errors.New("the server refuses this host's credential, which is wrong or revoked")
	}
	if errors.Is(err, io.EOF) {
		return errors.New("the fleet's server has closed the connection")
	}
	return err
}

// Heard is a [*Presence], a [*Frame] or a [LinkState], and the link that it came by.
type Heard struct {
	mail.Quiet
	Link    *Link
	Message any
}

// LinkState says that the link is up, or why not.
type LinkState struct {
	Up  bool
	Err error
}

// Link is a connection to NATS, which reconnects by itself. Any actor may send on it, and none is ever blocked.
type Link struct {
	name   string
	outbox chan *nats.Msg
	closed chan struct{}
	done   chan struct{}
}

// Connect begins to report what is [Heard].
func (r Route) Connect(report func(any)) *Link {
	const queued = 4096
	l := &Link{name: r.Name, outbox: make(chan *nats.Msg, queued), closed: make(chan struct{}), done: make(chan struct{})}
	routine.Go(report, func() { l.run(r, func(message any) { report(&Heard{Link: l, Message: message}) }) })
	return l
}

func (l *Link) run(r Route, report func(any)) {
	defer close(l.done)
	up := func(*nats.Conn) { report(LinkState{Up: true}) }
	down := func(_ *nats.Conn, err error) { report(LinkState{Err: explain(err)}) }
	connection, err := nats.Connect(r.servers, append([]nats.Option{
		nats.Name("acpmux " + r.Name), nats.NoEcho(), nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1),
		nats.ReconnectWait(500 * time.Millisecond), nats.ReconnectJitter(100*time.Millisecond, 100*time.Millisecond),
		nats.SetCustomDialer(dialer{}), nats.Timeout(quiet), nats.FlusherTimeout(2 * quiet),
		nats.PingInterval(pingEvery), nats.MaxPingsOutstanding(int(backlog / pingEvery)),
		nats.ReconnectBufSize(-1), // what could not be sent belongs to tunnels that are reset anyway
		nats.ConnectHandler(up), nats.ReconnectHandler(up), nats.DisconnectErrHandler(down), nats.ReconnectErrHandler(down),
		nats.ClosedHandler(func(c *nats.Conn) { down(c, c.LastError()) }),
		nats.ErrorHandler(func(c *nats.Conn, _ *nats.Subscription, err error) {
			report(LinkState{Up: c.IsConnected(), Err: explain(err)})
		}),
	}, r.options...)...)
	if err != nil {
		report(LinkState{Err: err})
		return
	}
	defer connection.Close()
	// One channel for both subjects keeps a host's presence in order with its frames.
	const queued = 4096
	inbox := make(chan *nats.Msg, queued)
	for _, to := range []string{r.Name, everyone} {
		if _, err := connection.ChanSubscribe(subject(to, "*", "*"), inbox); err != nil {
			report(LinkState{Err: err})
			return
		}
	}
	for {
		select {
		case message := <-inbox:
			if decoded := decodeMessage(message.Subject, message.Data); decoded != nil {
				report(decoded)
			}
		case message := <-l.outbox:
			_ = connection.PublishMsg(message) // the receiver sees the gap
		case <-l.closed:
			for len(l.outbox) > 0 {
				_ = connection.PublishMsg(<-l.outbox)
			}
			return
		}
	}
}

func (l *Link) publish(subject string, data []byte) {
	select {
	case l.outbox <- &nats.Msg{Subject: subject, Data: data}:
	default: // lost like any other message
	}
}

// Send sends a frame at most once.
func (l *Link) Send(f *Frame) { l.publish(subject(f.Host, l.name, f.Tunnel), f.encode()) }

// Announce tells every host.
func (l *Link) Announce(p *Presence) {
	l.publish(subject(everyone, l.name, presenceTopic), jsonx.Must(p))
}

// Close sends what waits, for a moment, and ends the link. It may be called on nil.
func (l *Link) Close() {
	if l == nil {
		return
	}
	close(l.closed)
	select {
	case <-l.done:
	case <-time.After(200 * time.Millisecond):
	}
}
