package draw

import "fmt"

// Dollars is an amount to the cent or, below a cent, to a hundredth of one.
func Dollars(usd float64) string {
	switch {
	case usd == 0 || usd >= 0.00995:
		return fmt.Sprintf("$%.2f", usd)
	case usd < 0.0001:
		return "<$0.0001"
	}
	return fmt.Sprintf("$%.4f", usd)
}

// Cost is an estimate that may be unknown. A plus sign says that more was spent, at a cost that is not known.
func Cost(usd *float64, partial bool) string {
	switch {
	case usd == nil:
		return "unknown"
	case partial:
		return Dollars(*usd) + "+"
	}
	return Dollars(*usd)
}
