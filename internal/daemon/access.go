package daemon

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// serve answers the methods that are about what the root owns: the listeners, and the process.
func (r *root) serve(ctx actor.Context, call *mail.Call) {
	answer := &mail.Answer{Token: call.Token}
	switch request := call.Request.(type) {
	case *messages.GetWebAccess:
		answer.Result, answer.Err = r.resources.webAccess(request.Rotate)
	case *messages.Restart:
		r.askRestart(ctx, call)
		return
	default:
		answer.Err = rpcerr.Unrouted("root", request)
	}
	ctx.Send(call.From, answer)
}

func (r *Resources) webAccess(rotate bool) (any, *messages.Error) {
	if r.web == nil {
		return nil, rpcerr.Refused("web.off", "this daemon serves no page: websocket.listen is off, or config.json was broken when it started")
	}
	if rotate {
		if err := r.web.Rotate(); err != nil {
			return nil, rpcerr.Refused("web.rotate_failed", "the tokens were not replaced: %v", err)
		}
	}
	return r.web.Access(), nil
}
