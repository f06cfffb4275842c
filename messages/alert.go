package messages

// What an [Alert] tells of. Later releases add more.
const (
	AlertPermission = "permission"
	AlertQuestion   = "question"
	AlertDone       = "done"
	AlertFailed     = "failed"
	AlertLimit      = "limit"
	AlertBudget     = "budget"
	AlertStalled    = "stalled"
	AlertLoop       = "loop"
)

// AlertEvents lists them, the most pressing first.
func AlertEvents() []string {
	return []string{AlertPermission, AlertQuestion, AlertBudget, AlertLimit, AlertLoop, AlertFailed, AlertStalled, AlertDone}
}

// Alert is something that a person who is away would want to know. The targets of the config's notify get it too.
type Alert struct {
	Event     string `json:"event"`
	SessionID string `json:"sessionId"`
	Name      string `json:"name"`
	// Text is one line, and may hold an agent's words.
	Text string `json:"text"`
	At   int64  `json:"at"`
	// ID is the same wherever and however often this alert is told.
	ID string `json:"id,omitzero"`
	// Seen is set if someone was looking at the chat, so that no target gets it.
	Seen bool `json:"seen,omitzero"`
}

// WatchAlerts switches [Alert] events on, for all chats of the fleet. Result: [Alerts].
type WatchAlerts struct {
	// Since, unless 0, also asks for the past ones from then on.
	Since int64 `json:"since,omitzero"`
}

// Method implements [Request].
func (WatchAlerts) Method() string { return "_acpmux/watch_alerts" }

// Alerts are past ones, oldest first.
type Alerts struct {
	Alerts []Alert `json:"alerts"`
	// Now is the daemon's time, for the Since of a client that comes back.
	Now int64 `json:"now"`
}

// GetNotify asks how the targets of the config's notify fare. Result: [NotifyTargets].
type GetNotify struct{}

// Method implements [Request].
func (GetNotify) Method() string { return "_acpmux/notify" }

// TestNotify sends an alert with the event "test" to each target, and waits for them all. Result: [NotifyTargets].
type TestNotify struct{}

// Method implements [Request].
func (TestNotify) Method() string { return "_acpmux/notify_test" }

// NotifyTargets are in the config's order.
type NotifyTargets struct {
	Targets []NotifyTarget `json:"targets"`
}

// NotifyTarget is how one target has fared.
type NotifyTarget struct {
	// Name is its place in the config with its program or host, and holds no secret.
	Name string `json:"name"`
	// SentAt is the last time that it took an alert.
	SentAt int64 `json:"sentAt,omitzero"`
	// Error says why its latest try failed, at FailedAt.
	Error    string `json:"error,omitzero"`
	FailedAt int64  `json:"failedAt,omitzero"`
}

func (*Alert) event() {}

// IgnoreDeadLetterLogging keeps agents' words out of the actor system's log.
func (Alert) IgnoreDeadLetterLogging() {}
