package transcript

import (
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Meaning is what one record says to whoever draws a chat, as rows or as a feed of lines.
type Meaning struct {
	// Fact is one of the types below, or nil.
	Fact any
	// Subagent is set for what a subagent says or does.
	Subagent string
	// Breaks ends the paragraph of whoever is speaking.
	Breaks bool
	Remark Remark
}

// Remark is a record in words. Most have none.
type Remark struct {
	// Row is the kind of row that shows Text.
	Row, Text string
	// Line is the wording of a feed, in which each record gets a line as it comes.
	Line string
	Tone Tone
}

// Tone is how much a feed makes of a line.
type Tone int

// The tones.
const (
	Quiet Tone = iota
	Alarming
	// Urgent must not pass unseen, however quiet the command is.
	Urgent
)

// What the agent does.
type (
	// Said is a piece of a reply or a thought. Media names what came in place of Text.
	Said struct {
		Text, Media string
		Thought     bool
	}
	// Retracted takes back the end of what was said.
	Retracted record.Retracted
	// Noticed is a word of the agent's program, which the remark has.
	Noticed struct{}
	// Busy is what the agent does in place of the model's work, or "" once that is over.
	Busy string
	// Called has the fields of a tool call that are new. Each replaces the earlier one whole.
	Called struct {
		messages.ToolCall
		RawOutput jsonx.Raw
		Begins    bool
	}
	// Planned is the whole plan.
	Planned []messages.PlanEntry
	// Worked is news of subagents and workflows: their start, a change of their state, or else progress.
	Worked struct {
		Events            []record.Subagent
		Spawned, NewState bool
	}
)

// Where a prompt is.
type (
	// Prompted went to the agent: to open a turn or, with Steer, into one.
	Prompted record.Message
	// Queued waits. It may be a steer that was not read.
	Queued record.Message
	// Rewritten is a queued prompt's new wording.
	Rewritten record.Message
	// Held are the ids of the prompts that wait for a person.
	Held []string
	// SteerEnded was read, or else withdrawn.
	SteerEnded struct {
		PromptID string
		Read     bool
	}
)

// Fate is "read" or "withdrawn".
func (s SteerEnded) Fate() string {
	if s.Read {
		return "read"
	}
	return "withdrawn"
}

// What becomes of a turn, a request and a chat.
type (
	// TurnBegan has no PromptID if the agent opened the turn.
	TurnBegan record.TurnStarted
	// TurnEnded is a turn's one ending.
	TurnEnded record.TurnResult
	// Asked waits for an answer.
	Asked messages.PendingPermission
	// Decided is the answer to what was asked.
	Decided record.PermissionDecision
	// Ruled is a request that the policy answered.
	Ruled record.PermissionAuto
	// Moved is a failover.
	Moved record.Failover
	// Renamed is the chat's new name.
	Renamed string
	// AgentGone ends the calls and subagents that ran in the agent's process.
	AgentGone struct{}
	// Forked ends all that was open, which stays with the parent.
	Forked struct{}
)

// Allows reports whether an option is known to say yes, which one of a kind that ACP does not have is not.
func Allows(request messages.PermissionRequest, optionID string) bool {
	return slices.ContainsFunc(request.Options, func(o messages.PermissionOption) bool {
		return o.OptionID == optionID && strings.HasPrefix(o.Kind, "allow")
	})
}
