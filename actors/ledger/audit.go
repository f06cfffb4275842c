package ledger

import (
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// auditPatience bounds an audit, and so the wait of a request.
const auditPatience = 3 * time.Second

type auditOver struct{}

// audit holds the book and the purses against the list of chats, once in a ledger's life. A chat whose row shows more than they
// have is woken to make that up, and requests wait for it. So a crash, or a file that was lost, shows in no report.
type audit struct {
	// listing is set until the list has been read to its end.
	begun, listing bool
	// awaited holds the ids of the chats that have something to make up.
	awaited   map[string]bool
	postponed []*mail.Call
}

// beginAudit waits for a first request, spend or draw on a purse, which show that the router and the chats' supervisor serve.
func (a *ledger) beginAudit(ctx actor.Context) {
	if a.audit.begun || a.roster == nil {
		return
	}
	a.audit.begun, a.audit.listing, a.audit.awaited = true, true, map[string]bool{}
	a.timers.Set(ctx, auditOver{}, auditPatience)
	a.askForPage(ctx, "")
}

func (a *ledger) askForPage(ctx actor.Context, cursor string) {
	// As a relayed call it is told of this host's chats alone.
	ctx.Send(a.roster.Router, &mail.Call{From: ctx.Self(), Request: &messages.ListChats{Cursor: cursor}, Relayed: true})
}

func (a *ledger) listed(ctx actor.Context, answer *mail.Answer) {
	list, _ := answer.Result.(messages.ChatList)
	for i := range list.Sessions {
		row := &list.Sessions[i]
		unbooked := row.CostUSD != nil && *row.CostUSD > a.book.CostOf(row.SessionID)
		if unbooked {
			a.audit.awaited[row.SessionID] = true
		}
		if unbooked || a.funds.Lacks(row) {
			ctx.Send(a.roster.Sessions, &mail.Wake{ID: row.SessionID})
		}
	}
	a.audit.listing = list.NextCursor != nil
	if a.audit.listing {
		a.askForPage(ctx, *list.NextCursor)
	}
}

// servePostponed answers the requests, unless an audit is under way.
func (a *ledger) servePostponed(ctx actor.Context) {
	if (a.audit.listing || len(a.audit.awaited) > 0) && a.timers.Running(auditOver{}) {
		return
	}
	for _, call := range a.audit.postponed {
		answer := &mail.Answer{Token: call.Token}
		answer.Result, answer.Err = a.serve(call.Request)
		ctx.Send(call.From, answer)
	}
	a.audit.postponed = nil
}
