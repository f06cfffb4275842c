package messages

// Worktree is a git worktree that was made for a chat, on a branch of its own. Every chat that works in it has it.
type Worktree struct {
	// Path is its top folder. The chat's Cwd is that, or a folder in it.
	Path   string `json:"path"`
	Branch string `json:"branch"`
	// Base is the branch that it lands on. It is empty if the worktree began at a commit that no local branch named.
	Base string `json:"base"`
	// Repository is the main checkout, or the folder of a bare repository.
	Repository string `json:"repository"`
}

// The reasons of a chat that got no worktree. Nothing of it is left behind.
const (
	WorktreeNoRepository = "worktree.no_repository"
	WorktreeNoCommit     = "worktree.no_commit"
	WorktreeUnknownBase  = "worktree.unknown_base"
	WorktreeFailed       = "worktree.failed"
)

// IgnoredFilesDays is how long the ignored files of a removed worktree are kept.
const IgnoredFilesDays = 14

// SetCwd moves a chat to another folder. Result: [Summary].
type SetCwd struct {
	SessionID string `json:"sessionId"`
	Cwd       string `json:"cwd"`
}

// Method implements [Request].
func (SetCwd) Method() string { return "_acpmux/set_cwd" }
