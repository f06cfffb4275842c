package fleet

import (
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	natsio "github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet/member"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet/nats"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/internal/journal"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func (h *host) credential(name string) *member.Membership {
	h.t.Helper()
	m, err := member.ParseInvite(h.OK("fleet", "invite", name))
	require.NoError(h.t, err)
	return m
}

func inviteOf(m member.Membership) string {
	return "acpmux-fleet-" + base64.RawURLEncoding.EncodeToString(jsonx.Must(m))
}

func TestWrongCredentialsAndPinsAreRefused(t *testing.T) {
	t.Parallel()
	a, b := serve(t, "a"), machine(t, "b")
	good := *a.credential("b")
	secret, name, pin := good, good, good
	secret.Secret, name.Name, pin.Pin = "wrong", "a", strings.Repeat("0", 64)
	fails(t, b.Run("fleet", "join", inviteOf(secret)), 1, "wrong or revoked")
	fails(t, b.Run("fleet", "join", inviteOf(name)), 1, "wrong or revoked")
	fails(t, b.Run("fleet", "join", inviteOf(pin)), 1, "certificate is not the one in the invite")
	fails(t, b.Run("fleet", "join", inviteOf(good)[:60]), 2, "damaged or incomplete")
	fails(t, b.Run("fleet", "invite", "c"), 1, "only the host that runs")
	fails(t, b.Run("fleet", "serve", "--name", "b", "--listen", good.Address), 1, "address already in use")
	fails(t, b.Run("fleet", "serve", "--name", "B.1", "--listen", "127.0.0.1:0"), 2, "not a host's name")
	fails(t, b.Run("last", "a/x"), 4, "in no fleet")
	assert.Equal(t, messages.Fleet{Hosts: []messages.Host{}}, b.fleet())

	b.OK("fleet", "join", inviteOf(good))
	assert.True(t, b.fleet().Hosts[0].Reachable, "join waits for the serving host")
	fails(t, b.Run("fleet", "join", inviteOf(good)), 1, "in a fleet already")
	fails(t, a.Run("fleet", "invite", "b"), 2, "has a host b already")
	info, err := os.Stat(filepath.Join(b.Home, "run", "fleet.json"))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
	assert.NotContains(t, a.Read(filepath.Join(a.Home, "run", "fleet.json"))+a.Daemon().Stderr()+b.Daemon().Stderr(), good.Secret)
}

func TestRevokedHostIsCutOffAndStaysOut(t *testing.T) {
	a, b, c := trio(t)
	a.Dial().Named("own")
	local := c.Dial().Named("x")
	follower := b.Dial()
	turn := follower.Find("c/x").Send("HANG")
	a.OK("fleet", "revoke", "c")
	assert.Contains(t, c.Dial().Refused(messages.Rename{SessionID: "a/own", NewName: "taken"}).Reason(), "fleet.")
	assert.Equal(t, "fleet.link_lost", turn.Failure().Reason())
	rig.Await(follower, func(e *messages.ChatChanged) bool { return e.Kind == "purged" })
	assert.Equal(t, messages.StatusRunning, local.Info().Status)
	meet(a, b)
	b.lists("a/own")
	c.until("it knows why", func(f messages.Fleet) bool { return !f.Connected && strings.Contains(f.Fault, "wrong or revoked") })

	a.SignalDaemon(syscall.SIGKILL)
	a.StartDaemon()
	c.OK("fleet", "leave")
	fails(t, c.Pipe(c.invite, "fleet", "join", "-"), 1, "wrong or revoked")
	c.OK("fleet", "join", a.OK("fleet", "invite", "c"))
	meet(a, b, c)

	assert.Equal(t, "left the fleet\n", b.OK("fleet", "leave"))
	meet(a, c)
	b.lists()
	fails(t, b.Pipe(b.invite, "fleet", "join", "-"), 1, "wrong or revoked")
	assert.Equal(t, "ended the fleet\n", a.OK("fleet", "leave"))
	a.lists("own")
	c.lists("x")
}

func TestHostCannotSpeakOrListenAsAnother(t *testing.T) {
	t.Parallel()
	a := serve(t, "a")
	m := a.credential("x")
	assertConfined(t, a, "tls://"+m.Address, natsio.UserInfo("x", m.Secret), natsio.Secure(&tls.Config{InsecureSkipVerify: true}))
}

// assertConfined connects as the host x, and tries the subjects of a and b.
func assertConfined(t *testing.T, h *host, url string, options ...natsio.Option) {
	t.Helper()
	var refusals journal.Journal[string]
	conn, err := natsio.Connect(url, append(options, natsio.ErrorHandler(func(_ *natsio.Conn, _ *natsio.Subscription, err error) { refusals.Add(err.Error()) }))...)
	require.NoError(t, err)
	defer conn.Close()
	refused := func(what string) {
		t.Helper()
		_, ok := refusals.Await(h.Context(), func(text string) bool { return strings.Contains(text, "Permissions Violation for "+what) })
		require.True(t, ok, "%s: %q", what, refusals.All())
	}
	for _, subject := range []string{"acpmux.a.*.*", "acpmux.*.*.*", "acpmux.*.x.*", ">"} {
		_, err := conn.SubscribeSync(subject)
		require.NoError(t, err)
		refused(fmt.Sprintf("Subscription to %q", subject))
	}
	for _, subject := range []string{"acpmux.a.b.t", "acpmux._all.a.presence"} {
		require.NoError(t, conn.Publish(subject, nil))
		refused(fmt.Sprintf("Publish to %q", subject))
	}
	own, err := conn.SubscribeSync("acpmux.x.*.*")
	require.NoError(t, err)
	require.NoError(t, conn.Publish("acpmux.x.x.t", nil))
	_, err = own.NextMsgWithContext(h.Context())
	assert.NoError(t, err)
}

// stranger is a member that the test plays by hand.
type stranger struct {
	*nats.Link
	host  *host
	heard journal.Journal[any]
}

func (h *host) stranger(name string, presence nats.Presence) *stranger {
	h.t.Helper()
	s := &stranger{host: h}
	s.Link = nats.RouteTo(h.credential(name), nil).Connect(func(message any) { s.heard.Add(message.(*nats.Heard).Message) })
	h.t.Cleanup(s.Close)
	_, ok := s.heard.Await(h.Context(), func(message any) bool { return message == nats.LinkState{Up: true} })
	require.True(h.t, ok)
	s.Announce(&presence)
	return s
}

func (s *stranger) await(tunnel string, kind nats.Kind, text string) {
	s.host.t.Helper()
	_, ok := s.heard.Await(s.host.Context(), func(message any) bool {
		f, ok := message.(*nats.Frame)
		return ok && f.Tunnel == tunnel && f.Kind == kind && strings.Contains(string(f.Data), text)
	})
	require.True(s.host.t, ok, "the tunnel %s never got %c %s", tunnel, kind, text)
}

func TestHostOfAnotherProtocolGetsAClearError(t *testing.T) {
	t.Parallel()
	a := serve(t, "a")
	s := a.stranger("new", nats.Presence{Protocol: nats.Protocol + 1, Version: "9.0.0", Life: "1"})
	a.lacks("new", "upgrade the older one")
	fails(t, a.Run("last", "new/x"), 1, `it runs version "9.0.0" with fleet protocol 2`)
	s.Send(&nats.Frame{Host: "a", Tunnel: "t", Kind: nats.Open, Data: []byte(`{"origin":1}`)})
	s.await("t", nats.Close, "")
	assert.Equal(t, "fine\n", a.OK("run", "-m", "demo", "SAY fine"))
}

func TestTunnelHasAPeersRightsAndClosesOnAGap(t *testing.T) {
	t.Parallel()
	a := serve(t, "a")
	s := a.stranger("x", nats.Presence{Protocol: nats.Protocol, Life: "1"})
	request := []byte(`{"jsonrpc":"2.0","id":1,"method":"_acpmux/fleet/invite","params":{"name":"y"}}` + "\n")
	s.Send(&nats.Frame{Host: "a", Tunnel: "t", Kind: nats.Open, Data: jsonx.Must(jsonx.Object{"origin": rights.Unix})})
	s.Send(&nats.Frame{Host: "a", Tunnel: "t", Kind: nats.Data, Data: request})
	s.await("t", nats.Data, "fleet.origin_refused")

	create := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":2,"method":"session/new","params":{"cwd":%q,"_meta":{"acpmux":{"harness":"demo"}}}}`+"\n", a.Work)
	s.Send(&nats.Frame{Host: "a", Tunnel: "t", Kind: nats.Data, Sent: uint64(len(request)) + 1, Data: create})
	s.await("t", nats.Close, "")
	s.Send(&nats.Frame{Host: "a", Tunnel: "u", Kind: nats.Open, Data: []byte("not JSON")})
	s.await("u", nats.Close, "")
	assert.Empty(t, rig.JSON[rig.Value](a.Rig, "ls").List("sessions"))
}
