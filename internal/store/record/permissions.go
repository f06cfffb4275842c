package record

import "github.com/acpmux-actors/acpmux-actors/messages"

// The kinds that tell of a permission request.
const (
	KindPermissionRequest  = "permission_request"
	KindPermissionAuto     = "permission_auto"
	KindPermissionDecision = "permission_decision"
)

var permissionKinds = []Kind{
	kind[messages.PendingPermission](KindPermissionRequest, written, Transcript, asItself),
	kind[PermissionAuto](KindPermissionAuto, written, Transcript, asResolved),
	kind[PermissionDecision](KindPermissionDecision, durable, Transcript, asItself),
}

// PermissionAuto is a request that the policy answered.
type PermissionAuto struct {
	PermissionID string                     `json:"permissionId"`
	Request      messages.PermissionRequest `json:"request"`
	Policy       messages.Policy            `json:"policy"`
	OptionID     string                     `json:"optionId,omitzero"`
	Cancelled    bool                       `json:"cancelled,omitzero"`
}

// PermissionDecision closes a pending request.
type PermissionDecision struct {
	PermissionID string            `json:"permissionId"`
	Outcome      Outcome           `json:"outcome"`
	Answers      map[string]string `json:"answers,omitempty"`
	Client       string            `json:"client,omitzero"`
}

// Outcome is "selected", with the option, or "cancelled".
type Outcome struct {
	Outcome  string `json:"outcome"`
	OptionID string `json:"optionId,omitzero"`
}
