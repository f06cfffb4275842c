package messages

// JSON-RPC error codes.
const (
	CodeParse          = -32700
	CodeInvalidRequest = -32600
	CodeUnknownMethod  = -32601
	CodeInvalidParams  = -32602
	CodeInternal       = -32603
	CodeRefused        = -32000
	CodeNotFound       = -32002
)

// Error is a refusal or failure reported by the daemon or by an agent.
type Error struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	// Data holds details such as "reason", "retryable" and "promptId".
	Data map[string]any `json:"data,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// Reason is the machine-readable cause, such as "agent_spawn_failed", or "".
func (e *Error) Reason() string {
	reason, _ := e.Data["reason"].(string)
	return reason
}

// Retryable reports whether the request may succeed when sent again.
// A prompt is safe to send again under the same prompt id.
func (e *Error) Retryable() bool {
	retryable, _ := e.Data["retryable"].(bool)
	return retryable
}

// The kinds of outage. See [Error.Outage].
const (
	// OutageCutOff means that the request may have taken effect.
	OutageCutOff = "cut_off"
	// OutageUnreachable means that this try has not.
	OutageUnreachable = "unreachable"
)

// Outage is set if the error is no verdict on the request: the daemon, the chat or its host was away.
// A client may then send the request again by itself, if that is safe to repeat. Otherwise it is "".
func (e *Error) Outage() string {
	if outage, said := e.Data["outage"].(string); said || e.Data["turnId"] != nil {
		return outage
	}
	return unmarkedOutages[e.Reason()]
}

// unmarkedOutages is for a daemon of the first release, which may still run after an upgrade and does not mark them.
var unmarkedOutages = map[string]string{
	"daemon_closed": OutageCutOff, "chat_restarted": OutageCutOff, "fleet.link_lost": OutageCutOff, "fleet.unreachable": OutageUnreachable,
}
