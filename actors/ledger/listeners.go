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

// tell sends a chat what cannot wait, or in a round all that is new. It reports whether anything is left for the next round.
func (a *ledger) tell(ctx actor.Context, l *listener, round bool) (more bool) {
	f := &a.funds
	funds := f.Funds(l.ID)
	funds.Day, funds.Priced = f.today, f.priced
	if f.today.LimitUSD > 0 {
		funds.Day.BookedUSD = a.book.CostOf(l.ID)
	}
	news := &mail.Funded{Funds: &funds, Question: l.Question}
	if !f.unsaved {
		news.Kept = l.Stake
	} else if l.told != nil {
		news.Kept = l.told.Kept
	}
	if l.knows(news) {
		return false
	}
	if !round && !l.mustHear(news) {
		return true
	}
	l.told = news
	ctx.Send(l.From, news)
	return false
}

func (l *listener) knows(news *mail.Funded) bool {
	return l.told != nil && l.told.Question == news.Question && l.told.Kept.Equal(news.Kept) && l.told.Funds.Equal(news.Funds)
}

func (l *listener) mustHear(news *mail.Funded) bool {
	if l.told == nil || l.told.Question != news.Question || !l.told.Kept.Equal(news.Kept) || l.told.Funds.Lent != news.Funds.Lent {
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
		if f.listeners[id] == nil {
			funds := f.Funds(id)
			budgets[id] = funds.Tightest(stake)
		}
	}
	if a.roster != nil && !reflect.DeepEqual(budgets, f.listed) && len(budgets)+len(f.listed) > 0 {
		f.listed = budgets
		ctx.Send(a.roster.Router, &mail.Budgets{ByChat: budgets})
	}
}
