package wire

import (
	"maps"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// The daemon's notifications.
const (
	NoteUpdate     = "session/update"
	NoteRecord     = "_acpmux/event"
	NoteAccepted   = "_acpmux/prompt_accepted"
	NotePermission = "_acpmux/permission_pending"
	NoteChanged    = "_acpmux/session_changed"
	NoteWorkflows  = "_acpmux/workflows_changed"
	NoteRows       = "_acpmux/rows_changed"
	NoteFleet      = "_acpmux/fleet_changed"
	NoteAlert      = "_acpmux/alert"
	NoteLagged     = "_acpmux/lagged"
)

// Note is a row of the table of notifications.
type Note struct {
	// Event makes an empty value to decode into.
	Event func() messages.Event
	// Translate puts another host's event in the terms of this one.
	Translate func(fleet.View, any)
}

var notes = map[string]Note{
	NoteUpdate:     note(fleet.View.Record),
	NoteRecord:     note(fleet.View.Record),
	NoteAccepted:   note(func(v fleet.View, e *messages.PromptAccepted) { v.Own(&e.SessionID) }),
	NotePermission: note(func(v fleet.View, e *messages.PermissionPending) { v.Own(&e.SessionID) }),
	NoteChanged:    note(fleet.View.Change),
	NoteWorkflows:  note(func(fleet.View, *messages.WorkflowsChanged) {}),
	NoteRows:       note(fleet.View.RowsChanged),
	NoteFleet:      note(func(fleet.View, *messages.FleetChanged) {}),
	NoteAlert:      note(fleet.View.Alert),
	NoteLagged:     note(func(v fleet.View, e *messages.Lagged) { v.Own(&e.SessionID) }),
}

func note[Event any, Pointer interface {
	*Event
	messages.Event
}](translate func(fleet.View, *Event)) Note {
	return Note{func() messages.Event { return Pointer(new(Event)) }, translating(translate)}
}

// NoteNames lists the daemon's notifications.
func NoteNames() []string { return slices.Sorted(maps.Keys(notes)) }

// NoteNamed is the row of one of [NoteNames].
func NoteNamed(name string) Note { return notes[name] }

// DecodeEvent reads a notification of the daemon. It returns nil for one that is
// unknown or malformed. The event does not refer to params.
func DecodeEvent(method string, params []byte) messages.Event {
	if method == NoteUpdate {
		return recordOfUpdate(params)
	}
	note, known := notes[method]
	if !known {
		return nil
	}
	event := note.Event()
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
				Cut  int    `json:"cut"`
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
		Msg: append(append(msg, params...), '}'), Cut: place.Cut,
	}
}
