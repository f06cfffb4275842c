package messages

// ReadTranscript reads a page of a chat as people see it. With neither bound it gives the newest rows. Result: [Transcript].
type ReadTranscript struct {
	SessionID string `json:"sessionId"`
	// BeforeSeq gives the newest rows that begin before it, and AfterSeq the oldest that begin after it.
	BeforeSeq *int64 `json:"beforeSeq,omitzero"`
	AfterSeq  *int64 `json:"afterSeq,omitzero"`
	// Limit counts rows. The default is 100.
	Limit int `json:"limit,omitzero"`
	// Whole leaves long tool results uncut.
	Whole bool `json:"whole,omitzero"`
	// Follow attaches the caller, who from then on gets [RowsChanged] in place of records. It takes no bound.
	Follow bool `json:"follow,omitzero"`
	// Visible, with Follow, is as in [Attach].
	Visible *bool `json:"visible,omitzero"`
	// Pending gives, whole and in place of a page, the rows of the requests that wait for an answer. They have no Seq. It is ignored with Follow.
	Pending bool `json:"pending,omitzero"`
}

// Method implements [Request].
func (ReadTranscript) Method() string { return "_acpmux/transcript" }

// Transcript is a page of rows, oldest first, as they stand at the record LastSeq.
type Transcript struct {
	Session  Detail `json:"session"`
	Rows     []Row  `json:"rows"`
	HasOlder bool   `json:"hasOlder"`
	HasNewer bool   `json:"hasNewer"`
	LastSeq  int64  `json:"lastSeq"`
}

// RowsChanged gives whole rows that are new or replace those with the same Seq.
// It also comes, perhaps with no rows, whenever the chat's [Detail] may have changed.
type RowsChanged struct {
	SessionID string  `json:"sessionId"`
	Rows      []Row   `json:"rows"`
	Removed   []int64 `json:"removed,omitempty"`
	// DetailChanged says that [GetInfo] is worth asking again.
	DetailChanged bool  `json:"detailChanged,omitzero"`
	LastSeq       int64 `json:"lastSeq"`
}

// The kinds of [Row], each with the fields that it uses.
const (
	RowPrompt     = "prompt"     // Prompt
	RowReply      = "reply"      // Text and Markdown, or Images
	RowThought    = "thought"    // Text, Markdown
	RowTool       = "tool"       // Tool
	RowPlan       = "plan"       // Plan
	RowSubagent   = "subagent"   // Work, and as Tool the call that started it
	RowPermission = "permission" // Permission
	RowNotice     = "notice"     // Text and Topic: one quiet line
	RowWarning    = "warning"    // Text and Topic: a retry, a failover, lost context
	RowFailure    = "failure"    // Text: a turn failed
)

// Row is one thing that a transcript shows.
type Row struct {
	// Seq is that of its first record. It identifies the row and orders it.
	Seq  int64  `json:"seq"`
	At   int64  `json:"at"`
	Kind string `json:"kind"`
	// Subagent names the subagent whose row this is. Its words are not the chat's own.
	Subagent string `json:"subagent,omitzero"`
	// Topic is the kind of the record behind a notice or a warning.
	Topic      string         `json:"topic,omitzero"`
	Text       string         `json:"text,omitzero"`
	Markdown   []Node         `json:"markdown,omitempty"`
	Images     []Picture      `json:"images,omitempty"`
	Prompt     *PromptRow     `json:"prompt,omitzero"`
	Tool       *ToolRow       `json:"tool,omitzero"`
	Plan       []PlanEntry    `json:"plan,omitempty"`
	Work       *WorkRow       `json:"work,omitzero"`
	Permission *PermissionRow `json:"permission,omitzero"`
	// Since is set on the notice of a rewind: the rows before it, from that time on, were abandoned.
	Since int64 `json:"since,omitzero"`
	// Cut is set if the row was too large to send whole. [ReadPiece] reads all of its text.
	Cut bool `json:"cut,omitzero"`
}

// PlanEntry is a step of the agent's plan. Status is "pending", "in_progress" or "completed".
type PlanEntry struct {
	Content string `json:"content"`
	Status  string `json:"status"`
}

// WorkRow is a subagent or a workflow.
type WorkRow struct {
	ID string `json:"id"`
	// Kind is "workflow", or the type of a plain subagent.
	Kind string `json:"kind"`
	Work `tstype:",extends"`
	// EndedAt is when it ended. It began with its row.
	EndedAt int64 `json:"endedAt,omitzero"`
}

func (*RowsChanged) event() {}

// IgnoreDeadLetterLogging keeps prompts out of the actor system's log.
func (RowsChanged) IgnoreDeadLetterLogging() {}
