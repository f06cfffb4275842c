package ledger

import (
	"slices"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/chat/purse"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// roundEvery is how late a chat may hear of a change that decides nothing yet.
const roundEvery = time.Second

// rereadEvery is how late a raise of a daily budget that is spent may be noticed, since no spend then has the config read.
const rereadEvery = 5 * time.Second

// funds are the budgets that span chats: the purses, and the day's.
type funds struct {
	purses
	config config.Version
	timers supervision.Timers
	// today and priced are as the listeners were last considered for.
	today  purse.Day
	priced []string
	// listeners are the chats that are awake, by id.
	listeners map[string]*listener
	// listed is what the router was last told of the others.
	listed map[string]*messages.Budget
}

type (
	roundDue  struct{}
	midnight  struct{}
	rereadDue struct{}
)

// tendFunds follows every message, since nearly any may have changed what is left.
func (a *ledger) tendFunds(ctx actor.Context) {
	f, round, slept := &a.funds, false, ""
	var asker *listener
	switch msg := ctx.Message().(type) {
	case *actor.Started:
		f.listeners = map[string]*listener{}
		f.load(a.setup)
	case *actor.Stopping:
		f.timers.Stop()
		f.save(a.setup)
		return
	case *mail.Roster:
		f.listed, round = nil, true
	case *mail.Staked:
		round = f.staked(ctx, msg)
		asker = f.listeners[msg.ID]
	case *mail.Purged:
		delete(f.listeners, msg.ID)
		round = f.Delete(msg.ID)
		f.unsaved = f.unsaved || round
	case *supervision.Down:
		slept = f.asleep(msg.Who)
		round = slept != ""
	case *supervision.Timeout:
		round = f.timers.Due(msg)
	}
	if round {
		f.save(a.setup)
		a.tellRouter(ctx, slept)
	}
	a.spread(ctx, asker, round)
}

// spread goes through all listeners only if something has changed that concerns more than the one who asks.
func (a *ledger) spread(ctx actor.Context, asker *listener, round bool) {
	f, today, priced, more := &a.funds, a.day(), a.book.Priced(), false
	changed := f.unsaved || today != f.today || !slices.Equal(priced, f.priced)
	f.today, f.priced = today, priced
	if round || changed {
		for _, l := range f.listeners {
			more = a.tell(ctx, l, round) || more
		}
	} else if asker != nil {
		more = a.tell(ctx, asker, false)
	}
	if (more || f.unsaved || f.unread) && !f.timers.Running(roundDue{}) {
		f.timers.Set(ctx, roundDue{}, roundEvery)
	}
	if today.LimitUSD == 0 {
		return
	}
	if !f.timers.Running(midnight{}) {
		f.timers.SetAt(ctx, midnight{}, time.UnixMilli(today.RenewsAt))
	}
	if today.Budget(0).Exhausted && len(f.listeners) > 0 && !f.timers.Running(rereadDue{}) {
		f.timers.Set(ctx, rereadDue{}, rereadEvery)
	}
}

// staked reports whether more has changed than what the chat has spent. That it can say again, since it stays awake until it is stored.
func (f *funds) staked(ctx actor.Context, msg *mail.Staked) bool {
	l := f.listeners[msg.ID]
	if l == nil || !l.From.Equal(msg.From) {
		l = &listener{Staked: &mail.Staked{}}
		f.listeners[msg.ID] = l
		ctx.Watch(msg.From)
	}
	was := l.Stake
	was.SpentUSD, l.Staked = msg.Stake.SpentUSD, msg
	if msg.Unsure || !f.Put(msg.ID, msg.Stake) {
		return false
	}
	f.unsaved = true
	return !was.Equal(msg.Stake)
}

// asleep gives the id of the chat whose actor has ended, if its row may tell of a budget.
func (f *funds) asleep(pid *actor.PID) string {
	for id, l := range f.listeners {
		if l.From.Equal(pid) {
			delete(f.listeners, id)
			if f.Chats[id] != nil || f.DailyUSD > 0 {
				return id
			}
		}
	}
	return ""
}

// day reads the config if that has changed. While it is broken, the last good value holds.
func (a *ledger) day() purse.Day {
	f := &a.funds
	if a.setup.Config.Changed(&f.config) {
		if settings, _, err := a.setup.Config.Load(); err == nil && settings.DailyBudgetUSD != f.DailyUSD {
			f.DailyUSD, f.unsaved = settings.DailyBudgetUSD, true
			f.save(a.setup)
		}
	}
	if f.DailyUSD == 0 {
		return purse.Day{}
	}
	year, month, day := time.Now().Date()
	began, ends := time.Date(year, month, day, 0, 0, 0, 0, time.Local), time.Date(year, month, day+1, 0, 0, 0, 0, time.Local)
	return purse.Day{LimitUSD: f.DailyUSD, SpentUSD: a.book.CostSince(began.UnixMilli()), RenewsAt: ends.UnixMilli()}
}

func (a *ledger) dailyBudget() *messages.Budget { return a.day().Budget(0) }
