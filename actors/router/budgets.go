package router

import (
	"reflect"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
)

// showBudgets puts the ledger's last word into the rows of the sleeping chats, whose purses others spend from.
func (r *router) showBudgets() {
	for id, budget := range r.budgets {
		if row := r.rows[id]; row != nil && !reflect.DeepEqual(row.Budget, budget) {
			changed := *row
			changed.Budget = budget
			r.published(&mail.Published{Summary: changed})
		}
	}
}
