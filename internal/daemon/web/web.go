// Package web serves the page and the WebSocket, and decides who may connect.
package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/netip"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	defaultListen = "127.0.0.1:47811"
	handshake     = 5 * time.Second
)

// Server is the listener. Its goroutines share nothing with actors but the current tokens.
type Server struct {
	settings config.WebSocket
	// folder keeps what the daemon generates, since it never writes to the config.
	folder   string
	listener net.Listener
	address  netip.AddrPort
	tokens   atomic.Pointer[tokens]
	http     *http.Server
	// closed ends with the server, and every connection with it.
	closed context.Context
	close  context.CancelFunc
}

// Listen binds the address, and loads or makes the tokens.
func Listen(home string, settings config.WebSocket) (*Server, error) {
	s := &Server{settings: settings, folder: filepath.Join(home, "run")}
	s.closed, s.close = context.WithCancel(context.Background())
	err := s.loadTokens()
	if err == nil {
		s.listener, err = s.bind()
	}
	if err != nil {
		s.close()
		return nil, unserved(err)
	}
	s.address = netip.MustParseAddrPort(s.listener.Addr().String())
	return s, nil
}

func unserved(err error) error {
	return fmt.Errorf("the page cannot be served (websocket.listen may be \"off\"): %w", err)
}

// Check says whether [Listen] would find its address, once the daemon that has the address held has let go of it.
func Check(settings config.WebSocket, held string) error {
	host, port, err := wanted(settings)
	if err != nil {
		return unserved(err)
	}
	address, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return unserved(err)
	}
	ours, _ := net.ResolveTCPAddr("tcp", held) // it is an address, or empty for port 0
	overlaps := address.Port == ours.Port && (address.IP.Equal(ours.IP) || address.IP == nil || address.IP.IsUnspecified() || ours.IP.IsUnspecified())
	if settings.Listen == "" || overlaps {
		address.Port = 0
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return unserved(err)
	}
	return listener.Close()
}

func wanted(settings config.WebSocket) (host, port string, err error) {
	host, port, err = net.SplitHostPort(cmp.Or(settings.Listen, defaultListen))
	if err == nil && !loopback(net.JoinHostPort(host, port)) && !settings.AllowInsecureNetwork {
		err = fmt.Errorf("%s is not a loopback address, and the WebSocket has no TLS: set websocket.allowInsecureNetwork to listen there", settings.Listen)
	}
	return host, port, err
}

// bind prefers the port that the daemon chose last time, so that an open page finds it again.
func (s *Server) bind() (net.Listener, error) {
	host, port, err := wanted(s.settings)
	if err != nil {
		return nil, err
	}
	if s.settings.Listen != "" && port != "0" {
		return s.listen(s.settings.Listen)
	}
	last, _ := s.read(portFile)
	for _, try := range []string{cmp.Or(last, port), port, "0"} {
		var listener net.Listener
		if listener, err = s.listen(net.JoinHostPort(host, try)); err == nil {
			// Losing the port costs only the page's reconnect, and a full disk must not stop the start.
			if _, chosen, _ := net.SplitHostPort(listener.Addr().String()); chosen != last {
				_ = s.write(portFile, chosen)
			}
			return listener, nil
		}
	}
	return nil, err
}

// listen has the system probe a quiet connection, so that a client without a pulse is missed in about the same time.
func (s *Server) listen(address string) (net.Listener, error) {
	probing := net.ListenConfig{KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: beat, Interval: beat, Count: 2}}
	return probing.Listen(s.closed, "tcp", address)
}

// Serve begins to hand over connections as [mail.Accept]. extra, unless nil, serves /metrics and /debug/ to those with the token.
func (s *Server) Serve(report func(any), extra http.Handler, errorLog *log.Logger) {
	s.http = &http.Server{
		Handler:           &gate{Server: s, extra: extra, report: report},
		ReadHeaderTimeout: handshake, IdleTimeout: time.Minute, MaxHeaderBytes: 16 << 10, ErrorLog: errorLog,
	}
	routine.Go(report, func() { _ = s.http.Serve(s.listener) })
}

// StopListening takes no more connections, and leaves the WebSockets open.
func (s *Server) StopListening() {
	if s.http != nil {
		_ = s.http.Close()
	}
	_ = s.listener.Close()
}

// Close also ends the WebSockets.
func (s *Server) Close() {
	s.StopListening()
	s.close()
}

// Access returns the links to the page. The tokens ride in the fragment, which a browser never sends.
func (s *Server) Access() messages.WebAccess {
	host, t := s.address.Addr(), s.tokens.Load()
	if host.IsUnspecified() {
		host = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	link := "http://" + net.JoinHostPort(host.String(), strconv.Itoa(int(s.address.Port()))) + "/#token=" + t.listener
	return messages.WebAccess{Listen: s.address.String(), URL: link, AppURL: link + "&app=" + t.app}
}

// Rotate replaces both tokens, and closes the connections made with the old ones. One actor calls it.
func (s *Server) Rotate() error {
	if s.settings.Token != "" {
		return errors.New("config.json sets websocket.token: change it there and restart the daemon")
	}
	return s.setTokens("", "")
}
