package messages

// GetWebAccess returns the links to the page. Only the unix socket serves it. Result: [WebAccess].
type GetWebAccess struct {
	// Rotate first replaces both tokens, and closes the connections that used the old ones.
	Rotate bool `json:"rotate,omitzero"`
}

// Method implements [Request].
func (GetWebAccess) Method() string { return "_acpmux/web_access" }

// WebAccess says how to reach the page. Both links hold secrets.
type WebAccess struct {
	Listen string `json:"listen"`
	// URL gives web rights, and AppURL the full rights of the person on this machine.
	URL    string `json:"url"`
	AppURL string `json:"appUrl"`
}
