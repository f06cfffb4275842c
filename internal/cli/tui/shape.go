package tui

// Shape is what a person has chosen for a new chat, in the words of new's flags. Each may be empty.
type Shape struct {
	Folder, Agent, Name string
	Worktree            bool
}
