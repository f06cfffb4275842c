package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/coder/websocket"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
)

const (
	subprotocol = "acpmux.v1"
	tokenPrefix = "acpmux.token."
	paneOrigin  = "cmux-agent://pane"
	// policy lets the page load nothing but itself.
	policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)

// gate checks every request before anything is served.
type gate struct {
	*Server
	extra  http.Handler
	report func(any)
}

func (g *gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-cache")
	upgrade := strings.EqualFold(r.Header.Get("Upgrade"), "websocket")
	inside := r.URL.Path == "/metrics" || strings.HasPrefix(r.URL.Path, "/debug/")
	switch t := g.tokens.Load(); {
	case !g.hostAllowed(r.Host):
		http.Error(w, "this Host is not in websocket.allowedHosts", http.StatusForbidden)
	case !g.originAllowed(r):
		http.Error(w, "this Origin is not in websocket.allowedOrigins", http.StatusForbidden)
	case (upgrade || inside) && !slices.ContainsFunc(offeredTokens(r), func(token string) bool { return same(token, t.listener) }):
		header.Set("WWW-Authenticate", "Bearer")
		http.Error(w, "the token is missing or wrong", http.StatusUnauthorized)
	case upgrade:
		g.upgrade(w, r, t)
	case inside && g.extra != nil:
		g.extra.ServeHTTP(w, r)
	default:
		servePage(w, r)
	}
}

// hostAllowed keeps out a name that someone has pointed at this machine.
func (g *gate) hostAllowed(hostPort string) bool {
	host, _, err := net.SplitHostPort(hostPort)
	if err != nil {
		host = strings.Trim(hostPort, "[]")
	}
	if address, err := netip.ParseAddr(host); err == nil && (address.IsLoopback() || !g.address.Addr().IsLoopback()) {
		return true
	}
	return strings.EqualFold(host, "localhost") || slices.ContainsFunc(g.settings.AllowedHosts, func(allowed string) bool {
		return strings.EqualFold(allowed, host) || strings.EqualFold(allowed, hostPort)
	})
}

func (g *gate) originAllowed(r *http.Request) bool {
	for _, origin := range r.Header.Values("Origin") {
		own := strings.EqualFold(origin, "http://"+r.Host) || strings.EqualFold(origin, "https://"+r.Host)
		if origin == "null" || (!own && origin != paneOrigin && !slices.Contains(g.settings.AllowedOrigins, origin)) {
			return false
		}
	}
	return true
}

// mayBeApp leaves out a page that came through a proxy or from another machine.
func (g *gate) mayBeApp(r *http.Request) bool {
	local, _ := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
	origins := r.Header.Values("Origin")
	return local != nil && loopback(local.String()) && loopback(r.RemoteAddr) && len(origins) == 1 &&
		(origins[0] == paneOrigin || (origins[0] == "http://"+r.Host && loopback(r.Host)))
}

func loopback(hostPort string) bool {
	host, _, _ := net.SplitHostPort(hostPort)
	address, err := netip.ParseAddr(host)
	return host == "localhost" || (err == nil && address.IsLoopback())
}

func offeredTokens(r *http.Request) []string {
	var offered []string
	if token, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); ok {
		offered = append(offered, token)
	}
	for protocol := range strings.SplitSeq(strings.Join(r.Header.Values("Sec-WebSocket-Protocol"), ","), ",") {
		if token, ok := strings.CutPrefix(strings.TrimSpace(protocol), tokenPrefix); ok {
			offered = append(offered, token)
		}
	}
	return offered
}

// same takes a time that depends on neither the content nor the length of the secret.
func same(given, secret string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(secret))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1
}

func (g *gate) upgrade(w http.ResponseWriter, r *http.Request, t *tokens) {
	// The library's own check of Origin is off because ours has run.
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{pulseProtocol, subprotocol}, InsecureSkipVerify: true})
	if err != nil {
		return
	}
	accept := &mail.Accept{Stream: newStream(t.valid, socket, g.report), Origin: rights.Web}
	if g.mayBeApp(r) {
		accept.ProvesApp = func(token string) bool { return same(token, t.app) }
	}
	g.report(accept)
}
