package web

import (
	"cmp"
	"fmt"
	"net"

	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
)

const defaultListen = "127.0.0.1:47811"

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
	overlaps := address.Port == ours.Port && (address.IP.Equal(ours.IP) || everywhere(address) || everywhere(ours))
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
func (s *Server) bind(held net.Listener) (net.Listener, error) {
	host, port, err := wanted(s.settings)
	if err != nil {
		return nil, err
	}
	if s.settings.Listen != "" && port != "0" {
		return firstFree(held, host, port)
	}
	last, _ := s.read(portFile)
	listener, err := firstFree(held, host, cmp.Or(last, port), port, "0")
	if err != nil {
		return nil, err
	}
	if _, chosen, _ := net.SplitHostPort(listener.Addr().String()); chosen != last {
		_ = s.write(portFile, chosen) // losing the port costs only the page's reconnect, and a full disk must not stop the start
	}
	return listener, nil
}

// firstFree goes on with held if that is at the first of the ports, for another program could take a port that is let go.
func firstFree(held net.Listener, host string, ports ...string) (listener net.Listener, err error) {
	if held != nil && isAt(held, net.JoinHostPort(host, ports[0])) {
		return held, nil
	}
	release(held)
	for _, port := range ports {
		if listener, err = net.Listen("tcp", net.JoinHostPort(host, port)); err == nil {
			break
		}
	}
	return listener, err
}

func isAt(listener net.Listener, address string) bool {
	want, err := net.ResolveTCPAddr("tcp", address)
	have := listener.Addr().(*net.TCPAddr)
	return err == nil && want.Port == have.Port && (want.IP.Equal(have.IP) || everywhere(want) && everywhere(have))
}

func everywhere(address *net.TCPAddr) bool { return address.IP == nil || address.IP.IsUnspecified() }

func release(held net.Listener) {
	if held != nil {
		_ = held.Close()
	}
}
