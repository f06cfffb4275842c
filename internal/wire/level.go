package wire

import "github.com/acpmux-actors/acpmux-actors/messages"

// Level rises with each release that has options which the one before would pass over in silence.
const Level = 3

// option is one that came with a level.
type option struct {
	name  string
	level int
	given bool
}

// Beyond names an option of a request that a host of a level does not know, if there is one.
func Beyond(level int, request messages.Request) string {
	for _, o := range optionsOf(request) {
		if o.given && o.level > level {
			return o.name
		}
	}
	return ""
}

func optionsOf(request messages.Request) []option {
	switch r := request.(type) {
	case *messages.NewChat:
		o := &r.Options
		shared := messages.ForkOptions{BudgetUSD: o.BudgetUSD, OnLimit: o.OnLimit, Priority: o.Priority, Worktree: o.Worktree, Base: o.Base}
		return append(optionsOf(&messages.Fork{Options: shared}), option{"lead", 2, o.Lead}, option{"likeLead", 2, o.LikeLead})
	case *messages.Fork:
		o := &r.Options
		return []option{
			{"budgetUsd", 1, o.BudgetUSD != 0},
			{"onLimit", 1, o.OnLimit == messages.OnLimitWait},
			{"priority", 1, o.Priority == messages.PriorityBackground},
			{"worktree", 2, o.Worktree},
			{"base", 2, o.Base != ""},
			{"tags", 3, len(o.AddedTags()) > 0},
		}
	case *messages.Kill:
		return []option{{"tree", 2, r.Tree}}
	}
	return nil
}
