package wire

import (
	"cmp"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// MaxBudgetUSD bounds a budget.
const MaxBudgetUSD = 1_000_000

func checkBudget(usd float64) *messages.Error {
	if usd > 0 && usd <= MaxBudgetUSD {
		return nil
	}
	return bad("budgetUsd must be more than 0 and at most %d, not %v", MaxBudgetUSD, usd)
}

func checkSetBudget(r *messages.SetBudget) *messages.Error {
	switch {
	case !r.Remove:
		return checkBudget(r.BudgetUSD)
	case r.BudgetUSD != 0:
		return bad("give budgetUsd or remove, not both")
	}
	return nil
}

func among[Word ~string](key string, value Word, allowed ...Word) *messages.Error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return bad("%s must be one of %q, not %.80q", key, allowed, value)
}

func checkOnLimit(v messages.OnLimit) *messages.Error {
	return among("onLimit", v, messages.OnLimits()...)
}

func checkPriority(v messages.Priority) *messages.Error {
	return among("priority", v, messages.Priorities()...)
}

func checkSetOnLimit(r *messages.SetOnLimit) *messages.Error { return checkOnLimit(r.OnLimit) }

func checkSetPriority(r *messages.SetPriority) *messages.Error { return checkPriority(r.Priority) }

func checkSince(since int64) *messages.Error {
	if since < 0 {
		return bad("since must be a time in Unix milliseconds, not %d", since)
	}
	return nil
}

func checkUsage(r *messages.GetUsage) *messages.Error {
	by := among("by", cmp.Or(r.By, messages.ByChat), messages.ByChat, messages.ByDay, messages.ByModel, messages.ByHarness)
	return cmp.Or(checkSince(r.Since), by, word("timeZone", r.TimeZone))
}

func checkAway(r *messages.GetAway) *messages.Error { return checkSince(r.Since) }

func checkWatchAlerts(r *messages.WatchAlerts) *messages.Error { return checkSince(r.Since) }
