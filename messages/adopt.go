package messages

// Adoption takes in a conversation that began elsewhere. Adopting it again returns the same chat.
type Adoption struct {
	AgentSessionID string `json:"agentSessionId"`
	Harness        string `json:"harness,omitzero"`
	// IfLive says what to do if a running process holds it: "refuse" (the default), "fork" or "open".
	IfLive string `json:"ifLive,omitzero"`
	// Watch follows it read-only, until [TakeOver].
	Watch bool `json:"watch,omitzero"`
}

// TakeOver makes a watched chat one that takes prompts. Result: [Summary].
type TakeOver struct {
	SessionID string `json:"sessionId"`
	IfLive    string `json:"ifLive,omitzero"`
}

// Method implements [Request].
func (TakeOver) Method() string { return "_acpmux/watch_take_over" }

// ResumeWatch goes on with a watch that was paused by stopping its chat. Result: [Summary].
type ResumeWatch struct {
	SessionID string `json:"sessionId"`
}

// Method implements [Request].
func (ResumeWatch) Method() string { return "_acpmux/watch_resume" }

// WatchPaused reports whether the chat is watched and stopped, and so takes in nothing until [ResumeWatch].
func (s *Summary) WatchPaused() bool { return s.Watching != "" && s.Status == StatusClosed }

// HandOff ends a chat's agent, so that its conversation can go on in Claude Code itself, and watches it until [TakeOver].
// A chat that is watched already only gives the command again. Result: [HandedOff].
type HandOff struct {
	SessionID string `json:"sessionId"`
	// Force cancels a running turn and holds the prompts that wait. Without it, a chat that has either is refused as "handoff.busy".
	Force bool `json:"force,omitzero"`
}

// Method implements [Request].
func (HandOff) Method() string { return "_acpmux/handoff" }

// HandedOff is a chat that is watched, and the way into its conversation on its host.
type HandedOff struct {
	Summary `tstype:",extends"`
	// Command is one line for a POSIX shell.
	Command string `json:"command"`
}

// ListConversations lists what [Adoption] could take in: those of the folder Cwd first, and then the newest first. Result: [ConversationList].
type ListConversations struct {
	Cwd string `json:"cwd,omitzero"`
	// Prefix keeps those whose id begins with it.
	Prefix string `json:"prefix,omitzero"`
	// Limit is at most 10,000. The default is 1000.
	Limit int `json:"limit,omitzero"`
	// The rest is as in [ChatOptions], and decides in which of Claude Code's folders to look.
	Harness    string            `json:"harness,omitzero"`
	Host       string            `json:"host,omitzero"`
	Env        map[string]string `json:"env,omitempty"`
	MakerEnv   []string          `json:"makerEnv,omitempty"`
	InheritEnv bool              `json:"inheritEnv,omitzero"`
}

// Method implements [Request].
func (ListConversations) Method() string { return "_acpmux/conversations" }

// Options are those of a chat that would adopt one of the list.
func (r ListConversations) Options() ChatOptions {
	return ChatOptions{Harness: r.Harness, Host: r.Host, Env: r.Env, MakerEnv: r.MakerEnv, InheritEnv: r.InheritEnv}
}

// IgnoreDeadLetterLogging keeps environments out of the actor system's log.
func (ListConversations) IgnoreDeadLetterLogging() {}

// ConversationList is what Claude Code keeps under ConfigDir. Total counts those past the limit too.
type ConversationList struct {
	Conversations []Conversation `json:"conversations"`
	Total         int            `json:"total"`
	ConfigDir     string         `json:"configDir"`
}

// Conversation is one of Claude Code's.
type Conversation struct {
	AgentSessionID string `json:"agentSessionId"`
	// Path is that of its transcript.
	Path string `json:"path"`
	// Cwd is the folder that it began in. Here is set if that is the folder of the request.
	Cwd  string `json:"cwd"`
	Here bool   `json:"here,omitzero"`
	// FirstWords is how the person's first prompt begins, on one line.
	FirstWords string `json:"firstWords"`
	// UpdatedAt is when something was last said in it.
	UpdatedAt int64 `json:"updatedAt"`
	// LivePID is a running process that holds it.
	LivePID int `json:"livePid,omitzero"`
	// SessionID and Name are those of the chat that has it already.
	SessionID string `json:"sessionId,omitzero"`
	Name      string `json:"name,omitzero"`
}
