package nats

import (
	"encoding/binary"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
)

// Protocol is the version of what daemons say to each other. Hosts of different ones do not talk.
const Protocol = 1

// Every subject is acpmux.TO.FROM.TUNNEL, so that permissions on it prove the sender and guard the receiver.
const (
	everyone      = "_all"
	presenceTopic = "presence"
)

func subject(to, from, tunnel string) string { return "acpmux." + to + "." + from + "." + tunnel }

// Presence is a host's sign of life.
type Presence struct {
	mail.Quiet `json:"-"`
	Host       string `json:"-"`
	Protocol   int    `json:"protocol"`
	Version    string `json:"version"`
	// Level says which options of requests it knows.
	Level int `json:"level,omitzero"`
	// Life differs after each start.
	Life string `json:"life"`
	// Members is given by the serving host.
	Members []string `json:"members,omitempty"`
	// Leaving ends the host's membership, and Stopping only this life.
	Leaving  bool `json:"leaving,omitzero"`
	Stopping bool `json:"stopping,omitzero"`
}

// Kind is what a [Frame] does to its tunnel.
type Kind byte

// The kinds of frame.
const (
	Open  Kind = 'o' // Data describes the client
	Data  Kind = 'd' // with no Data, it only shows that the tunnel lives
	Close Kind = 'c'
)

// Frame is a piece of a tunnel: one client's connection, carried between two hosts.
type Frame struct {
	mail.Quiet
	// Host is the other host.
	Host, Tunnel string
	Kind         Kind
	// Sent counts the tunnel's bytes before Data, so that a loss shows. Taken counts those passed on in the other direction.
	Sent, Taken uint64
	Data        []byte
}

const headerSize = 1 + 1 + 8 + 8

func (f *Frame) encode() []byte {
	data := append(make([]byte, 0, headerSize+len(f.Data)), Protocol, byte(f.Kind))
	return append(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(data, f.Sent), f.Taken), f.Data...)
}

// decodeMessage returns a [*Presence], a [*Frame], or nil for what this version cannot read.
func decodeMessage(subject string, data []byte) any {
	tokens := strings.Split(subject, ".")
	if len(tokens) != 4 || !fleet.ValidHost(tokens[2]) {
		return nil
	}
	if tokens[1] == everyone {
		presence := &Presence{}
		if tokens[3] != presenceTopic || (jsonx.Unmarshal(data, presence) != nil && presence.Protocol == Protocol) {
			return nil
		}
		presence.Host = tokens[2]
		return presence
	}
	if len(data) < headerSize || data[0] != Protocol {
		return nil
	}
	return &Frame{
		Host: tokens[2], Tunnel: tokens[3], Kind: Kind(data[1]),
		Sent: binary.BigEndian.Uint64(data[2:]), Taken: binary.BigEndian.Uint64(data[10:]), Data: data[headerSize:],
	}
}
