package nats

import (
	"net"
	"time"
)

const (
	pingEvery = 2 * time.Second
	// quiet is how long a server may send nothing at all, although it is pinged.
	quiet = 7 * time.Second
	// backlog is how long a pong, or a write of the server, may wait behind data that does move.
	backlog = 2 * time.Minute
)

// dialer makes connections that are given up when no byte comes. NATS itself counts only
// pongs, which queue behind data, and would take a slow line for a dead one.
type dialer struct{}

func (dialer) Dial(network, address string) (net.Conn, error) {
	conn, err := net.DialTimeout(network, address, quiet)
	if err != nil {
		return nil, err
	}
	return line{conn}, nil
}

type line struct{ net.Conn }

func (l line) Read(into []byte) (int, error) {
	_ = l.SetReadDeadline(time.Now().Add(quiet)) // if it is closed, the read says so
	return l.Conn.Read(into)
}
