package messages

// SetLead gives a chat's agent the tools of a lead, or takes them away. Result: [Summary].
type SetLead struct {
	SessionID string `json:"sessionId"`
	Lead      bool   `json:"lead"`
}

// Method implements [Request].
func (SetLead) Method() string { return "_acpmux/set_lead" }
