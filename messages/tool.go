package messages

// The endings of a [ToolRow].
const (
	ToolCompleted = "completed"
	ToolFailed    = "failed"
	ToolRejected  = "rejected"
	ToolCancelled = "cancelled"
	// ToolUnfinished had no result when its turn or its agent ended, and nothing says that it was cancelled.
	ToolUnfinished = "unfinished"
)

// ToolRow is a tool call. Status is "pending", "in_progress" or one of the endings.
type ToolRow struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Kind   string `json:"kind"`
	Status string `json:"status"`
	// Input is a command as it is, or other input as pretty JSON.
	Input  string      `json:"input,omitzero"`
	Diffs  []FileDiff  `json:"diffs,omitempty"`
	Result *ToolResult `json:"result,omitzero"`
	// InputCut counts the bytes left out at the end of Input. See [ReadTranscript.Whole].
	InputCut int `json:"inputCut,omitzero"`
	// Proposal is a plan that the call puts forward, and ProposalMarkdown the same, parsed.
	Proposal         string `json:"proposal,omitzero"`
	ProposalMarkdown []Node `json:"proposalMarkdown,omitempty"`
	// Images are the pictures of its result.
	Images []Picture `json:"images,omitempty"`
}

// FileDiff is an edit, as lines that each begin with "+", "-", " " or "@".
type FileDiff struct {
	Path  string   `json:"path"`
	Lines []string `json:"lines"`
	// Numbers has an entry for each of Lines. It is empty if the place in the file is not known.
	Numbers []LineNumbers `json:"numbers,omitempty"`
	// Note says what the lines cannot, such as that the file is new or could not be read.
	Note string `json:"note,omitzero"`
	// Cut counts the lines left out. See [ReadTranscript.Whole].
	Cut int `json:"cut,omitzero"`
}

// LineNumbers place a line of a diff in the file before and after the edit. Each is 0 where the line is not in that file.
type LineNumbers struct {
	Old int `json:"old,omitzero"`
	New int `json:"new,omitzero"`
}

// Picture is an image that an agent gave: as Data in base64, or else kept under BlobID, which only its own chat knows. See [GetBlob].
type Picture struct {
	MimeType string `json:"mimeType"`
	Data     string `json:"data,omitzero"`
	BlobID   string `json:"blobId,omitzero"`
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
