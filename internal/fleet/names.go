// Package fleet is how hosts and their chats are named, and how one host's names read on another.
package fleet

import (
	"net"
	"strconv"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
)

var hostPattern = lazy.Regexp(`^[a-z0-9][a-z0-9-]{0,39}$`)

// HostRule says what [ValidHost] takes.
const HostRule = "1 to 40 lower-case letters, digits and dashes"

// ValidHost reports whether a host of a fleet may be called this. The name is one token of a NATS subject.
func ValidHost(name string) bool { return hostPattern().MatchString(name) }

// ValidAddress reports whether address is a host and a port.
func ValidAddress(address string) bool {
	_, port, err := net.SplitHostPort(address)
	_, portErr := strconv.ParseUint(port, 10, 16)
	return err == nil && portErr == nil
}

// DefaultListen is where the embedded server listens unless told otherwise.
const DefaultListen = "0.0.0.0:47812"

// HostOf returns the host of a chat's id or name, which is empty for a local one.
func HostOf(ref string) string {
	if host, _, remote := strings.Cut(ref, "/"); remote {
		return host
	}
	return ""
}
