package messages

// GetChanges asks for all that differs between a chat's folder and its base. Result: [Changes].
type GetChanges struct {
	SessionID string `json:"sessionId"`
}

// Method implements [Request].
func (GetChanges) Method() string { return "_acpmux/changes" }

// Changes lists the files that differ, committed or not.
type Changes struct {
	Span  Span          `json:"span"`
	Files []ChangedFile `json:"files"`
	// More counts the files beyond the first 50,000. Added and Deleted count the lines of all.
	More    int `json:"more,omitzero"`
	Added   int `json:"added"`
	Deleted int `json:"deleted"`
	// Unseen are folders that may have changes which no patch can show: the chat's own if the repository ignores it,
	// and submodules with uncommitted work.
	Unseen []string `json:"unseen,omitempty"`
}

// Span names the two states that were compared, so that later reads agree with the list whatever the agent does meanwhile.
// Only one that [GetChanges] has lately given for the chat is taken. Any other is refused with the reason "span_stale".
type Span struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// How a file has changed.
const (
	FileAdded    = "added"
	FileModified = "modified"
	FileDeleted  = "deleted"
	FileRenamed  = "renamed"
)

// ChangedFile is one file of [Changes]. Paths start at the top of the repository.
// One that is not UTF-8 is given in quotes and with escapes, as "caf\xe9", and [ReadHunks] takes it so.
type ChangedFile struct {
	Path string `json:"path"`
	// OldPath is set for [FileRenamed].
	OldPath string `json:"oldPath,omitzero"`
	Status  string `json:"status"`
	Added   int    `json:"added"`
	Deleted int    `json:"deleted"`
	Binary  bool   `json:"binary,omitzero"`
	// OldMode and NewMode are git's, such as "100755". They are set if a file that stays has changed its mode.
	OldMode string `json:"oldMode,omitzero"`
	NewMode string `json:"newMode,omitzero"`
	// Version is the same for as long as the file's hunks are.
	Version string `json:"version"`
}

// ReadPatch reads changes as a patch that git applies. Result: [Patch].
type ReadPatch struct {
	SessionID string `json:"sessionId"`
	Span      Span   `json:"span"`
	Offset    int64  `json:"offset,omitzero"`
	// TextOnly leaves out the content of binary files, for a patch that is only to be read.
	TextOnly bool `json:"textOnly,omitzero"`
}

// Method implements [Request].
func (ReadPatch) Method() string { return "_acpmux/patch" }

// Patch is a part of one. Next is the Offset of the part that follows, or 0 after the last.
type Patch struct {
	// Data is in base64, since files need not be UTF-8.
	Data string `json:"data"`
	Next int64  `json:"next"`
}

// ReadHunks reads the changed lines of one file. Result: [Hunks].
type ReadHunks struct {
	SessionID string `json:"sessionId"`
	Span      Span   `json:"span"`
	Path      string `json:"path"`
	OldPath   string `json:"oldPath,omitzero"`
}

// Method implements [Request].
func (ReadHunks) Method() string { return "_acpmux/hunks" }

// Hunks are the changes of one file. Cut is set if there are more than 10,000 lines or 1 MiB.
type Hunks struct {
	Hunks []Hunk `json:"hunks"`
	Cut   bool   `json:"cut,omitzero"`
}

// Hunk is a run of changed lines, with some that surround them.
type Hunk struct {
	// Heading is git's guess at the function that it lies in.
	Heading string        `json:"heading,omitzero"`
	Lines   []ChangedLine `json:"lines"`
}

// ChangedLine has its numbers before and after. Old is 0 for one that was added, and New for one that was removed.
type ChangedLine struct {
	Old  int    `json:"old,omitzero"`
	New  int    `json:"new,omitzero"`
	Text string `json:"text"`
	// Cut is set if the line is longer than Text, and NoNewline if it ends the file without one.
	Cut       bool `json:"cut,omitzero"`
	NoNewline bool `json:"noNewline,omitzero"`
}
