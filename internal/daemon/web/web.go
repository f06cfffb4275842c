// Package web serves the page and the WebSocket, and decides who may connect.
package web

import (
	"context"
	"errors"
	"log"
	"net"
	"net/http"
	"net/netip"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const handshake = 5 * time.Second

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

// Listen binds the address, and loads or makes the tokens. held, unless nil, is the listener of the daemon before a restart,
// which Listen goes on with or closes.
func Listen(home string, settings config.WebSocket, held net.Listener) (*Server, error) {
	s := &Server{settings: settings, folder: filepath.Join(home, "run")}
	s.closed, s.close = context.WithCancel(context.Background())
	err := s.loadTokens()
	if err == nil {
		s.listener, err = s.bind(held)
	}
	if err != nil {
		release(held)
		s.close()
		return nil, unserved(err)
	}
	s.address = netip.MustParseAddrPort(s.listener.Addr().String())
	return s, nil
}

// Serve begins to hand over connections as [mail.Accept]. extra, unless nil, serves /metrics and /debug/ to those with the token.
func (s *Server) Serve(report func(any), extra http.Handler, errorLog *log.Logger) {
	s.http = &http.Server{
		Handler: &gate{Server: s, extra: extra, report: report}, ConnState: probe,
		ReadHeaderTimeout: handshake, IdleTimeout: time.Minute, MaxHeaderBytes: 16 << 10, ErrorLog: errorLog,
	}
	routine.Go(report, func() { _ = s.http.Serve(s.listener) })
}

// probe has the system probe a quiet connection, so that a client without a pulse is missed in about the same time.
func probe(conn net.Conn, state http.ConnState) {
	if state == http.StateNew {
		_ = conn.(*net.TCPConn).SetKeepAliveConfig(net.KeepAliveConfig{Enable: true, Idle: beat, Interval: beat, Count: 2})
	}
}

// Socket is the listening one, for a restart to pass on.
func (s *Server) Socket() syscall.Conn { return s.listener.(syscall.Conn) }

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
