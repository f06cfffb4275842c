package messages

// Land merges a chat's worktree into its base branch. If it cannot, nothing has changed, and the [Error] has a reason
// such as [LandConflict]. It is given up if its connection ends before the base has moved. Result: [Landed].
type Land struct {
	SessionID string `json:"sessionId"`
	// Squash makes one commit of it all.
	Squash bool `json:"squash,omitzero"`
	// Check is a shell command that must succeed on the merged files, within CheckTimeoutMs. That defaults to 30 minutes.
	Check          string `json:"check,omitzero"`
	CheckTimeoutMs int64  `json:"checkTimeoutMs,omitzero"`
	// Fix sends the agent the error's "prompt", if it has one. Its Data then has the "promptId".
	Fix bool `json:"fix,omitzero"`
}

// Method implements [Request].
func (Land) Method() string { return "_acpmux/land" }

// What has stood in the way of a [Land]. The error's Data has the first "files", the count of "more",
// a "prompt" that hands it to the agent, and the end of a check's "output".
const (
	LandConflict    = "land.conflict"
	LandCheckFailed = "land.check_failed"
	LandInTheWay    = "land.in_the_way" // uncommitted changes or unfinished work where the base is checked out
	LandOffBranch   = "land.off_branch" // the agent has left its branch, and some of its work with it
)

// The other reasons of a [Land].
const (
	LandImpossible = "land.impossible" // the chat has no worktree, or that no base
	LandBusy       = "land.busy"       // its agent is at work
	LandCancelled  = "land.cancelled"
	LandFailed     = "land.failed" // git has failed
)

// Landed says where the base branch now is. Files is 0 if there was nothing to land.
type Landed struct {
	SessionID string `json:"sessionId"`
	Base      string `json:"base"`
	Commit    string `json:"commit"`
	Files     int    `json:"files"`
	// Unsigned is set if commit.gpgSign asks for signed commits, and git could not sign those of the land.
	Unsigned bool `json:"unsigned,omitzero"`
}
