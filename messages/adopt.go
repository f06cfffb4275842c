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
