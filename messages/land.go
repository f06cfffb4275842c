package messages

// Land merges a chat's worktree into its base branch. If it cannot, nothing has changed, and the
// [Error] has a reason such as [LandConflict], with "files" and "output" in its Data. Result: [Landed].
type Land struct {
	SessionID string `json:"sessionId"`
	// Squash makes one commit of it all.
	Squash bool `json:"squash,omitzero"`
	// Check is a shell command that must succeed on the merged files.
	Check string `json:"check,omitzero"`
	// Fix prompts the agent to mend a conflict or a failed check. The error's Data then has the "promptId".
	Fix bool `json:"fix,omitzero"`
}

// Method implements [Request].
func (Land) Method() string { return "_acpmux/land" }

// Why a [Land] has left everything as it was.
const (
	LandConflict    = "land.conflict"
	LandCheckFailed = "land.check_failed"
	LandInTheWay    = "land.in_the_way" // uncommitted changes where the base is checked out
)

// Landed says where the base branch now is. Files is 0 if there was nothing to land.
type Landed struct {
	SessionID string `json:"sessionId"`
	Base      string `json:"base"`
	Commit    string `json:"commit"`
	Files     int    `json:"files"`
}
