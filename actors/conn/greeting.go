package conn

import (
	"crypto/hmac"
	"strings"
	"unicode"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/version"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// serve answers what needs no other actor.
func (c *conn) serve(r *request) {
	switch request := r.Request.(type) {
	case *messages.Initialize:
		c.finish(r, c.initialize(request), nil)
	case *wire.Authenticate:
		c.finish(r, messages.Empty{}, nil)
	case *messages.ListHarnesses:
		settings, _, _ := c.setup.Config.Load()
		c.finish(r, settings.List(), nil)
	default:
		c.finish(r, nil, rpcerr.Unrouted("connection", request))
	}
}

const agentCapabilities = `{"loadSession":true,"promptCapabilities":{"image":true,"audio":false,"embeddedContext":true},` +
	`"sessionCapabilities":{"list":{},"fork":{},"close":{},"delete":{}}}`

// unprovenChat is the caller whose token is wrong. It is no more the person for that, and has the rights of a chat that is gone.
const unprovenChat = "unproven"

func (c *conn) initialize(r *messages.Initialize) messages.Initialized {
	if name := labelOf(r.ClientInfo.Name); name != "" && c.from == nil {
		c.label = name + "#" + c.id[:6]
	}
	// A later initialize cannot change who the caller is.
	if !c.spoke && c.provesApp != nil && c.provesApp(r.Credentials.LocalAppToken) {
		c.origin = rights.App
	}
	if caller := r.Credentials.CallerSession; caller != nil && !c.spoke && c.origin == rights.Unix {
		c.origin, c.callerID = rights.Chat, unprovenChat
		if hmac.Equal([]byte(caller.Token), []byte(c.setup.CallerToken(caller.SessionID))) {
			c.callerID = caller.SessionID
		}
	}
	origin, auth := "remote", "listenerToken"
	switch c.origin {
	case rights.Unix, rights.Chat:
		origin, auth = "local", "localSocket"
	case rights.App:
		origin, auth = "local", "localApp"
	}
	if c.from != nil {
		origin, auth = "peer", "peerToken"
	}
	return messages.Initialized{
		ProtocolVersion: 1, AuthMethods: []jsonx.Raw{}, AgentCapabilities: jsonx.Raw(agentCapabilities),
		AgentInfo: messages.Implementation{Name: "acpmux", Title: "acpmux", Version: version.Number},
		Daemon: messages.DaemonInfo{
			Instance: c.setup.Instance, Version: version.Number, Build: version.Build(), Origin: origin, Auth: auth,
			Capabilities: version.Capabilities(), Extensions: wire.Extensions(), AgentGraceMs: c.setup.Settings.AgentGrace.Milliseconds(),
			Features: []string{"promptAccepted", "turnIds", "eventPaging", "eventKinds", "eventStream", "cancelRequest", "turnErrorText", "queueEdit", "chatEnv", "requestIds", "worktrees"},
		},
	}
}

// labelOf makes a client's name fit for the log.
func labelOf(name string) string {
	const longest = 64
	letters := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || r == '#' || r == '@' {
			return -1
		}
		return r
	}, name))
	return string(letters[:min(len(letters), longest)])
}
