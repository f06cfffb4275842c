package ledger

import (
	"reflect"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/chat/purse"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// listener is a chat that is awake: what it has last said, and been told.
type listener struct {
	*mail.Staked
	told *mail.Funded
}

// tellListeners sends what cannot wait, or in a round all that is new. It reports whether anything is left for the next round.
func (a *ledger) tellListeners(ctx actor.Context, day purse.Day, round bool) (more bool) {
	f, priced := &a.funds, a.book.Priced()
	for id, l := range f.listeners {
		funds := f.Funds(id)
		if funds.Day, funds.Priced = day, priced; day.LimitUSD > 0 {
			funds.Day.BookedUSD = a.book.CostOf(id)
		}
		news := mail.Funded{Funds: &funds, Question: l.Question, Kept: l.Stake}
		if f.unsaved && l.told != nil {
			news.Kept = l.told.Kept
		} else if f.unsaved {
			news.Kept = purse.Stake{}
		}
		switch {
		case l.knows(&news):
		case round || l.mustHear(&news):
			l.told = new(news)
			ctx.Send(l.From, l.told)
		default:
			more = true
		}
	}
	return more
}

func (l *listener) knows(news *mail.Funded) bool {
	return l.told != nil && l.told.Question == news.Question && l.told.Kept.Equal(news.Kept) && l.told.Funds.Equal(news.Funds)
}

func (l *listener) mustHear(news *mail.Funded) bool {
	if l.told == nil || l.told.Question != news.Question || !l.told.Kept.Equal(news.Kept) {
		return true
	}
	believed, is := l.told.Funds.Tightest(l.Stake), news.Funds.Tightest(l.Stake)
	if believed == nil || is == nil {
		return believed != is
	}
	return purse.Matters(purse.Left(believed), purse.Left(is))
}

// tellRouter keeps the rows of sleeping chats true. They show purses only: the daily budget would change them all with each model call.
func (a *ledger) tellRouter(ctx actor.Context, slept string) {
	f := &a.funds
	budgets := map[string]*messages.Budget{}
	if slept != "" {
		budgets[slept], f.listed = nil, nil
	}
	for id, stake := range f.Stakes() {
		if funds := f.Funds(id); f.listeners[id] == nil {
			budgets[id] = funds.Tightest(stake)
		}
	}
	if a.roster != nil && !reflect.DeepEqual(budgets, f.listed) && len(budgets)+len(f.listed) > 0 {
		f.listed = budgets
		ctx.Send(a.roster.Router, &mail.Budgets{ByChat: budgets})
	}
}
