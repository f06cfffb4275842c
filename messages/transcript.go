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
	RowReply      = "reply"      // Text, Markdown
	RowThought    = "thought"    // Text, Markdown
	RowTool       = "tool"       // Tool
	RowPlan       = "plan"       // Plan
	RowSubagent   = "subagent"   // Work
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
	Prompt     *PromptRow     `json:"prompt,omitzero"`
	Tool       *ToolRow       `json:"tool,omitzero"`
	Plan       []PlanEntry    `json:"plan,omitempty"`
	Work       *WorkRow       `json:"work,omitzero"`
	Permission *PermissionRow `json:"permission,omitzero"`
	// Cut is set if the row was too large to send whole. [ReadPiece] reads all of its text.
	Cut bool `json:"cut,omitzero"`
}

// PromptRow is a prompt, split by who said what.
type PromptRow struct {
	PromptID string  `json:"promptId"`
	Parts    []Part  `json:"parts"`
	Images   []Image `json:"images,omitempty"`
	// Files are the names of its other attachments.
	Files []string `json:"files,omitempty"`
	// Steer is "unread" or "read" for a steer. The row of one that is withdrawn or queued again is removed.
	Steer string `json:"steer,omitzero"`
	// WaitsOn is a name. Once a chat of that name is listed, the prompt reads as that chat's message.
	WaitsOn string `json:"waitsOn,omitzero"`
}

// Part is a share of a prompt. Kind is "person", "agent" or "notice".
type Part struct {
	Kind string `json:"kind"`
	From string `json:"from,omitzero"`
	Body string `json:"body"`
	// FromID is the sending chat, if that is known, and Markdown an agent's Body.
	FromID   string `json:"fromId,omitzero"`
	Markdown []Node `json:"markdown,omitempty"`
}

// ToolRow is a tool call. Status is "pending", "in_progress", "completed", "failed" or "cancelled".
type ToolRow struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Kind   string `json:"kind"`
	Status string `json:"status"`
	// Input is a command as it is, or other input as pretty JSON.
	Input  string      `json:"input,omitzero"`
	Diffs  []FileDiff  `json:"diffs,omitempty"`
	Result *ToolResult `json:"result,omitzero"`
}

// FileDiff is an edit, as lines that each begin with "+", "-", " " or "@".
type FileDiff struct {
	Path  string   `json:"path"`
	Lines []string `json:"lines"`
	// Cut counts the lines left out. See [ReadTranscript.Whole].
	Cut int `json:"cut,omitzero"`
}

// ToolResult is what a tool said, out of the JSON that carried it. Kind is "text", "markdown", "json" or "verbatim".
type ToolResult struct {
	Kind     string `json:"kind"`
	Text     string `json:"text"`
	Error    bool   `json:"error,omitzero"`
	Markdown []Node `json:"markdown,omitempty"`
	// Cut counts the bytes left out at the end. See [ReadTranscript.Whole].
	Cut int `json:"cut,omitzero"`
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
}

// PermissionRow is a permission request or a question.
type PermissionRow struct {
	PermissionID string            `json:"permissionId"`
	Request      PermissionRequest `json:"request"`
	// Tool is the call that is asked about, read like any other.
	Tool ToolRow `json:"tool"`
	// Outcome is "pending", "allowed", "rejected" or "cancelled".
	Outcome string            `json:"outcome"`
	Answers map[string]string `json:"answers,omitempty"`
}

// Node is parsed Markdown. It holds text and never markup.
//
// Blocks are "p", "h1" to "h6", "quote", "ul", "ol", "li", "pre", "hr", "table", "tr", "th" and "td".
// Inline nodes are "text", "code", "em", "strong", "del", "br" and "link". An image is a link.
type Node struct {
	Type string `json:"type"`
	// Text is that of a "text", "code" or "pre".
	Text string `json:"text,omitzero"`
	// Href is a link's address, if that is http, https or mailto.
	Href     string `json:"href,omitzero"`
	Language string `json:"language,omitzero"`
	// Start is the first number of an "ol".
	Start    int    `json:"start,omitzero"`
	Children []Node `json:"children,omitempty"`
}

// Find searches the whole chat as it is drawn, ignoring case. Result: [Found].
type Find struct {
	SessionID string `json:"sessionId"`
	Text      string `json:"text"`
	// Limit counts matches. The default is 1000.
	Limit int `json:"limit,omitzero"`
}

// Method implements [Request].
func (Find) Method() string { return "_acpmux/find" }

// Found lists matches in order. Total counts those past the limit too.
type Found struct {
	Matches []Match `json:"matches"`
	Total   int     `json:"total"`
}

// Match is one place in the row Seq, with the text around it. Nth counts the earlier matches in that row.
type Match struct {
	Seq    int64  `json:"seq"`
	Kind   string `json:"kind"`
	Nth    int    `json:"nth"`
	Before string `json:"before"`
	Text   string `json:"text"`
	After  string `json:"after"`
}

func (*RowsChanged) event() {}

// IgnoreDeadLetterLogging keeps prompts out of the actor system's log.
func (RowsChanged) IgnoreDeadLetterLogging() {}
