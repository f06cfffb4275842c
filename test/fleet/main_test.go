// Package fleet tests several real daemons that are joined over NATS on loopback.
package fleet

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/internal/shipped"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// envServer names the nats-server program, which is built before the tests lose the network.
const envServer = "ACPMUX_RIG_NATS"

func TestMain(m *testing.M) { os.Exit(runWithServer(m)) }

func runWithServer(m *testing.M) int {
	if os.Getenv(envServer) != "" {
		return rig.Main(m)
	}
	dir, err := os.MkdirTemp("", "nats")
	if err == nil {
		defer os.RemoveAll(dir)
		err = buildServer(filepath.Join(dir, "nats-server"))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "building nats-server:", err)
		return 1
	}
	return rig.Main(m)
}

// buildServer avoids `go tool`, which drops -trimpath and so compiles every package again.
func buildServer(path string) error {
	build := exec.Command("go", "build", "-o", path, "github.com/nats-io/nats-server/v2")
	build.Env, build.Stderr = shipped.Env(), os.Stderr
	if err := build.Run(); err != nil {
		return err
	}
	return os.Setenv(envServer, path)
}

// host is a machine with a running daemon.
type host struct {
	*rig.Rig
	t    testing.TB
	name string
	// link carries its connection to the serving host, and invite is what it joined with.
	link   *proxy
	invite string
	// config, unless nil, is what it started with, as do the hosts that it adds.
	config jsonx.Object
}

func machine(t testing.TB, name string) *host {
	t.Helper()
	return configured(t, name, nil)
}

func configured(t testing.TB, name string, config jsonx.Object) *host {
	t.Helper()
	h := &host{Rig: rig.Machine(t), t: t, name: name, config: config}
	if config != nil {
		h.Configure(config)
	}
	h.StartDaemon()
	return h
}

func serve(t testing.TB, name string) *host {
	t.Helper()
	h := machine(t, name)
	h.OK("fleet", "serve", "--name", name, "--listen", "127.0.0.1:0")
	return h
}

// add joins a new machine through a proxy.
func (h *host) add(name string) *host {
	h.t.Helper()
	member := configured(h.t, name, h.config)
	member.link = newProxy(h.t, h.fleet().Listen)
	member.invite = h.OK("fleet", "invite", name, "--address", member.link.address())
	joined := member.Pipe(member.invite, "fleet", "join", "-")
	require.Equal(h.t, rig.Result{Stdout: "joined the fleet of " + h.name + " as " + name + "\n"}, joined)
	return member
}

// trio is a fleet that a serves, in which all have met.
func trio(t *testing.T) (a, b, c *host) {
	t.Helper()
	t.Parallel()
	a = serve(t, "a")
	b, c = a.add("b"), a.add("c")
	meet(a, b, c)
	return a, b, c
}

func meet(hosts ...*host) {
	for _, h := range hosts {
		h.t.Helper()
		h.until("all are reachable", func(f messages.Fleet) bool {
			return len(f.Hosts) == len(hosts)-1 && !slices.ContainsFunc(f.Hosts, func(other messages.Host) bool { return !other.Reachable })
		})
	}
}

func (h *host) fleet() messages.Fleet {
	h.t.Helper()
	c := h.Dial()
	defer c.Close()
	return rig.Ask[messages.Fleet](c, messages.GetFleet{})
}

func (h *host) until(what string, holds func(messages.Fleet) bool) {
	h.t.Helper()
	c := h.Dial()
	defer c.Close()
	require.EventuallyWithT(h.t, func(t *assert.CollectT) {
		f, err := c.GetFleet(h.t.Context(), messages.GetFleet{})
		require.NoError(t, err)
		assert.True(t, holds(*f), "%+v", f)
	}, rig.Patience/3, rig.Poll, "on %s: %s", h.name, what)
}

// lacks waits until another host is unreachable for a cause that holds the text.
func (h *host) lacks(name, cause string) {
	h.t.Helper()
	h.until(name+" is unreachable", func(f messages.Fleet) bool {
		return slices.ContainsFunc(f.Hosts, func(other messages.Host) bool {
			return other.Name == name && !other.Reachable && strings.Contains(other.Fault, cause)
		})
	})
}

// lists waits until the host's list holds exactly these chats, since it is a moment behind the other hosts.
func (h *host) lists(names ...string) {
	h.t.Helper()
	c := h.Dial()
	defer c.Close()
	require.EventuallyWithT(h.t, func(t *assert.CollectT) {
		list, err := c.ListChats(h.t.Context(), messages.ListChats{})
		require.NoError(t, err)
		var listed []string
		for _, chat := range list.Sessions {
			listed = append(listed, chat.Name)
		}
		assert.ElementsMatch(t, names, listed)
	}, rig.Patience/3, rig.Poll)
}

// page connects over the WebSocket, with web rights or as the app.
func (h *host) page(app bool) *client.Client {
	h.t.Helper()
	access := rig.Ask[messages.WebAccess](h.Dial(), messages.GetWebAccess{})
	_, fragment, _ := strings.Cut(access.AppURL, "#")
	tokens, err := url.ParseQuery(fragment)
	require.NoError(h.t, err)
	socket, _, err := websocket.Dial(h.Context(), "ws://"+access.Listen, &websocket.DialOptions{
		Subprotocols: []string{"acpmux.v1", "acpmux.token." + tokens.Get("token")},
		HTTPHeader:   map[string][]string{"Origin": {"http://" + access.Listen}},
	})
	require.NoError(h.t, err)
	options := client.Options{Name: "page"}
	if app {
		options.Credentials.LocalAppToken = tokens.Get("app")
	}
	c, err := client.New(h.Context(), &frames{Conn: websocket.NetConn(h.Context(), socket, websocket.MessageText), socket: socket}, options)
	require.NoError(h.t, err)
	h.t.Cleanup(func() { _ = c.Close() })
	return c
}

// inside makes a chat, and returns it with the environment that its agent's commands get.
func (h *host) inside(name string) (messages.CallerSession, []string) {
	h.t.Helper()
	h.Configure(jsonx.Object{"harnesses": jsonx.Object{"telling": messages.Harness{
		Kind: messages.KindClaude, Argv: []string{"sh", "-c", `printf %s "$ACPMUX_SESSION_TOKEN" >token; exec acpmux-actors demo-agent "$@"`, "sh"},
	}}})
	chat := h.Dial().Create(messages.ChatOptions{Name: name, Harness: "telling"})
	caller := messages.CallerSession{SessionID: chat.ID, Token: h.Read(h.Path("token"))}
	return caller, []string{"ACPMUX_SESSION_ID=" + chat.ID, "ACPMUX_SESSION_TOKEN=" + caller.Token, "ACPMUX_SESSION_TOKEN_SOCKET=" + h.Socket}
}

func reason(t *testing.T, err error) string {
	t.Helper()
	var refusal *messages.Error
	require.ErrorAs(t, err, &refusal)
	return refusal.Reason()
}

func fails(t *testing.T, result rig.Result, code int, text string) {
	t.Helper()
	assert.Equal(t, code, result.Code, "%+v", result)
	assert.Contains(t, result.Stderr, text)
}

// assertWhole checks that a follower has been sent every record from its first on, once and in order.
func assertWhole(t *testing.T, follower, local *rig.Chat) {
	t.Helper()
	log := local.Log()
	follower.Info() // its reply follows the records before it
	seen := follower.Seen()
	require.NotEmpty(t, seen)
	want := log.After(seen[0].Seq - 1).Seqs()
	assert.Equal(t, want, seen.Seqs()[:min(len(want), len(seen))])
}
