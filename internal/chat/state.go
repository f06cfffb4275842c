package chat

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// State is what a chat's records add up to. As JSON it is the chat's checkpoint.
//
// What Row points to is replaced and never changed, so a copy of it may be sent to other actors.
type State struct {
	// Row is the summary, less what [State.Summary] derives.
	Row messages.Summary `json:"row"`

	// Settings are passed again at each start. Read them with [State.chosen].
	record.Settings

	// Resume is the conversation that the next start goes on with.
	Resume Conversation `json:"resume,omitzero"`
	// ForkSeq ends the last turn that a copy of the conversation would remember, and ForkFrom is that point in the agent's own terms.
	ForkSeq  int64        `json:"forkSeq"`
	ForkFrom Conversation `json:"forkFrom,omitzero"`
	// Mark is the agent's name for the end of the turn whose result comes next.
	Mark string `json:"mark,omitzero"`
	// Forgot is set from the loss of the conversation until the agent has been given a recap.
	Forgot bool `json:"forgot,omitzero"`
	// Ephemeral chats are deleted once their maker has gone.
	Ephemeral bool `json:"ephemeral,omitzero"`
	// Grants is replaced and never changed.
	Grants []record.Grant `json:"grants,omitempty"`
	// Left is what this turn's failover returns to if the fallback does not start.
	Left *Left `json:"left,omitzero"`
	// Source is set while the chat is being adopted, or is watched.
	Source *Source `json:"source,omitzero"`
	// WatchedUntil is, for a chat that has been handed off, the time of the newest row that it knows from its transcript.
	WatchedUntil int64 `json:"watchedUntil,omitzero"`

	Agent record.AgentUp `json:"agent,omitzero"`
	Usage jsonx.Raw      `json:"usage,omitzero"`

	Queue []Waiting `json:"queue,omitempty"`
	// listed is the start of Queue as a summary shows it. Summaries share it, so it is only added to, or dropped.
	listed []messages.QueuedPrompt
	// Removed are the last prompts that were taken out of it, oldest first.
	Removed []Removed `json:"removed,omitempty"`
	// Current is the prompt of the turn that runs or is about to.
	Current *record.Message `json:"current,omitzero"`
	Sequel  Sequel          `json:"sequel,omitzero"`
	// Steers were sent into a turn, and have not been read.
	Steers []record.Message `json:"steers,omitempty"`
	// Hurries holds the last word on each of them that someone wanted read at once, by prompt id.
	Hurries map[string]record.Hurry `json:"hurries,omitempty"`
	// ReadLine is the row's LastPrompt, were it not for unread steers.
	ReadLine string                       `json:"readLine,omitzero"`
	Context  *messages.ContextBreakdown   `json:"context,omitzero"`
	Pending  []messages.PendingPermission `json:"pending,omitempty"`
	// Subagents are by id.
	Subagents      map[string]*Subagent `json:"subagents,omitempty"`
	endedWorkflows []messages.Workflow
	// Endings are those of the latest prompts, oldest first.
	Endings []Ending `json:"endings,omitempty"`

	// StoppedBy is the chat that stopped this one last, unless that was the person.
	StoppedBy string   `json:"stoppedBy,omitzero"`
	Dialogue  Dialogue `json:"dialogue,omitzero"`

	Reporting Reporting `json:"reporting,omitzero"`
	Inbox     Inbox     `json:"inbox,omitzero"`
	// OwnRights is set for a helper whose policy or mode the person has chosen since its lead last lost rights.
	OwnRights bool `json:"ownRights,omitzero"`

	Spending  Spending  `json:"spending,omitzero"`
	Budgeting Budgeting `json:"budgeting,omitzero"`

	// Deaths counts the processes that died since the last turn that an agent ended, the latest at DiedAt.
	Deaths int   `json:"deaths,omitzero"`
	DiedAt int64 `json:"diedAt,omitzero"`
}

// Conversation names a conversation that the agent keeps.
type Conversation struct {
	ID string `json:"id"`
	// Copy is set while it is a parent's, to be copied up to the mark At.
	Copy bool   `json:"copy,omitzero"`
	At   string `json:"at,omitzero"`
}

// Left holds the conversations of the harness that a failover has left.
type Left struct {
	Resume   Conversation `json:"resume,omitzero"`
	ForkFrom Conversation `json:"forkFrom,omitzero"`
}

// Waiting is a prompt in the queue.
type Waiting struct {
	record.Message
	QueuedAt int64 `json:"queuedAt"`
	Editing  bool  `json:"editing,omitzero"`
}

type plainWaiting Waiting

// MarshalJSON leaves out the text, which the blocks repeat.
func (w Waiting) MarshalJSON() ([]byte, error) {
	w.Text = ""
	return jsonx.Marshal(plainWaiting(w))
}

// UnmarshalJSON takes the text from the blocks.
func (w *Waiting) UnmarshalJSON(data []byte) error {
	err := jsonx.Unmarshal(data, (*plainWaiting)(w))
	w.Text = wordsOf(w.Prompt)
	return err
}

// Settled reports whether the records leave nothing to do for the next daemon.
func (s *State) Settled() bool { return s.quiet() && len(s.Reporting.Owed) == 0 }

// quiet reports whether they leave nothing open that needs a process.
func (s *State) quiet() bool {
	resting := s.Row.Status == messages.StatusIdle || s.Row.Status == messages.StatusClosed || s.Row.Status == messages.StatusDisconnected
	return resting && !s.Ephemeral && !s.KeepsTimers() && !s.following() && s.Row.AgentPID == 0 && !s.working() && s.Current == nil && len(s.Pending)+len(s.Subagents) == 0 && s.nextWaiting() < 0 && !s.awaitsEdit()
}

// maxRow bounds a row of the list, less its queue, in bytes: much of it is the agent's word.
const maxRow = 64 << 10

// Summary is the chat's row in the list.
func (s *State) Summary() messages.Summary {
	row, _ := jsonx.Fit(s.Row, maxRow)
	row.Queued, row.PendingPermissions = len(s.Queue), len(s.Pending)
	row.ResultDue = s.resultDue()
	row.Workflows, row.Budget = s.countWorkflows(), s.TightestBudget()
	for i := len(s.listed); i < len(s.Queue); i++ {
		w := &s.Queue[i]
		s.listed = append(s.listed, messages.QueuedPrompt{
			PromptID: w.PromptID, TurnID: w.TurnID, Client: w.Client, Prompt: clip(w.Text, promptLength),
			QueuedAt: w.QueuedAt, Held: w.Held, HeldFor: w.HeldFor, Images: w.Images, FromAgent: w.FromAgent, MaybeRead: w.MaybeRead,
			Attachments: attachmentsOf(w.Prompt), Editing: w.Editing, Awaited: w.Awaited,
		})
	}
	if row.Queue = slices.Clip(s.listed); row.Queue == nil {
		row.Queue = []messages.QueuedPrompt{}
	}
	row.QueuePaused = slices.ContainsFunc(s.listed, func(q messages.QueuedPrompt) bool { return q.Held })
	row.HeldFor = s.heldFor()
	return row
}

// Detail is everything a client may know about the chat.
func (s *State) Detail() messages.Detail {
	detail := messages.Detail{
		Summary: s.Summary(), ConfigOptions: s.Agent.ConfigOptions, Models: s.Agent.Models, AgentInfo: s.Agent.AgentInfo,
		AgentCapabilities: s.Agent.AgentCapabilities, Usage: s.Usage, Pending: slices.Clone(s.Pending),
		Steers: s.unreadSteers(), Withdraws: s.Agent.Withdraws, ContextBreakdown: s.Context,
	}
	for _, grant := range s.Grants {
		detail.Grants = append(detail.Grants, grant.Grant)
	}
	if s.Agent.Modes != nil {
		detail.Modes = &messages.Modes{CurrentModeID: s.Row.CurrentModeID, AvailableModes: s.Agent.Modes.AvailableModes}
	}
	return detail
}

// nextWaiting is the index of the prompt that runs next, or -1.
func (s *State) nextWaiting() int {
	return slices.IndexFunc(s.Queue, func(w Waiting) bool { return !w.Held })
}

func (s *State) waitingIndex(promptID string) int {
	return slices.IndexFunc(s.Queue, func(w Waiting) bool { return w.PromptID == promptID })
}

func (s *State) pendingIndex(permissionID string) int {
	return slices.IndexFunc(s.Pending, func(p messages.PendingPermission) bool { return p.PermissionID == permissionID })
}
