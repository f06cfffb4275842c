package quota

import (
	"cmp"
	"slices"
)

// Account is the planner of one account. It hears what chats report, and is then asked for its [Account.Plan].
type Account struct {
	Memory
	// born is when this planner began. Older wishes may have been held by the one before.
	born int64
	// turns are in the order in which they go.
	turns []*turn
	stage stage
}

type progress int

const (
	waiting progress = iota
	// released is said of a turn from its leave until the model answers it, and away of one that is no longer waited for.
	released
	away
)

// turn is a chat's wish, and what has become of it.
type turn struct {
	Wish
	chat     string
	progress progress
	// told is the latest verdict, or nil if one is owed.
	told *Verdict
	// queued is set once it has been held. It then goes only in a stage.
	queued bool
	// letdowns counts its rejections while others were served, and retryAt ends its pause after the latest.
	letdowns int
	retryAt  int64
}

// NewAccount begins with what an earlier planner knew.
func NewAccount(memory Memory, now int64) *Account {
	return &Account{Memory: memory, born: now, stage: stage{movedAt: now}}
}

// Hear takes a chat's report.
func (a *Account) Hear(chat string, r Report, now int64) {
	t := a.turnOf(chat)
	switch {
	case r.Windows != nil:
		for _, w := range r.Windows {
			if w.Rejected {
				a.turnBack(t, now)
			}
			a.see(w, r.Began, now)
		}
		if !slices.ContainsFunc(r.Windows, isRejected) {
			a.served(&r, now)
		}
	case r.Rejected != nil:
		a.turnBack(t, now)
		a.met(*r.Rejected, now)
	case r.Served:
		a.served(&r, now)
		if t != nil && t.progress != waiting {
			a.Forget(chat, now)
		}
	case r.Wish != nil:
		a.wish(chat, *r.Wish, now)
	case t != nil && t.TurnID == r.Over:
		a.Forget(chat, now)
	}
}

// Forget drops the wish of a chat that has gone.
func (a *Account) Forget(chat string, now int64) {
	if t := a.turnOf(chat); t != nil && t.progress == released {
		a.stage.movedAt = now
	}
	a.turns = slices.DeleteFunc(a.turns, func(t *turn) bool { return t.chat == chat })
}

// Blank reports whether the account has nothing to remember or to plan.
func (a *Account) Blank() bool { return len(a.turns)+len(a.Windows) == 0 && a.RejectedAt == 0 }

// HeedsReserve reports whether the plan depends on the size of the reserve.
func (a *Account) HeedsReserve() bool {
	return slices.ContainsFunc(a.turns, func(t *turn) bool { return t.Background && t.progress == waiting })
}

func (a *Account) turnOf(chat string) *turn {
	if i := slices.IndexFunc(a.turns, func(t *turn) bool { return t.chat == chat }); i >= 0 {
		return a.turns[i]
	}
	return nil
}

// turnBack notes that a turn which had leave was rejected. If others are served meanwhile, the limit may be its own,
// and each of their calls would send it to try again.
func (a *Account) turnBack(t *turn, now int64) {
	if t == nil || t.progress != released {
		return
	}
	t.progress = away
	if !a.doubted() {
		t.retryAt = now + pause(t.letdowns)
		t.letdowns++
	}
}

func (a *Account) wish(chat string, w Wish, now int64) {
	if w.Limit != nil {
		a.recall(*w.Limit, min(w.RejectedAt, now))
	}
	t := a.turnOf(chat)
	if t == nil || t.TurnID != w.TurnID {
		a.Forget(chat, now)
		t = &turn{chat: chat}
		a.turns = append(a.turns, t)
	}
	t.Wish, t.told = w, nil
	t.queued = t.queued || w.Limit != nil || w.Since < a.born
	if t.progress == away || a.RejectedAt > a.stage.openedAt { // or else the wish has crossed its leave
		t.progress = waiting
	}
	slices.SortStableFunc(a.turns, func(x, y *turn) int {
		return cmp.Or(cmp.Compare(x.rank(), y.rank()), cmp.Compare(x.Since, y.Since))
	})
}

func (t *turn) rank() int {
	if t.Background {
		return 1
	}
	return 0
}
