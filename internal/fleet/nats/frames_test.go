package nats

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
)

func FuzzDecodeMessage(f *testing.F) {
	f.Add("acpmux.a.b.t", (&Frame{Kind: Data, Sent: 1, Taken: 2, Data: []byte("line\n")}).encode())
	f.Add("acpmux._all.b.presence", []byte(`{"protocol":1,"life":"x","members":["a"]}`))
	f.Add("acpmux._all.b.presence", []byte(`{"protocol":2,"life":{}}`))
	f.Fuzz(func(t *testing.T, subject string, data []byte) {
		switch message := decodeMessage(subject, data).(type) {
		case *Frame:
			assert.Equal(t, strings.Split(subject, ".")[2], message.Host)
			assert.Equal(t, data, message.encode())
		case *Presence:
			assert.Equal(t, strings.Split(subject, ".")[2], message.Host)
			assert.True(t, fleet.ValidHost(message.Host))
		}
	})
}
