package record

import (
	"crypto/sha256"
	"fmt"

	"github.com/google/uuid"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// The kinds that tell of a permission request.
const (
	KindPermissionRequest  = "permission_request"
	KindPermissionAuto     = "permission_auto"
	KindPermissionDecision = "permission_decision"
	KindGrantRevoked       = "grant_revoked"
)

var permissionKinds = []Kind{
	kind[messages.PendingPermission](KindPermissionRequest, written, Transcript, asItself),
	kind[PermissionAuto](KindPermissionAuto, written, Transcript, asResolved),
	kind[PermissionDecision](KindPermissionDecision, durable, Transcript, asItself),
	kind[Revoked](KindGrantRevoked, durable, Transcript, asItself),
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
	// Retracted is set if the agent took the request back, as when a hook has answered it. The call may run all the same.
	Retracted bool `json:"retracted,omitzero"`
	// Grants hold from here on.
	Grants []Grant `json:"grants,omitempty"`
}

// Grant is something that the agent may do unasked. With neither Rule nor Directory, it is one exact call.
type Grant struct {
	messages.Grant
	// Rule and Directory are in the terms of Claude Code's settings.
	Rule      string `json:"rule,omitzero"`
	Directory string `json:"directory,omitzero"`
}

// GrantFor names a grant after all that it allows, so that the same one is never kept twice.
func GrantFor(title string, allows ...string) messages.Grant {
	const longest = 200
	id := uuid.NewHash(sha256.New(), uuid.Nil, jsonx.Must(allows), 8)
	return messages.Grant{GrantID: id.String(), Title: fmt.Sprintf("%.*s", longest, title)}
}

// Revoked takes a grant back.
type Revoked struct{ messages.Grant }

// Outcome is "selected", with the option, or "cancelled".
type Outcome struct {
	Outcome  string `json:"outcome"`
	OptionID string `json:"optionId,omitzero"`
}
