package fleet

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/config"
)

func sampleInvite(t testing.TB) string {
	hub, err := Found("a", "127.0.0.1:47812")
	require.NoError(t, err)
	_, invite, _ := hub.Invite("b", "")
	return invite
}

func TestInviteSurvivesWrappingButNoCut(t *testing.T) {
	invite := sampleInvite(t)
	want, err := ParseInvite(invite)
	require.NoError(t, err)
	assert.Equal(t, []string{"b", "a", "127.0.0.1:47812"}, []string{want.Name, want.Hub, want.Address})
	for i := range len(invite) {
		got, err := ParseInvite(invite[:i] + "\r\n  " + invite[i:] + "\n")
		require.NoError(t, err)
		assert.Equal(t, want, got)
		_, err = ParseInvite(invite[:i])
		assert.Error(t, err, i)
	}
}

func FuzzParseInvite(f *testing.F) {
	f.Add(sampleInvite(f))
	f.Add(invitePrefix + "eyJ2ZXJzaW9uIjoyfQ")
	f.Fuzz(func(t *testing.T, invite string) {
		if m, err := ParseInvite(invite); err == nil {
			assert.True(t, config.ValidHost(m.Name) && config.ValidHost(m.Hub) && config.ValidAddress(m.Address))
			assert.False(t, m.Serves())
		}
	})
}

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
			assert.True(t, config.ValidHost(message.Host))
		}
	})
}
