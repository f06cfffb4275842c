package agent

import "github.com/acpmux-actors/acpmux-actors/messages"

// GoOnOpening begins each message that stands in for a prompt which was acted on, so that nothing is done twice.
const GoOnOpening = "The work on the last message was cut off by "

const (
	takeUp = ", and can now go on. Take it up where it stopped, and do not repeat a tool call that has been made. "
	// A workflow ends as completed, however many of its agents were rejected.
	mayBeRejected = "A subagent or a workflow's agent that met the limit has not done its part, even if its run counts as completed."
	mayHaveRun    = "A call that has no result may have taken effect, so look before you make it again."
)

// GoOn is the message after a limit.
const GoOn = GoOnOpening + "a limit of the account or the service" + takeUp + mayBeRejected

// GoOnAfter has the message for each cause that can cut a turn off.
var GoOnAfter = map[string]string{
	messages.CutOffByLimit:   GoOn,
	messages.CutOffByBudget:  GoOnOpening + "a budget, which now has room again" + takeUp + mayHaveRun,
	messages.CutOffByCrash:   GoOnOpening + "a crash of the process that you run in" + takeUp + mayHaveRun,
	messages.CutOffByRestart: GoOnOpening + "a restart of the program that runs you" + takeUp + mayHaveRun,
}
