package messages

// ServeFleet founds a fleet, with a NATS server inside this daemon. Result: [Fleet].
type ServeFleet struct {
	// Name is this host's. Its chats are Name/chat on the others.
	Name string `json:"name"`
	// Listen is the server's host and port. The default is port 47812 on every interface.
	Listen string `json:"listen,omitzero"`
}

// Method implements [Request].
func (ServeFleet) Method() string { return "_acpmux/fleet/serve" }

// InviteHost makes the credential of a new member. Only the serving host can. Result: [Invitation].
type InviteHost struct {
	Name string `json:"name"`
	// Address is the host and port by which the member reaches this machine, if the default is wrong.
	Address string `json:"address,omitzero"`
}

// Method implements [Request].
func (InviteHost) Method() string { return "_acpmux/fleet/invite" }

// Invitation holds a secret: whoever has it can run agents on every member.
type Invitation struct {
	Invite  string `json:"invite"`
	Address string `json:"address"`
}

// JoinFleet joins with an [Invitation]. Result: [Fleet].
type JoinFleet struct {
	Invite string `json:"invite"`
}

// Method implements [Request].
func (JoinFleet) Method() string { return "_acpmux/fleet/join" }

// RevokeHost cuts a member off. Only the serving host can. Result: [Fleet].
type RevokeHost struct {
	Name string `json:"name"`
}

// Method implements [Request].
func (RevokeHost) Method() string { return "_acpmux/fleet/revoke" }

// LeaveFleet forgets the fleet. On the serving host, that ends it. Result: [Fleet].
type LeaveFleet struct{}

// Method implements [Request].
func (LeaveFleet) Method() string { return "_acpmux/fleet/leave" }

// GetFleet describes the fleet as this daemon sees it. Result: [Fleet].
type GetFleet struct{}

// Method implements [Request].
func (GetFleet) Method() string { return "_acpmux/fleet/hosts" }

// Fleet is empty on a daemon that is in none.
type Fleet struct {
	Name string `json:"name"`
	// Listen is set on the serving host.
	Listen    string `json:"listen,omitzero"`
	Connected bool   `json:"connected"`
	// Fault says why it is not connected.
	Fault string `json:"fault,omitzero"`
	Hosts []Host `json:"hosts"`
}

// Host is another member.
type Host struct {
	Name      string `json:"name"`
	Reachable bool   `json:"reachable"`
	Version   string `json:"version,omitzero"`
	Fault     string `json:"fault,omitzero"`
}

// FleetChanged tells those who watch the list that a host's chats have come or gone as a whole.
type FleetChanged struct {
	Unreachable []string `json:"unreachable"`
}

func (*FleetChanged) event() {}

// IgnoreDeadLetterLogging keeps the credential out of the actor system's log.
func (JoinFleet) IgnoreDeadLetterLogging() {}
