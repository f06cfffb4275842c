package messages

// Spend is what some model calls took, by the agent's own estimate. What the agent did not report is nil, never zero.
type Spend struct {
	CostUSD *float64 `json:"costUsd" tstype:"number | null,required"`
	// InputTokens is as the agent counts it. Claude Code leaves out the cached.
	InputTokens       *int64 `json:"inputTokens" tstype:"number | null,required"`
	OutputTokens      *int64 `json:"outputTokens" tstype:"number | null,required"`
	CachedReadTokens  *int64 `json:"cachedReadTokens,omitzero"`
	CachedWriteTokens *int64 `json:"cachedWriteTokens,omitzero"`
	// Partial is set if more was spent, at a cost that is not known.
	Partial bool `json:"partial,omitzero"`
}

// ModelSpend is one model's share. Model is empty if the agent does not name it.
type ModelSpend struct {
	Model string `json:"model"`
	Spend `tstype:",extends"`
}

// What the rows of a [UsageReport] stand for.
const (
	ByChat    = "chat"
	ByDay     = "day"
	ByModel   = "model"
	ByHarness = "harness"
)

// UnknownModel is the key of the row for what was spent on a model that the agent has not named.
const UnknownModel = "unknown"

// GetUsage sums what the chats of the fleet have spent, deleted ones too. Result: [UsageReport].
type GetUsage struct {
	// Since of 0 takes in all that is known.
	Since int64 `json:"since,omitzero"`
	// By defaults to [ByChat].
	By string `json:"by,omitzero"`
	// TimeZone, such as "Europe/Paris", says when a day begins. The default is each daemon's own.
	TimeZone string `json:"timeZone,omitzero"`
}

// Method implements [Request].
func (GetUsage) Method() string { return "_acpmux/usage" }

// UsageReport holds the agents' own estimates, and is no bill.
type UsageReport struct {
	// TotalUSD is nil if something was spent and none of its cost is known.
	TotalUSD *float64 `json:"totalUsd" tstype:"number | null,required"`
	// Partial is set if the total leaves out a cost that is not known.
	Partial bool `json:"partial,omitzero"`
	// Estimated is always true.
	Estimated bool `json:"estimated"`
	// Rows are days in order, or else the dearest first.
	Rows    []UsageRow    `json:"rows"`
	Windows []UsageWindow `json:"windows"`
	// DailyBudget is that of the daemon that was asked, if it has one.
	DailyBudget *Budget `json:"dailyBudget,omitzero"`
	// Unreachable names the hosts of the fleet whose usage is missing.
	Unreachable []string `json:"unreachable,omitempty"`
	// Outdated names those whose usage is missing because their release keeps none.
	Outdated []string `json:"outdated,omitempty"`
}

// UsageRow is the spend of one chat, day, model or harness.
type UsageRow struct {
	// Key is a chat's name, a day as 2006-01-02, a model or a harness.
	Key   string `json:"key"`
	Spend `tstype:",extends"`
	// SessionID and Deleted are given for a chat.
	SessionID string `json:"sessionId,omitzero"`
	Deleted   bool   `json:"deleted,omitzero"`
}
