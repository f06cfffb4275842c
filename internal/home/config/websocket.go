package config

import (
	"path/filepath"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
)

// ListenOff is the value of [WebSocket.Listen] that serves nothing.
const ListenOff = "off"

// WebSocket says where the page is served, and to whom.
type WebSocket struct {
	// Listen is host:port, or empty for the default.
	Listen string
	// Token is empty if the daemon generates it.
	Token                        string
	AllowedHosts, AllowedOrigins []string
	AllowInsecureNetwork         bool
}

// tokenPattern is what fits in both a subprotocol's name and a URL's fragment.
var tokenPattern = lazy.Regexp(`^[A-Za-z0-9._~-]+$`)

func (d *decoder) websocket(object field) (w WebSocket) {
	for name, f := range d.members(object) {
		switch name {
		case "listen":
			if w.Listen = d.text(f); w.Listen != ListenOff && !fleet.ValidAddress(w.Listen) {
				d.fail(f.key, `must be "off" or a host and port, such as "127.0.0.1:47811"`)
			}
		case "token":
			if w.Token = d.text(f); !tokenPattern().MatchString(w.Token) {
				d.fail(f.key, "must be letters, digits and any of . _ ~ -")
			}
		case "allowedHosts":
			w.AllowedHosts = d.texts(f)
		case "allowedOrigins":
			w.AllowedOrigins = d.texts(f)
		case "allowInsecureNetwork":
			w.AllowInsecureNetwork = d.flag(f)
		default:
			d.warn(f.key, "unknown key, ignored")
		}
	}
	return w
}

func (d *decoder) flag(f field) bool {
	if kind := f.value.Kind(); kind != 't' && kind != 'f' {
		d.wrongType(f, "true or false")
	}
	return f.value.Kind() == 't'
}

func (d *decoder) folders(f field) []string {
	folders := d.texts(f)
	for _, folder := range folders {
		if !filepath.IsAbs(folder) && !strings.HasPrefix(folder, "~/") {
			d.fail(f.key, "must hold full paths, or ones that begin with ~/")
		}
	}
	return folders
}
