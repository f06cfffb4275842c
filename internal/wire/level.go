package wire

import "github.com/acpmux-actors/acpmux-actors/messages"

// Level rises with each release that has options which the one before would pass over in silence.
const Level = 1

// Beyond names an option of a request that a host of a level does not know, if there is one.
func Beyond(level int, request messages.Request) (option string) {
	var given messages.ForkOptions
	switch r := request.(type) {
	case *messages.NewChat:
		given = messages.ForkOptions{BudgetUSD: r.Options.BudgetUSD, OnLimit: r.Options.OnLimit, Priority: r.Options.Priority}
	case *messages.Fork:
		given = r.Options
	}
	switch {
	case level >= 1:
	case given.BudgetUSD != 0:
		return "budgetUsd"
	case given.OnLimit == messages.OnLimitWait:
		return "onLimit"
	case given.Priority == messages.PriorityBackground:
		return "priority"
	}
	return ""
}
