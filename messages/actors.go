package messages

// The roles of the daemon's actors. Later releases add more.
const (
	RoleRoot       = "root"
	RoleWorkflows  = "workflows"  // the workflow index
	RoleSessions   = "sessions"   // the supervisor of chats
	RoleSession    = "session"    // one awake chat
	RoleSteerQueue = "steerqueue" // a chat's unread steers
	RoleHarness    = "harness"    // one agent process
	RoleKeepers    = "keepers"    // the link to the processes that hold the agents
	RoleRouter     = "router"     // names and the list
	RoleLedger     = "ledger"     // what the chats have spent
	RolePlanner    = "planner"    // the accounts' usage limits
	RoleNotifier   = "notifier"   // alerts, and their targets
	RoleRepos      = "repos"      // what changes a git repository
	RoleForecaster = "forecaster" // conflicts between chats' changes
	RoleSearcher   = "searcher"   // searches of all chats
	RoleFleet      = "fleet"      // the link to other hosts
	RolePeer       = "peer"       // one other host
	RoleMirror     = "mirror"     // the copy of a host's lists
	RoleConns      = "conns"      // the supervisor of connections
	RoleConn       = "conn"       // one connection
	RoleRelay      = "relay"      // one client on another host
	RoleGuest      = "guest"      // one of the host program's actors
)

// GetActors names a chat's actors, for a program that embeds the daemon. It wakes a chat that sleeps. Result: [Actors].
type GetActors struct {
	SessionID string `json:"sessionId"`
}

// Method implements [Request].
func (GetActors) Method() string { return "_acpmux/actors" }

// Actors holds the ids of local PIDs. Harness is empty while no agent runs, and SteerQueue before the first steer.
type Actors struct {
	Session    string `json:"session"`
	SteerQueue string `json:"steerqueue"`
	Harness    string `json:"harness"`
}
