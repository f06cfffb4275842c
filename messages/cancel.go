package messages

// CancelNewChat deletes the chat that a [NewChat] with this RequestID is making, or has made.
// That request then fails, unless it has been answered. Result: [Empty].
type CancelNewChat struct {
	RequestID string `json:"requestId"`
	// Host is that of the [NewChat].
	Host string `json:"host,omitzero"`
}

// Method implements [Request].
func (CancelNewChat) Method() string { return "_acpmux/cancel_new" }
