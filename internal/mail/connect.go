package mail

import (
	"net"

	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
)

// Connect opens a connection from inside the daemon, with the rights of its socket.
func Connect(toRoot func(any)) net.Conn {
	ours, theirs := net.Pipe()
	toRoot(&Accept{Stream: theirs, Origin: rights.Unix})
	return ours
}
