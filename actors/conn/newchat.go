package conn

import (
	"cmp"

	"github.com/google/uuid"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// toNewChat passes a request to a chat that may not exist yet.
func (c *conn) toNewChat(r *request) {
	switch request := r.Request.(type) {
	case *messages.NewChat:
		request.Cwd = c.expandHome(request.Cwd)
		if c.origin < rights.App {
			request.Cwd, request.Options.Policy = r.confined, cmp.Or(request.Options.Policy, messages.PolicyAsk)
		}
		c.askChat(r, newID(&request.Options, r.resolved.ID), request)
	case *messages.ListConversations:
		request.Cwd = c.expandHome(request.Cwd)
		c.askChat(r, uuid.NewString(), &mail.ListConversations{ListConversations: request, Chats: r.resolved.Rows})
	case *messages.CancelNewChat:
		c.askChat(r, idFor(request.RequestID), r.Method.StandsFor)
	default:
		c.finish(r, nil, rpcerr.Unrouted("connection", request))
	}
}

// newID gives an adopted conversation the same id each time, and a request id too, so that repeats meet in one actor.
func newID(options *messages.ChatOptions, adopter string) string {
	switch {
	case options.Adopt != nil:
		return cmp.Or(adopter, uuid.NewSHA1(uuid.NameSpaceURL, []byte("acpmux:adopt:"+options.Adopt.AgentSessionID)).String())
	case options.RequestID != "":
		return idFor(options.RequestID)
	}
	return uuid.NewString()
}

func idFor(requestID string) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte("acpmux:request:"+requestID)).String()
}
