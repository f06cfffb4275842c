package mail

// Funded is the ledger's word to a chat on the budgets that it spends from.
type Funded struct{ Quiet }
