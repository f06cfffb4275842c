package record

// The kinds that tell how a helper follows its lead.
const (
	KindOwnRights    = "own_rights"
	KindBudgetJoined = "budget_joined"
)

var teamKinds = []Kind{
	kind[OwnRights](KindOwnRights, written, noGroup, unheard),
	kind[BudgetJoined](KindBudgetJoined, durable, Transcript, asItself),
}

// OwnRights says whether the person has chosen a helper's policy or mode, which may then be looser than its lead's.
type OwnRights struct {
	Own bool `json:"own"`
}

// BudgetJoined adds to the budgets that a helper draws on those that its lead has come under since it was made.
type BudgetJoined struct {
	LeadName string   `json:"leadName"`
	DrawsOn  []string `json:"drawsOn"`
}
