package messages

import "encoding/json"

// Policy decides which of an agent's requests are answered without asking.
type Policy string

// The policies.
const (
	PolicyDenyAll      Policy = "deny-all"
	PolicyAsk          Policy = "ask"
	PolicyApproveReads Policy = "approve-reads"
	PolicyApproveEdits Policy = "approve-edits"
	PolicyApproveAll   Policy = "approve-all"
)

// Policies lists them all, strictest first.
func Policies() []Policy {
	return []Policy{PolicyDenyAll, PolicyAsk, PolicyApproveReads, PolicyApproveEdits, PolicyApproveAll}
}

// SetPolicy changes a chat's policy for the requests to come. Result: [Summary].
type SetPolicy struct {
	SessionID string `json:"sessionId"`
	Policy    Policy `json:"policy"`
}

// Method implements [Request].
func (SetPolicy) Method() string { return "_acpmux/set_policy" }

// PermissionRequest is an agent asking to use a tool, or asking the person something.
type PermissionRequest struct {
	ToolCall ToolCall           `json:"toolCall"`
	Options  []PermissionOption `json:"options"`
	// Reason is why the agent asks, if it says.
	Reason string `json:"reason,omitzero"`
	// Questions are for the person; no policy answers them.
	Questions []Question `json:"questions,omitempty"`
	// Cut is set if it was too large to send whole, as its title then says. An answer is to the whole request.
	Cut bool `json:"cut,omitzero"`
}

// ToolCall is the use of a tool, as ACP describes it.
type ToolCall struct {
	ToolCallID string `json:"toolCallId"`
	Title      string `json:"title,omitzero"`
	// Kind is "read", "edit", "execute", "search", "fetch", "think", "other" and so on.
	Kind      string          `json:"kind,omitzero"`
	Status    string          `json:"status,omitzero"`
	Content   json.RawMessage `json:"content,omitzero"`
	Locations json.RawMessage `json:"locations,omitzero"`
	RawInput  json.RawMessage `json:"rawInput,omitzero"`
	Meta      json.RawMessage `json:"_meta,omitzero"`
}

// PermissionOption is one possible answer.
type PermissionOption struct {
	OptionID string `json:"optionId"`
	Name     string `json:"name"`
	// Kind is "allow_once", "allow_always", "reject_once" or "reject_always".
	Kind string `json:"kind"`
	// LoosensMode marks an answer that also picks a mode which acts without asking. Web rights may not give it.
	LoosensMode bool `json:"loosensMode,omitzero"`
}

// Question is a multiple-choice question. An answer may also be free text.
type Question struct {
	Question    string   `json:"question"`
	Header      string   `json:"header,omitzero"`
	MultiSelect bool     `json:"multiSelect,omitzero"`
	Options     []Choice `json:"options"`
}

// Choice is one suggested answer to a [Question].
type Choice struct {
	Label       string `json:"label"`
	Description string `json:"description,omitzero"`
	// Preview is what the choice would look like, as plain text.
	Preview string `json:"preview,omitzero"`
}

// PendingPermission is a request that nobody has answered yet.
type PendingPermission struct {
	PermissionID string            `json:"permissionId"`
	Request      PermissionRequest `json:"request"`
	TurnID       string            `json:"turnId"`
}

// PermissionPending announces a [PendingPermission].
type PermissionPending struct {
	SessionID         string `json:"sessionId"`
	PendingPermission `tstype:",extends"`
	Seq               int64 `json:"seq"`
	// Via is "attach" for an attached client and "watch" for one that only watches the list.
	Via string `json:"via"`
}

// RespondPermission answers a pending request. The first answer wins. Result: [Empty].
type RespondPermission struct {
	SessionID    string `json:"sessionId"`
	PermissionID string `json:"permissionId"`
	// OptionID left empty cancels the request.
	OptionID string `json:"optionId,omitzero"`
	// Answers maps the text of each question to its answer.
	Answers map[string]string `json:"answers,omitempty"`
}

// Method implements [Request].
func (RespondPermission) Method() string { return "_acpmux/permission_respond" }

// Grant is something that an answer of the kind "allow_always" lets a chat's agent do unasked, for as long as the chat lasts.
type Grant struct {
	GrantID string `json:"grantId"`
	Title   string `json:"title"`
}

// RevokeGrant takes a [Grant] back. Result: [Revoked].
type RevokeGrant struct {
	SessionID string `json:"sessionId"`
	GrantID   string `json:"grantId"`
}

// Method implements [Request].
func (RevokeGrant) Method() string { return "_acpmux/grant_revoke" }

// Revoked confirms a [RevokeGrant].
type Revoked struct {
	Grant `tstype:",extends"`
	// Pending says that the running agent cannot forget it. That agent is replaced once its present work has ended.
	Pending bool `json:"pending,omitzero"`
}

func (*PermissionPending) event() {}

// IgnoreDeadLetterLogging keeps tool input out of the actor system's log.
func (PermissionPending) IgnoreDeadLetterLogging() {}
