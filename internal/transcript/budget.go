package transcript

import (
	"fmt"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

var budgetReaders = readerTable{
	record.KindBudget: reading(func(p record.Budget) Meaning {
		if p.BudgetUSD == 0 {
			return Meaning{Remark: notice("Budget removed", "budget: none")}
		}
		return Meaning{Remark: notice("Budget set to "+Dollars(p.BudgetUSD), "budget: "+Dollars(p.BudgetUSD))}
	}),
	record.KindBudgetReached: reading(func(p record.BudgetReached) Meaning {
		return Meaning{Remark: warning("Stopped, since "+p.Text, "stopped: "+p.Text)}
	}),
}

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
