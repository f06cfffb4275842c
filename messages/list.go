package messages

import "github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"

// ListChats reads the chat list, most recently updated first. Result: [ChatList].
type ListChats struct {
	// Limit is the page size. A page also ends at 1 MiB.
	Limit         int      `json:"limit,omitzero"`
	Cursor        string   `json:"cursor,omitzero"`
	Status        Statuses `json:"status,omitempty"`
	ExcludeStatus Statuses `json:"excludeStatus,omitempty"`
	// Archived is [ArchivedOnly] or [ArchivedToo]. By default archived chats are left out.
	Archived string `json:"archived,omitzero"`
	// Tags keeps to the chats that have all of them.
	Tags []string `json:"tags,omitempty"`
	// Cwd keeps to those in that folder or below it, as written, or in a worktree of it.
	Cwd string `json:"cwd,omitzero"`
	// Since keeps to those active from then on, and Failed to those whose last turn has failed or that have a fault.
	Since  int64 `json:"since,omitzero"`
	Failed bool  `json:"failed,omitzero"`
	// Sessions keeps to the chats that have one of these as their whole name or id. It holds at most [MaxNamed].
	Sessions []string `json:"sessions,omitempty"`
	// Team keeps to the chat with that id, its helpers and theirs.
	Team string `json:"team,omitzero"`
}

// MaxNamed bounds the Sessions of a [ListChats].
const MaxNamed = 10_000

// Which archived chats a list holds.
const (
	ArchivedOnly = "only"
	ArchivedToo  = "too"
)

// Method implements [Request].
func (ListChats) Method() string { return "_acpmux/sessions" }

// Statuses is a set of statuses. On the wire it may also be a single string.
type Statuses []Status

// UnmarshalJSON accepts one status or a list.
func (s *Statuses) UnmarshalJSON(data []byte) error { return oneOrMany(data, (*[]Status)(s)) }

// ChatList is a page of chats.
type ChatList struct {
	Sessions []Summary `json:"sessions"`
	// NextCursor is nil on the last page.
	NextCursor *string `json:"nextCursor" tstype:"string | null,required"`
	// Unreachable names the hosts of the fleet whose chats are missing.
	Unreachable []string `json:"unreachable,omitempty"`
}

// WatchChats switches [ChatChanged] events on and then reads the list, with its archived chats. Result: [ChatList].
type WatchChats struct {
	// Enabled defaults to true.
	Enabled *bool  `json:"enabled,omitzero"`
	Limit   int    `json:"limit,omitzero"`
	Cursor  string `json:"cursor,omitzero"`
}

// Method implements [Request].
func (WatchChats) Method() string { return "_acpmux/watch" }

// ChatChanged tells a watcher that a row of the list changed.
// A slow watcher gets only the latest change of each chat.
type ChatChanged struct {
	SessionID string `json:"sessionId"`
	// Kind is the record's kind, or "queue", "permission_resolved" or "purged".
	Kind       string  `json:"kind"`
	RecordKind string  `json:"recordKind"`
	Seq        int64   `json:"seq"`
	Session    Summary `json:"session"`
}

// The states that [Wait] can wait for.
const (
	UntilReady      = "ready"      // no turn, none due and nothing pending
	UntilPermission = "permission" // a permission is pending
	UntilRunning    = "running"    // a turn is accepted
	UntilDone       = "done"       // unread and not working
	UntilClosed     = "closed"     // killed or purged
)

// Wait blocks until a chat is in one of some states. Result: [Waited].
type Wait struct {
	// Sessions defaults to every chat that is working now.
	Sessions []string `json:"sessions,omitempty"`
	// Until defaults to [UntilReady] and [UntilPermission], and a chat is then not ready while it runs workflows.
	Until []string `json:"until,omitempty"`
	All   bool     `json:"all,omitzero"`
	// AfterSeq maps a chat's id to a StateSeq that must be exceeded.
	AfterSeq map[string]int64 `json:"afterSeq,omitempty"`
	// TimeoutMs of nil waits for as long as the connection lasts.
	TimeoutMs *int64 `json:"timeoutMs,omitzero"`
}

// Method implements [Request].
func (Wait) Method() string { return "_acpmux/wait" }

// Waited holds the chats that were waited for.
type Waited struct {
	Sessions []WaitedChat `json:"sessions"`
	Resolved bool         `json:"resolved"`
	TimedOut bool         `json:"timedOut"`
}

// WaitedChat is one chat at the end of a wait.
type WaitedChat struct {
	Summary  `tstype:",extends"`
	Resolved bool     `json:"resolved"`
	Matched  []string `json:"matched"`
	// Missing is set for a chat that was purged meanwhile.
	Missing bool `json:"missing,omitzero"`
}

func oneOrMany[T any](data []byte, list *[]T) error {
	if len(data) > 0 && data[0] == '"' {
		data = append(append([]byte{'['}, data...), ']')
	}
	return jsonx.Unmarshal(data, list)
}

func (*ChatChanged) event() {}

// IgnoreDeadLetterLogging keeps prompts out of the actor system's log.
func (ChatChanged) IgnoreDeadLetterLogging() {}
