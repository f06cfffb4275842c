package mail

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/chat/quota"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Reported is a chat's word to the planner.
type Reported struct {
	Quiet
	From    *actor.PID
	Account string
	quota.Report
}

// Planned is the planner's word to a chat.
type Planned struct {
	Quiet
	quota.Verdict
}

// Gauges are the windows of all accounts. The planner sends them to each new ledger, and after each change or reset.
type Gauges struct {
	Quiet
	Windows []messages.UsageWindow
}
