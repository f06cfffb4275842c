package agent

import (
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// An Event is something a chat hears from its agent.
type Event interface{ event() }

// Ready says that the agent takes commands. The harness fills in the PID.
type Ready record.AgentUp

// ResumeFailed says that the conversation to resume or fork was not opened. If it is gone, the chat
// ends this process, announces the loss and starts another.
type ResumeFailed struct {
	Reason string
	// MayExist is set unless the agent said that it has no such conversation.
	MayExist bool
}

// StartFailed says that the agent runs but will not serve.
type StartFailed struct {
	Err *messages.Error
	// OutOfService is as in [TurnEnded].
	OutOfService bool
}

// Conversation gives the id that later starts must resume. It comes no later
// than a process's first turn, and again whenever the id or the model changes.
type Conversation record.Conversation

// Update is output to be logged and shown.
type Update record.Update

// TurnOpened says that the agent began a turn that no prompt asked for.
type TurnOpened struct{}

// TurnEnded closes the turn of a prompt or, with no PromptID, the one that [TurnOpened] announced.
type TurnEnded struct {
	PromptID string
	// StopReason is empty if Err is set.
	StopReason string
	Err        *messages.Error
	// OutOfService marks an Err that another account may not have: a usage limit, a quota or a login.
	OutOfService bool
	// Limit is set if Err is a usage limit.
	Limit *messages.Limit
	// OverAllowance is set if the translator has ended the turn for the sake of an [Allow].
	OverAllowance bool
	Usage         jsonx.Raw
	// Mark is the agent's name for this point of the conversation. See [Launch.ForkAt].
	Mark string
}

// Spent is what the model calls since the last one have taken, in a turn or outside any. That of a turn precedes its [TurnEnded].
type Spent []messages.ModelSpend

// Windows says how much of the account's allowance has gone. The planner fills in the harness and the time.
type Windows []messages.UsageWindow

// OutOfService reports whether an HTTP status of a model's API means a login, a quota or a limit.
func OutOfService(status int) bool { return status == 401 || status == 402 || status == 429 }

// SteerFate says what became of a [Steer].
type SteerFate struct {
	PromptID string
	Fate     Fate
}

// Fate is what can happen to a steer.
type Fate string

// The fates. All but Kept are final.
const (
	// Read means that the model gets it. If no turn is open, this opens one,
	// with no [TurnOpened], and a [TurnEnded] without a PromptID closes it.
	Read Fate = "read"
	// Withdrawn means that the agent confirmed a [Withdraw]: the model never sees it.
	Withdrawn Fate = "withdrawn"
	// Kept means that a [Withdraw] was refused, and the steer still waits.
	Kept Fate = "kept"
	// Dropped means that the agent let go of it unread, as on a [Cancel].
	Dropped Fate = "dropped"
	// Refused means that the agent did not take it as a steer. It becomes an ordinary prompt.
	Refused Fate = "refused"
)

// PermissionAsked waits for a [Decide] with the same Key.
type PermissionAsked struct {
	Key     string
	Request messages.PermissionRequest
	// Proposed is the call's content as it was before text of its file was added, which a refusal keeps out of the log.
	Proposed jsonx.Raw
	// ForPerson marks a request that no policy may answer.
	ForPerson bool
	Guard     Guard
	// Grants are what an answer of the kind allow_always adds.
	Grants []record.Grant
	// Background marks a request of work that outlives the turn.
	Background bool
}

// Guard is why an agent asks, where that is more than the kind of the tool.
type Guard int

// The guards, from the weakest.
const (
	Unguarded Guard = iota
	// Sensitive is for the agent's own safety checks, which only approve-all approves.
	Sensitive
	// Reserved is for the person's own rules and modes, which no policy approves.
	Reserved
)

// PermissionRetracted says that a request needs no answer any more.
type PermissionRetracted struct{ Key string }

// Answered is the outcome of a command that has a Key.
type Answered struct {
	Key    string
	Result jsonx.Raw
	Err    *messages.Error
}

// ModeChanged gives the mode now in force, whoever changed it.
type ModeChanged struct{ ModeID string }

// ModelChanged gives a model that was chosen by other means than a [SetModel].
type ModelChanged record.Model

// ConfigChanged gives an option that was set by other means than a [SetConfig].
type ConfigChanged record.Config

// Servers gives the agent's MCP servers as they are now.
type Servers []messages.MCPServer

// Background counts the tasks that run outside any turn. An agent that has some is not idle.
type Background struct{ Tasks int }

// Timers counts the jobs that the agent has scheduled. They fire only while a process of it runs.
type Timers struct {
	Count int
	// Conversation is the one that they were counted for, and Restored marks the count of a process that has just resumed it.
	Conversation string
	Restored     bool
}

// Note is something that the person should know.
type Note struct{ Text string }

// Notice has its place in the conversation, such as a compaction.
type Notice record.Notice

// Retracted takes back the end of what the agent has said.
type Retracted record.Retracted

// Received is a message that reached the agent by a way of its own.
type Received record.Received

// Activity says what the agent is busy with, until the next one or the end of the turn.
type Activity record.Activity

// Retrying says that a model call failed and will be tried again.
type Retrying record.Retry

// Noise is text on stderr, or on stdout outside the protocol. The harness bounds it.
type Noise struct{ Text string }

// Skipped says that the harness dropped a line over the size limit.
type Skipped struct{ Bytes int64 }

// Exited is the harness's last event.
type Exited struct {
	record.Exit
	// Stderr is the last lines written there.
	Stderr string
	// Err is set if the process could not be started, or its harness or keeper failed.
	Err *messages.Error
}

func (Spent) event()               {}
func (Windows) event()             {}
func (Ready) event()               {}
func (Timers) event()              {}
func (Notice) event()              {}
func (Retracted) event()           {}
func (Received) event()            {}
func (Activity) event()            {}
func (ModelChanged) event()        {}
func (ConfigChanged) event()       {}
func (Note) event()                {}
func (ResumeFailed) event()        {}
func (StartFailed) event()         {}
func (Conversation) event()        {}
func (Update) event()              {}
func (TurnOpened) event()          {}
func (TurnEnded) event()           {}
func (PermissionAsked) event()     {}
func (PermissionRetracted) event() {}
func (Answered) event()            {}
func (ModeChanged) event()         {}
func (Servers) event()             {}
func (Background) event()          {}
func (Retrying) event()            {}
func (Noise) event()               {}
func (Skipped) event()             {}
func (Exited) event()              {}
func (SteerFate) event()           {}

// EndsInExit reports whether the last of some events is the last of all.
func EndsInExit(events []Event) bool {
	if len(events) == 0 {
		return false
	}
	_, exited := events[len(events)-1].(Exited)
	return exited
}
