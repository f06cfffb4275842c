package member

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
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
			assert.True(t, fleet.ValidHost(m.Name) && fleet.ValidHost(m.Hub) && fleet.ValidAddress(m.Address))
			assert.False(t, m.Serves())
		}
	})
}
