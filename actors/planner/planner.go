// Package planner is the actor that decides, for each account, which turns may use it.
//
// Package quota makes the decisions. The actor keeps what is known of the accounts in a file,
// and a new one gets the wishes from the chats again.
package planner

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/chat/quota"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// reserveLife is how long the config's reserve is taken to hold, while a background turn waits.
const reserveLife = 2 * time.Second

// The keys of the actor's timers.
type (
	planDue    struct{}
	reserveOld struct{}
)

// Props makes the actor. It needs [mail.Roster] first.
func Props(setup *mail.Setup) *actor.Props {
	return setup.Props(messages.RolePlanner, func() actor.Actor {
		return &planner{setup: setup, accounts: map[string]*quota.Account{}, wishers: map[string]*actor.PID{}, reserve: setup.Settings.QuotaReserve}
	})
}

type planner struct {
	setup    *mail.Setup
	timers   supervision.Timers
	born     int64
	accounts map[string]*quota.Account
	// wishers are the sessions that are watched, by the id of their PID.
	wishers map[string]*actor.PID
	reserve float64

	ledger *actor.PID
	// shown is what the ledger has, and saved what the file has.
	shown []messages.UsageWindow
	saved []byte
}

func (p *planner) Receive(ctx actor.Context) {
	now := time.Now().UnixMilli()
	switch msg := ctx.Message().(type) {
	case *actor.Started:
		p.born = now
		p.load()
	case *mail.Roster:
		if !msg.Ledger.Equal(p.ledger) {
			p.ledger, p.shown = msg.Ledger, nil
		}
	case *mail.Reported:
		p.hear(ctx, msg, now)
	case *supervision.Down:
		delete(p.wishers, msg.Who.Id)
		for _, account := range p.accounts {
			account.Forget(msg.Who.Id, now)
		}
	case *supervision.Timeout:
		p.timers.Due(msg)
	case *actor.Stopping:
		p.timers.Stop()
		return
	default:
		return
	}
	p.plan(ctx, now)
	p.save()
	p.show(ctx, now)
}

func (p *planner) hear(ctx actor.Context, msg *mail.Reported, now int64) {
	chat := msg.From.Id
	if p.accounts[msg.Account] == nil {
		p.accounts[msg.Account] = quota.NewAccount(quota.Memory{}, p.born)
	}
	if msg.Wish != nil {
		p.timers.Clear(reserveOld{})
		if p.wishers[chat] == nil {
			p.wishers[chat] = msg.From
			ctx.Watch(msg.From)
		}
	}
	for name, account := range p.accounts {
		switch {
		case name == msg.Account:
			account.Hear(chat, msg.Report, now)
		case msg.Wish != nil: // a failover takes a turn to another account
			account.Forget(chat, now)
		case msg.Over != "":
			account.Hear(chat, msg.Report, now)
		}
	}
}

func (p *planner) plan(ctx actor.Context, now int64) {
	var next []int64
	for name, account := range p.accounts {
		if account.HeedsReserve() && !p.timers.Running(reserveOld{}) {
			p.readReserve(ctx)
		}
		plan := account.Plan(now, p.reserve)
		for chat, verdict := range plan.Verdicts {
			ctx.Send(p.wishers[chat], &mail.Planned{Verdict: verdict})
		}
		if plan.Next != 0 {
			next = append(next, plan.Next)
		}
		if account.Blank() {
			delete(p.accounts, name)
		}
	}
	if next == nil {
		p.timers.Clear(planDue{})
	} else {
		p.timers.SetAt(ctx, planDue{}, time.UnixMilli(slices.Min(next)))
	}
}

// readReserve keeps the last good one while the config is broken.
func (p *planner) readReserve(ctx actor.Context) {
	if settings, _, err := p.setup.Config.Load(); err == nil {
		p.reserve = settings.QuotaReserve
	}
	p.timers.Set(ctx, reserveOld{}, reserveLife)
}

func (p *planner) show(ctx actor.Context, now int64) {
	var gauges []messages.UsageWindow
	for _, name := range slices.Sorted(maps.Keys(p.accounts)) {
		gauges = append(gauges, p.accounts[name].Gauges(name, now)...)
	}
	if p.ledger != nil && !reflect.DeepEqual(gauges, p.shown) {
		p.shown = gauges
		ctx.Send(p.ledger, &mail.Gauges{Windows: gauges})
	}
}
