package wire

import (
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// DecodeEvent reads a notification of the daemon. It returns nil for one that is
// unknown or malformed. The event does not refer to params.
func DecodeEvent(method string, params []byte) messages.Event {
	var event messages.Event
	switch method {
	case NoteUpdate:
		return recordOfUpdate(params)
	case NoteRecord:
		event = new(messages.Record)
	case NoteAccepted:
		event = new(messages.PromptAccepted)
	case NotePermission:
		event = new(messages.PermissionPending)
	case NoteChanged:
		event = new(messages.ChatChanged)
	case NoteWorkflows:
		event = new(messages.WorkflowsChanged)
	case NoteRows:
		event = new(messages.RowsChanged)
	case NoteFleet:
		event = new(messages.FleetChanged)
	case NoteLagged:
		event = new(messages.Lagged)
	default:
		return nil
	}
	if jsonx.Unmarshal(params, event) != nil {
		return nil
	}
	return event
}

// recordOfUpdate turns ACP's form of an agent's update back into its record.
func recordOfUpdate(params []byte) messages.Event {
	var update struct {
		SessionID string `json:"sessionId"`
		Meta      struct {
			Acpmux struct {
				Seq  int64  `json:"seq"`
				At   int64  `json:"at"`
				Kind string `json:"kind"`
			} `json:"acpmux"`
		} `json:"_meta"`
	}
	if jsonx.Unmarshal(params, &update) != nil {
		return nil
	}
	const head = `{"jsonrpc":"2.0","method":"session/update","params":`
	msg := append(make([]byte, 0, len(head)+len(params)+1), head...)
	place := update.Meta.Acpmux
	return &messages.Record{
		SessionID: update.SessionID, Seq: place.Seq, At: place.At, Dir: record.DirIn, Kind: place.Kind,
		Msg: append(append(msg, params...), '}'),
	}
}
