package web

import (
	"net"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
)

type boundTo struct {
	net.Listener
	address string
}

func (b boundTo) Addr() net.Addr { return net.TCPAddrFromAddrPort(netip.MustParseAddrPort(b.address)) }

func TestAListenerIsKeptOnlyAtTheWantedAddress(t *testing.T) {
	for _, c := range []struct {
		held, wanted string
		kept         bool
	}{
		{"127.0.0.1:80", "127.0.0.1:80", true},
		{"[::]:80", "0.0.0.0:80", true},
		{"[::]:80", ":80", true},
		{"127.0.0.1:80", "127.0.0.1:81", false},
		{"127.0.0.1:80", "[::1]:80", false},
		{"127.0.0.1:80", "0.0.0.0:80", false},
		{"[::]:80", "127.0.0.1:80", false},
		{"127.0.0.1:80", "127.0.0.1:no such port", false},
	} {
		assert.Equal(t, c.kept, isAt(boundTo{address: c.held}, c.wanted), "%s for %s", c.held, c.wanted)
	}
}
