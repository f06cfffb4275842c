package messages

import "encoding/json"

// The windows of a subscription. An agent may name others.
const (
	WindowFiveHour = "five_hour"
	WindowSevenDay = "seven_day"
)

// Limit is a usage limit that an account has met. It is also the "limit" in the Data of that turn's [Error].
type Limit struct {
	// Window is empty and ResetsAt is 0 where the agent does not say.
	Window   string `json:"window"`
	ResetsAt int64  `json:"resetsAt"`
}

// Limit is the usage limit that has failed a turn, or nil.
func (e *Error) Limit() *Limit {
	var limit *Limit
	data, err := json.Marshal(e.Data["limit"])
	if err != nil || json.Unmarshal(data, &limit) != nil { // other errors give a number by that name
		return nil
	}
	return limit
}

// UsageWindow is how much of an account's allowance had gone when an agent last said so.
type UsageWindow struct {
	// Harness stands for the account. That of another host of the fleet is HOST/HARNESS.
	Harness string `json:"harness"`
	Window  string `json:"window"`
	// Utilization is from 0 to 1, and nil if the agent did not say.
	Utilization *float64 `json:"utilization" tstype:"number | null,required"`
	ResetsAt    int64    `json:"resetsAt"`
	// Rejected is set while the account refuses model calls for this window.
	Rejected bool  `json:"rejected,omitzero"`
	SeenAt   int64 `json:"seenAt,omitzero"`
}

// OnLimit is what a turn does when it meets a usage limit.
type OnLimit string

// The choices.
const (
	OnLimitFail OnLimit = "fail"
	OnLimitWait OnLimit = "wait" // it goes on by itself after the reset
)

// OnLimits lists the choices.
func OnLimits() []OnLimit { return []OnLimit{OnLimitFail, OnLimitWait} }

// Priority is a chat's claim on its account.
type Priority string

// The priorities.
const (
	PriorityNormal     Priority = "normal"
	PriorityBackground Priority = "background" // it leaves the config's quotaReserve to the others
)

// Priorities lists them.
func Priorities() []Priority { return []Priority{PriorityNormal, PriorityBackground} }

// What an open turn may wait for.
const (
	WaitsForLimit   = "limit"   // the reset of a window that is spent
	WaitsForReserve = "reserve" // the reset of a window of which only the reserve is left
	WaitsForBackoff = "backoff" // the next try after an API's 429 or 529
	WaitsForOthers  = "others"  // its place, after a reset
)

// What may have cut a turn off.
const (
	CutOffByLimit   = "limit"
	CutOffByBudget  = "budget"
	CutOffByCrash   = "crash"
	CutOffByRestart = "restart"
)

// SetOnLimit says what a chat's turns do at a usage limit. Result: [Summary].
type SetOnLimit struct {
	SessionID string  `json:"sessionId"`
	OnLimit   OnLimit `json:"onLimit"`
}

// Method implements [Request].
func (SetOnLimit) Method() string { return "_acpmux/set_on_limit" }

// SetPriority changes a chat's claim on its account. Result: [Summary].
type SetPriority struct {
	SessionID string   `json:"sessionId"`
	Priority  Priority `json:"priority"`
}

// Method implements [Request].
func (SetPriority) Method() string { return "_acpmux/set_priority" }

// ResumeChat goes on with the turn that was cut off, and then with the queue. While a limit lasts, it waits for the reset.
// The answer comes once that is on disk. Result: [Resumed].
type ResumeChat struct {
	SessionID string `json:"sessionId"`
	// Now tries at once, though the limit is thought to last. It also ends the wait of an open turn.
	Now bool `json:"now,omitzero"`
}

// Method implements [Request].
func (ResumeChat) Method() string { return "_acpmux/resume" }

// Resumed is a chat after a [ResumeChat].
type Resumed struct {
	Summary `tstype:",extends"`
	// Resumed is false if there was nothing to go on with.
	Resumed bool `json:"resumed"`
}
