package transcript

import "github.com/acpmux-actors/acpmux-actors/internal/store/record"

var teamReaders = readerTable{
	record.KindOwnRights: passOver,
	record.KindBudgetJoined: reading(func(p record.BudgetJoined) Meaning {
		return Meaning{Remark: notice("Spends from the budget of its lead "+p.LeadName, "budget: that of "+p.LeadName)}
	}),
}
