package messages

import "encoding/json"

// NewChat creates a chat, starts its agent and attaches the caller. Result: [Opened].
type NewChat struct {
	// Cwd is the absolute path of the folder the agent works in.
	Cwd        string            `json:"cwd"`
	MCPServers []json.RawMessage `json:"mcpServers"`
	Options    ChatOptions       `json:"_meta,omitzero" tstype:"Meta<ChatOptions>"`
}

// Method implements [Request].
func (NewChat) Method() string { return "session/new" }

// ChatOptions shape a new chat. The harness and the config supply what is left empty.
type ChatOptions struct {
	// Name defaults to the folder's name, numbered if that is taken.
	Name string `json:"name,omitzero"`
	// Harness is a harness id or a family.
	Harness string   `json:"harness,omitzero"`
	Model   string   `json:"model,omitzero"`
	Effort  string   `json:"effort,omitzero"`
	Policy  Policy   `json:"policy,omitzero"`
	Tags    []string `json:"tags,omitempty"`
	// BudgetUSD bounds what the chat may spend. See [SetBudget].
	BudgetUSD float64  `json:"budgetUsd,omitzero"`
	OnLimit   OnLimit  `json:"onLimit,omitzero"`
	Priority  Priority `json:"priority,omitzero"`
	// Worktree gives the chat a git worktree of Cwd's repository, which begins at Base or else at what is checked out there.
	Worktree bool   `json:"worktree,omitzero"`
	Base     string `json:"base,omitzero"`
	// Lead gives its agent the tools to start helpers.
	Lead bool `json:"lead,omitzero"`
	// LikeLead, from inside a chat, takes that chat's folder, environment and policy, and its agent unless Harness names another.
	// It implies Lead.
	LikeLead bool `json:"likeLead,omitzero"`
	// Ephemeral purges the chat when this connection closes.
	Ephemeral bool      `json:"ephemeral,omitzero"`
	Adopt     *Adoption `json:"adopt,omitzero"`
	// Env adds variables to the agent's environment.
	Env map[string]string `json:"env,omitempty"`
	// MakerEnv is the caller's whole environment, as NAME=value. The agent gets it in place of the daemon's with
	// InheritEnv, or if that daemon was started on demand. None of these three is logged, shown or sent to another host.
	MakerEnv   []string `json:"makerEnv,omitempty"`
	InheritEnv bool     `json:"inheritEnv,omitzero"`
	// Host is the member of the fleet to make it on. Cwd is a folder there.
	Host string `json:"host,omitzero"`
	// RequestID, a new UUID, makes the request safe to repeat: one chat is made for it, however often it is sent.
	RequestID string `json:"requestId,omitzero"`
}

// Opened is a chat that was created, forked or loaded.
type Opened struct {
	SessionID     string          `json:"sessionId"`
	Modes         *Modes          `json:"modes" tstype:"Modes | null,required"`
	ConfigOptions json.RawMessage `json:"configOptions"`
	Chat          ChatMeta        `json:"_meta" tstype:"Meta<ChatMeta>"`
}

// ChatMeta is a [Summary] in the place where ACP keeps extensions.
type ChatMeta struct {
	Summary `tstype:",extends"`
	// Warnings are for the maker of a new chat.
	Warnings []string `json:"warnings,omitempty"`
}

// Fork copies a chat up to its last finished turn and attaches the caller to the copy. Result: [Opened].
type Fork struct {
	SessionID string      `json:"sessionId"`
	Cwd       string      `json:"cwd,omitzero"`
	Options   ForkOptions `json:"_meta,omitzero" tstype:"Meta<ForkOptions>"`
}

// Method implements [Request].
func (Fork) Method() string { return "session/fork" }

// ForkOptions shape a forked chat.
type ForkOptions struct {
	Name string `json:"name,omitzero"`
	// BudgetUSD gives it a budget of its own. Without one it spends from its parent's.
	BudgetUSD float64 `json:"budgetUsd,omitzero"`
	// OnLimit and Priority default to the parent's.
	OnLimit  OnLimit  `json:"onLimit,omitzero"`
	Priority Priority `json:"priority,omitzero"`
	// Worktree and Base are as in [ChatOptions].
	Worktree bool   `json:"worktree,omitzero"`
	Base     string `json:"base,omitzero"`
	// Tags are added to the parent's. It is a pointer so that ForkOptions can be compared.
	Tags *[]string `json:"tags,omitempty"`
}

// AddedTags reads Tags.
func (v ForkOptions) AddedTags() []string {
	if v.Tags == nil {
		return nil
	}
	return *v.Tags
}

// GetInfo asks for everything known about a chat. Result: [Detail].
type GetInfo struct {
	SessionID string `json:"sessionId"`
}

// Method implements [Request].
func (GetInfo) Method() string { return "_acpmux/info" }

// Rename gives a chat another name. Result: [Summary].
type Rename struct {
	SessionID string `json:"sessionId"`
	NewName   string `json:"newName"`
}

// Method implements [Request].
func (Rename) Method() string { return "_acpmux/rename" }

// Kill ends a chat's agent. The chat can be prompted again unless it is purged. Result: [Killed].
type Kill struct {
	SessionID string `json:"sessionId"`
	Purge     bool   `json:"purge,omitzero"`
	// Tree does the same to its helpers, and to theirs.
	Tree bool `json:"tree,omitzero"`
}

// Method implements [Request].
func (Kill) Method() string { return "_acpmux/kill" }

// Killed confirms that the agent's processes have ended.
type Killed struct {
	SessionID string `json:"sessionId"`
	Purged    bool   `json:"purged"`
	Name      string `json:"name,omitzero"`
	// SavedRef is the git ref that holds what a purged chat had not landed. KeptWorktree is its worktree, if that had to stay.
	SavedRef     string `json:"savedRef,omitzero"`
	KeptWorktree string `json:"keptWorktree,omitzero"`
	KeptBecause  string `json:"keptBecause,omitzero"`
	// IgnoredFiles is the folder that keeps its worktree's ignored files, for [IgnoredFilesDays].
	IgnoredFiles string `json:"ignoredFiles,omitzero"`
	// RemovedWorktree is where its worktree was, if that has gone with it.
	RemovedWorktree string `json:"removedWorktree,omitzero"`
	// LostResults counts the results of a purged helper that its lead, being out of reach, may not have.
	LostResults int `json:"lostResults,omitzero"`
	// Error says why this chat of a Tree was not stopped or deleted. See [ReasonTreeRemains].
	Error string `json:"error,omitzero"`
	// Helpers is a pointer so that a Killed can be compared. Read it with [Killed.Below].
	Helpers *[]Killed `json:"helpers,omitempty"`
}

// Below is all the rest of a Tree, the upper levels first.
func (k *Killed) Below() []Killed {
	if k.Helpers == nil {
		return nil
	}
	return *k.Helpers
}

// SetMode changes the agent's mode. Result: the agent's answer, as a [json.RawMessage].
type SetMode struct {
	SessionID string `json:"sessionId"`
	ModeID    string `json:"modeId"`
}

// Method implements [Request].
func (SetMode) Method() string { return "session/set_mode" }

// SetModel changes the agent's model. Result: the agent's answer, as a [json.RawMessage].
type SetModel struct {
	SessionID string `json:"sessionId"`
	ModelID   string `json:"modelId"`
}

// Method implements [Request].
func (SetModel) Method() string { return "session/set_model" }

// SetConfigOption changes one of the agent's options. Result: the agent's answer, as a [json.RawMessage].
type SetConfigOption struct {
	SessionID string          `json:"sessionId"`
	ConfigID  string          `json:"configId"`
	Value     json.RawMessage `json:"value"`
}

// Method implements [Request].
func (SetConfigOption) Method() string { return "session/set_config_option" }

// IgnoreDeadLetterLogging keeps environments out of the actor system's log.
func (NewChat) IgnoreDeadLetterLogging() {}
