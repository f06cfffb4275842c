package messages

// Worktree is a git worktree that was made for a chat, on a branch of its own.
type Worktree struct {
	// Path is its top folder. The chat's Cwd is that, or a folder in it.
	Path   string `json:"path"`
	Branch string `json:"branch"`
	// Base is the branch that it lands on. It is empty if the worktree began at a commit that no local branch named.
	Base string `json:"base"`
	// Repository is the main checkout, or the folder of a bare repository.
	Repository string `json:"repository"`
}

// SetCwd moves a chat to another folder. Result: [Summary].
type SetCwd struct {
	SessionID string `json:"sessionId"`
	Cwd       string `json:"cwd"`
}

// Method implements [Request].
func (SetCwd) Method() string { return "_acpmux/set_cwd" }
