package messages

import "encoding/json"

// Initialize opens a connection. Result: [Initialized].
type Initialize struct {
	ProtocolVersion int            `json:"protocolVersion"`
	ClientInfo      Implementation `json:"clientInfo,omitzero"`
	Credentials     Credentials    `json:"_meta,omitzero" tstype:"Meta<Credentials>"`
}

// Method implements [Request].
func (Initialize) Method() string { return "initialize" }

// Implementation names a client or an agent.
type Implementation struct {
	Name    string `json:"name"`
	Title   string `json:"title,omitzero"`
	Version string `json:"version"`
}

// Credentials count only in a connection's first request.
type Credentials struct {
	CallerSession *CallerSession `json:"callerSession,omitzero"`
	// LocalAppToken gives a page on this machine the rights of the person.
	LocalAppToken string `json:"localAppToken,omitzero"`
}

// CallerSession proves that a connection comes from inside a chat.
type CallerSession struct {
	SessionID string `json:"sessionId"`
	Token     string `json:"token"`
}

// Initialized describes the daemon to a new connection.
type Initialized struct {
	ProtocolVersion   int               `json:"protocolVersion"`
	AgentInfo         Implementation    `json:"agentInfo"`
	AuthMethods       []json.RawMessage `json:"authMethods"`
	AgentCapabilities json.RawMessage   `json:"agentCapabilities"`
	Daemon            DaemonInfo        `json:"_meta" tstype:"Meta<DaemonInfo>"`
}

// DaemonInfo says what the daemon serves and what it takes the connection for.
type DaemonInfo struct {
	Version      string   `json:"version"`
	Build        string   `json:"build"`
	Origin       string   `json:"origin"`
	Auth         string   `json:"auth"`
	Capabilities []string `json:"capabilities"`
	Extensions   []string `json:"extensions"`
	Features     []string `json:"features"`
	// Instance is new with each start of the daemon. A restart keeps the pid.
	Instance string `json:"instance,omitzero"`
	// AgentGraceMs is the agentGraceMs that it started with. After a crash, a client may expect the next daemon for that long.
	AgentGraceMs int64 `json:"agentGraceMs,omitzero"`
}

// GetStatus asks how the daemon is doing. Result: [DaemonStatus].
type GetStatus struct{}

// Method implements [Request].
func (GetStatus) Method() string { return "_acpmux/status" }

// DaemonStatus is the daemon at a glance.
type DaemonStatus struct {
	Version      string   `json:"version"`
	Capabilities []string `json:"capabilities"`
	PID          int      `json:"pid"`
	Home         string   `json:"home"`
	Sessions     int      `json:"sessions"`
	LiveAgents   int      `json:"liveAgents"`
	Harnesses    []string `json:"harnesses"`
	Peers        []string `json:"peers"`
	Listen       string   `json:"listen"`
	WebURL       string   `json:"webUrl"`
	Ready        bool     `json:"ready"`

	// Connections counts the clients on the socket and the WebSocket.
	Connections int `json:"connections"`
	// SlowClients counts those that have fallen behind, and will catch up from the log.
	SlowClients int `json:"slowClients"`
	// Waits counts the [Wait] requests that are open.
	Waits int `json:"waits"`
	// Restarts counts the actors that failed since the daemon started, by role, such as [RoleHarness].
	Restarts map[string]int `json:"restarts"`
	// Keepers are in the order of their starts.
	Keepers []Keeper `json:"keepers"`
}

// Keeper is a process that holds agents, so that they outlive the daemon.
type Keeper struct {
	PID     int    `json:"pid"`
	Version string `json:"version"`
	Build   string `json:"build"`
	// Current is set for the one in which new agents start. Any other ends with its last agent.
	Current bool `json:"current"`
	Agents  int  `json:"agents"`
	// WaitingToMove names the chats whose agents are in a keeper that is not current.
	WaitingToMove []string `json:"waitingToMove"`
	// Fault is what is wrong with it, if anything.
	Fault string `json:"fault,omitzero"`
}

// ListHarnesses asks which agents can be run. Result: [HarnessList].
type ListHarnesses struct {
	// Host asks another host of the fleet for its own.
	Host string `json:"host,omitzero"`
}

// Method implements [Request].
func (ListHarnesses) Method() string { return "_acpmux/harnesses" }

// HarnessList holds the configured, discovered and built-in harnesses.
type HarnessList struct {
	Harnesses      map[string]Harness  `json:"harnesses"`
	DefaultHarness string              `json:"defaultHarness"`
	Families       map[string][]string `json:"families"`
	Defaults       Defaults            `json:"defaults"`
}

// Defaults apply to a new chat that does not choose for itself.
type Defaults struct {
	Policy Policy `json:"policy"`
	// Lead is set if the config's agentTools makes every new chat one.
	Lead bool `json:"lead,omitzero"`
}

// The protocols a harness can speak.
const (
	KindACP    = "acp"
	KindClaude = "claude-stdio"
)

// Harness says how to start one kind of agent.
type Harness struct {
	// Kind is [KindACP] (the default) or [KindClaude].
	Kind string   `json:"kind,omitzero"`
	Argv []string `json:"argv"`
	// Env is added to the agent's environment. Values expand ${cwd}, ${home}, ${model} and ~/.
	Env map[string]string `json:"env,omitempty"`
	// Family groups harnesses of one agent. The default is derived from Argv.
	Family string   `json:"family,omitzero"`
	Model  string   `json:"model,omitzero"`
	Models []string `json:"models,omitempty"`
	Effort string   `json:"effort,omitzero"`
	Policy Policy   `json:"policy,omitzero"`
	// Fallback is the harness that takes over when this one is out of quota or signed out.
	Fallback    string `json:"fallback,omitzero"`
	Description string `json:"description,omitzero"`
}

// Shutdown stops the daemon and its agents, and keeps every chat. Result: [ShuttingDown].
type Shutdown struct {
	Reason string `json:"reason,omitzero"`
}

// Method implements [Request].
func (Shutdown) Method() string { return "_acpmux/shutdown" }

// ShuttingDown confirms a [Shutdown].
type ShuttingDown struct {
	EndAgents    bool `json:"endAgents"`
	KeptSessions int  `json:"keptSessions"`
}

// Restart replaces the daemon with the program that is now installed in its place, under the same pid. The agents go on.
// The answer says that this program and the config have been tried. Every connection then ends. Result: [Restarting].
type Restart struct{}

// Method implements [Request].
func (Restart) Method() string { return "_acpmux/restart" }

// Restarting confirms a [Restart].
type Restarting struct {
	// Program is the path of the daemon's program.
	Program string `json:"program"`
}
