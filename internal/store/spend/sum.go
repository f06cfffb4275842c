// Package spend adds up what chats have spent, and does no I/O.
package spend

import (
	"math"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Nothing is the spend of no model call, which is known.
func Nothing() messages.Spend {
	return messages.Spend{CostUSD: new(0.0), InputTokens: new(int64(0)), OutputTokens: new(int64(0))}
}

// Unknown is spend that an agent has not reported.
func Unknown() messages.Spend { return messages.Spend{Partial: true} }

// Sum adds up what is known of both. A figure that neither has stays unknown.
func Sum(a, b messages.Spend) messages.Spend {
	sum := messages.Spend{
		CostUSD: plus(a.CostUSD, b.CostUSD), InputTokens: plus(a.InputTokens, b.InputTokens), OutputTokens: plus(a.OutputTokens, b.OutputTokens),
		CachedReadTokens: plus(a.CachedReadTokens, b.CachedReadTokens), CachedWriteTokens: plus(a.CachedWriteTokens, b.CachedWriteTokens),
		Partial: a.Partial || b.Partial,
	}
	if sum.CostUSD != nil {
		sum.CostUSD = new(round(*sum.CostUSD))
	}
	return sum
}

func plus[N int64 | float64](a, b *N) *N {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return new(*a + *b)
}

// round keeps a sum of dollars the same in whatever order it is made.
func round(usd float64) float64 { return math.Round(usd*1e10) / 1e10 }

// maxFigure is far above any true cost or count of tokens, and far below what would overflow a sum.
const maxFigure = 1e12

// Believed is an agent's report, less the figures that cannot be true.
func Believed(s messages.Spend) messages.Spend {
	cost := believed(s.CostUSD)
	if cost != nil {
		cost = new(round(*cost))
	}
	return messages.Spend{
		CostUSD: cost, InputTokens: believed(s.InputTokens), OutputTokens: believed(s.OutputTokens),
		CachedReadTokens: believed(s.CachedReadTokens), CachedWriteTokens: believed(s.CachedWriteTokens), Partial: s.Partial || cost == nil,
	}
}

func believed[N int64 | float64](n *N) *N {
	if n != nil && *n >= 0 && *n <= maxFigure {
		return n
	}
	return nil
}

// Cost is as much of the cost as is known.
func Cost(s messages.Spend) float64 {
	if s.CostUSD == nil {
		return 0
	}
	return *s.CostUSD
}
