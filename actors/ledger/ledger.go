// Package ledger is the actor that keeps what every chat has spent, and the budgets that span chats.
//
// The chats' logs are the truth, for as long as they exist. A chat passes each record of spend on as it is logged,
// and has the ledger put them on disk before it sleeps or is deleted. The ledger knows the serial of each chat's last
// record, so it counts none twice, and a chat can tell which ones it lacks.
package ledger

import (
	"path/filepath"
	"time"
	_ "time/tzdata" // a client may name a zone that this machine has no file for

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/store"
	"github.com/acpmux-actors/acpmux-actors/internal/store/spend"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// Props makes the actor. It needs [mail.Roster] first.
func Props(setup *mail.Setup) *actor.Props {
	return setup.Props(messages.RoleLedger, func() actor.Actor {
		return &ledger{setup: setup, file: file{path: store.Ledger(filepath.Join(setup.Home, "ledger.ndjson"))}}
	})
}

type ledger struct {
	setup   *mail.Setup
	roster  *mail.Roster
	timers  supervision.Timers
	book    spend.Book
	file    file
	audit   audit
	funds   funds
	windows []messages.UsageWindow
}

func (a *ledger) Receive(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case *actor.Started:
		a.load(ctx)
	case *mail.Roster:
		a.roster = msg
		if a.audit.listing { // the router may be a new one
			a.askForPage(ctx, "")
		}
	case *mail.Spent:
		a.beginAudit(ctx)
		a.spent(ctx, msg)
	case *mail.Staked:
		if len(msg.Stake.DrawsOn) > 0 {
			a.beginAudit(ctx)
		}
	case *mail.Settle:
		a.file.waiting = append(a.file.waiting, msg)
		if a.book.Serial(msg.ID) >= msg.Last {
			delete(a.audit.awaited, msg.ID)
		}
	case *mail.Purged:
		a.book.Delete(msg.ID)
		delete(a.audit.awaited, msg.ID)
	case *mail.Gauges:
		a.windows = msg.Windows
	case *mail.Call:
		a.beginAudit(ctx)
		a.audit.postponed = append(a.audit.postponed, msg)
	case *mail.Answer:
		a.listed(ctx, msg)
	case *synced:
		a.synced(ctx, msg.err)
	case *drafted:
		a.drafted(ctx, msg)
	case *supervision.Timeout:
		if a.timers.Due(msg) && msg.Key == (retryDue{}) && a.file.unread != nil {
			a.reload(ctx)
		}
	case *actor.Stopping:
		a.timers.Stop()
		a.file.busy = true
	}
	a.save(ctx)
	a.servePostponed(ctx)
	a.tendFunds(ctx)
}

func (a *ledger) spent(ctx actor.Context, msg *mail.Spent) {
	has := a.book.Serial(msg.ID)
	if msg.After > has {
		return
	}
	var lines []spend.Line
	for _, r := range msg.Records {
		if r.Serial > has {
			has = r.Serial
			lines = append(lines, spend.Line{Chat: msg.ID, Name: msg.Name, Serial: has, At: r.At, Harness: r.Harness, Models: r.Models})
		}
	}
	if msg.Last > has || len(lines) == 0 && msg.Name != a.book.Name(msg.ID) { // a record that is damaged, or a rename
		lines = append(lines, spend.Line{Chat: msg.ID, Name: msg.Name, Serial: msg.Last})
	}
	a.note(ctx, lines)
}

func (a *ledger) serve(request any) (any, *messages.Error) {
	r, ok := request.(*messages.GetUsage)
	switch {
	case !ok:
		return nil, rpcerr.Unrouted("ledger", request)
	case a.file.unread != nil:
		return nil, rpcerr.Storage(a.file.unread)
	}
	zone := time.Local
	if r.TimeZone != "" {
		var err error
		if zone, err = time.LoadLocation(r.TimeZone); err != nil {
			return nil, rpcerr.Params("bad_time_zone", "timeZone must be a zone's name such as Europe/Paris, not %.80q", r.TimeZone)
		}
	}
	report := a.book.Report(r, zone)
	report.Windows = append(report.Windows, a.windows...)
	report.DailyBudget = a.dailyBudget()
	return report, nil
}
