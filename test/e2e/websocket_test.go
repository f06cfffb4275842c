package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// site is a daemon's listener, with its tokens.
type site struct {
	t                  *testing.T
	r                  *rig.Rig
	listen, token, app string
}

func siteOf(t *testing.T, r *rig.Rig) site {
	t.Helper()
	access := rig.Ask[messages.WebAccess](r.Dial(), messages.GetWebAccess{})
	_, fragment, _ := strings.Cut(access.AppURL, "#")
	tokens, err := url.ParseQuery(fragment)
	require.NoError(t, err)
	return site{t, r, access.Listen, tokens.Get("token"), tokens.Get("app")}
}

func startSite(t *testing.T, config jsonx.Object) site {
	t.Helper()
	r := rig.Demo(t)
	r.Configure(config)
	r.StartDaemon()
	return siteOf(t, r)
}

func (s site) dial(path string, options *websocket.DialOptions) (*websocket.Conn, int) {
	s.t.Helper()
	socket, response, err := websocket.Dial(s.r.Context(), "ws://"+s.listen+path, options) //nolint:bodyclose // the library closes it
	require.NotNil(s.t, response, err)
	if socket != nil {
		socket.SetReadLimit(-1)
		s.t.Cleanup(func() { _ = socket.CloseNow() })
	}
	return socket, response.StatusCode
}

// page is a connection as a browser makes it.
type page struct {
	site
	socket *websocket.Conn
}

func (s site) open(origin string) page {
	s.t.Helper()
	options := &websocket.DialOptions{Subprotocols: []string{"acpmux.v1", "acpmux.token." + s.token}, HTTPHeader: http.Header{}}
	if origin != "" {
		options.HTTPHeader.Set("Origin", origin)
	}
	socket, status := s.dial("/", options)
	require.Equal(s.t, http.StatusSwitchingProtocols, status)
	require.Equal(s.t, "acpmux.v1", socket.Subprotocol())
	return page{s, socket}
}

// call returns the whole reply. The request is spread over lines, as a frame may be.
func (p page) call(method, params string, args ...any) rig.Value {
	p.t.Helper()
	request := fmt.Sprintf("{\n\"id\": 1,\n\"method\": %q,\n\"params\": %s\n}", method, fmt.Sprintf(params, args...))
	require.NoError(p.t, p.socket.Write(p.r.Context(), websocket.MessageText, []byte(request)))
	for {
		_, data, err := p.socket.Read(p.r.Context())
		require.NoError(p.t, err)
		if frame := rig.Decode[rig.Value](p.t, data); frame.Has("id") {
			return frame
		}
	}
}

func (p page) prove(token string) string {
	return p.call("initialize", `{"protocolVersion":1,"_meta":{"acpmux":{"localAppToken":%q}}}`, token).Str("result._meta.acpmux.auth")
}

func TestUpgradeNeedsTheTokenAndAKnownHostAndOrigin(t *testing.T) {
	s := startSite(t, jsonx.Object{"websocket": jsonx.Object{"allowedHosts": []string{"box.test"}, "allowedOrigins": []string{"https://ui.test", "null"}}})
	for _, c := range []struct {
		path, token, host, origin string
		want                      int
	}{
		{token: s.token, want: 101},
		{want: 401},
		{token: s.token + "x", want: 401},
		{token: s.app, want: 401},
		{path: "/?token=" + s.token, want: 401},
		{token: s.token, host: "box.test:1", want: 101},
		{token: s.token, host: "other.test", want: 403},
		{token: s.token, host: "192.0.2.1", want: 403},
		{token: s.token, origin: "https://ui.test", want: 101},
		{token: s.token, origin: "cmux-agent://pane", want: 101},
		{token: s.token, origin: "https://other.test", want: 403},
		{token: s.token, origin: "http://127.0.0.1:1", want: 403},
		{token: s.token, origin: "null", want: 403},
	} {
		header := http.Header{"Authorization": {"Bearer " + c.token}}
		if c.origin != "" {
			header.Set("Origin", c.origin)
		}
		_, status := s.dial(c.path, &websocket.DialOptions{HTTPHeader: header, Host: c.host})
		assert.Equal(t, c.want, status, "%+v", c)
	}
}

func TestPageIsServedUnderAStrictPolicy(t *testing.T) {
	s := startSite(t, jsonx.Object{})
	response, err := http.Get("http://" + s.listen)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	assert.Contains(t, string(body), "<title>")
	assert.NotContains(t, string(body), s.token)
	assert.Contains(t, response.Header.Get("Content-Security-Policy"), "default-src 'none'")
	assert.NotContains(t, response.Header.Get("Content-Security-Policy"), "unsafe")
}

func TestOnlyAFullProofMakesTheApp(t *testing.T) {
	s := startSite(t, jsonx.Object{})
	own := "http://" + s.listen
	assert.Equal(t, "localApp", s.open(own).prove(s.app))
	assert.Equal(t, "localApp", s.open("cmux-agent://pane").prove(s.app))
	assert.Equal(t, "listenerToken", s.open("").prove(s.app))
	assert.Equal(t, "listenerToken", s.open(own).prove(s.token))
	assert.Equal(t, "listenerToken", s.open(own).prove(""))
	late := s.open(own)
	late.call("_acpmux/status", `{}`)
	assert.Equal(t, "listenerToken", late.prove(s.app))

	app := s.open(own)
	app.prove(s.app)
	assert.True(t, app.call("_acpmux/workflows", `{}`).Has("result.workflows"))
	assert.Empty(t, app.call("_acpmux/status", `{}`).Str("result.webUrl"))
	assert.Equal(t, "web_access.origin_refused", app.call("_acpmux/web_access", `{}`).Str("error.data.reason"))
	assert.Equal(t, "mcp.origin_refused", app.call("session/new", `{"cwd":"/","mcpServers":[{}]}`).Str("error.data.reason"))
}

func TestWebRights(t *testing.T) {
	s := startSite(t, jsonx.Object{"permissionPolicy": "approve-all", "defaultHarness": "demo", "webRoots": []string{"~/"}, "harnesses": jsonx.Object{
		"keyed": messages.Harness{Argv: []string{"agent", "--key=hush"}, Env: map[string]string{"KEY": "hush"}},
	}})
	r, web := s.r, s.open("")
	c := r.Dial()
	c.Do(messages.SetMode{SessionID: c.Named("a").ID, ModeID: "acceptEdits"})
	require.NoError(t, os.Symlink(r.Home, r.Path("out")))
	require.NoError(t, os.Mkdir(r.Work+"2", 0o700))

	for _, refused := range [][3]string{
		{"workflows.remote", "_acpmux/workflows", `{}`},
		{"workflows.remote", "_acpmux/workflow_stop", `{"sessionId":"a","subagentSessionId":"x"}`},
		{"tools.remote", "_acpmux/mcp/reconnect", `{"sessionId":"a","server":"docs"}`},
		{"tools.remote", "_acpmux/mcp/reconnect", `{"sessionId":"a","server":""}`},
		{"watch.origin_refused", "_acpmux/watch_take_over", `{"sessionId":"a"}`},
		{"handoff.origin_refused", "_acpmux/handoff", `{"sessionId":"a"}`},
		{"adopt.origin_refused", "_acpmux/conversations", `{}`},
		{"shutdown.origin_refused", "_acpmux/shutdown", `{}`},
		{"adopt.origin_refused", "session/new", `{"_meta":{"acpmux":{"adopt":{"agentSessionId":"x"}}}}`},
		{"policy.origin_refused", "_acpmux/set_policy", `{"sessionId":"a","policy":"approve-reads"}`},
		{"mode.origin_refused", "session/set_mode", `{"sessionId":"a","modeId":"acceptEdits"}`},
		{"mode.origin_refused", "session/set_config_option", `{"sessionId":"a","configId":"mode","value":"auto"}`},
		{"provenance.origin_refused", "session/prompt", `{"sessionId":"a","prompt":[{"type":"text","text":"hi"}],
			"_meta":{"acpmux":{"provenance":{"kind":"agent_message","from":"a","to":"b","msgId":"m","threadId":"t"}}}}`},
		{"cwd.origin_refused", "session/new", fmt.Sprintf(`{"cwd":%q}`, r.Path("out"))},
		{"cwd.origin_refused", "session/new", fmt.Sprintf(`{"cwd":%q}`, r.Work+"/..")},
		{"cwd.origin_refused", "session/new", fmt.Sprintf(`{"cwd":%q}`, r.Work+"2")},
		{"cwd.origin_refused", "session/fork", fmt.Sprintf(`{"sessionId":"a","cwd":%q}`, r.Home)},
	} {
		shaped(t, web.call(refused[1], "%s", refused[2]), `{"error":{"code":-32602,"data":{"reason":%q}}}`, refused[0])
	}
	for _, cwd := range []string{r.Work, r.UserHome} {
		assert.Equal(t, "ask", web.call("session/new", `{"cwd":%q}`, cwd).Str("result._meta.acpmux.policy"))
	}
	shaped(t, web.call("session/fork", `{"sessionId":"a"}`), `{"result":{"_meta":{"acpmux":{"policy":"ask","currentModeId":"default"}}}}`)
	assert.Equal(t, "end_turn", web.call("session/prompt", `{"sessionId":"a","prompt":[{"type":"text","text":"SAY hi"}]}`).Str("result.stopReason"))
	assert.NotContains(t, web.call("_acpmux/harnesses", `{}`).String(), "hush")
	assert.NotContains(t, web.call("_acpmux/status", `{}`).String(), s.token)
}

func TestTokensAndPortLastUntilRotated(t *testing.T) {
	s := startSite(t, jsonx.Object{"websocket": jsonx.Object{"listen": "127.0.0.1:0"}})
	r := s.r
	r.SignalDaemon(syscall.SIGTERM)
	r.StartDaemon()
	assert.Equal(t, s, siteOf(t, r))
	info, err := os.Stat(filepath.Join(r.Home, "run", "localapp.token"))
	require.NoError(t, err)
	assert.EqualValues(t, 0o600, info.Mode().Perm())

	old := s.open("")
	old.call("_acpmux/status", `{}`)
	r.Dial().Do(messages.GetWebAccess{Rotate: true})
	_, _, err = old.socket.Read(r.Context())
	require.ErrorIs(t, err, io.EOF)
	_, status := s.dial("/", &websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + s.token}}})
	assert.Equal(t, http.StatusUnauthorized, status)
	now := siteOf(t, r)
	assert.NotEqual(t, s.app, now.app)
	assert.Equal(t, "localApp", now.open("http://"+now.listen).prove(now.app))
	assert.NotContains(t, r.Read(filepath.Join(r.Home, "daemon.log")), now.token)
}

func TestConfiguredTokenIsNotRotated(t *testing.T) {
	s := startSite(t, jsonx.Object{"websocket": jsonx.Object{"token": "s3cret"}})
	assert.Equal(t, "s3cret", s.token)
	assert.Contains(t, s.r.Dial().Refused(messages.GetWebAccess{Rotate: true}).Message, "websocket.token")
}

func TestListenerCanBeOff(t *testing.T) {
	r := rig.Demo(t)
	r.Configure(jsonx.Object{"websocket": jsonx.Object{"listen": "off"}})
	assert.Equal(t, "web.off", r.Up().Refused(messages.GetWebAccess{}).Reason())
}

func TestListeningBeyondLoopbackMustBeAllowed(t *testing.T) {
	r := rig.Demo(t)
	r.Configure(jsonx.Object{"websocket": jsonx.Object{"listen": "0.0.0.0:0"}})
	assert.Contains(t, r.Run("daemon", "run").Stderr, "allowInsecureNetwork")
}
