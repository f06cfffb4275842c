package relay

import (
	"bytes"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// follow notes a chat that a request attaches by the way.
func (r *relay) follow(id string, seq int64) {
	if r.followed[id] == nil {
		r.attach(id, &wire.Place{Seq: seq})
	}
}

// attach notes how a chat is followed, or with nil that it is not.
func (r *relay) attach(id string, place *wire.Place) {
	if place != nil {
		r.followed[id] = place
	} else {
		delete(r.followed, id)
	}
	if r.out.Attached == nil {
		r.out.Attached = map[string]bool{}
	}
	r.out.Attached[r.view.Ref(id)] = place != nil
}

func (r *relay) purged(id string) {
	r.attach(id, nil)
	r.out.Purged = append(r.out.Purged, r.view.Ref(id))
}

func (r *relay) passed(id string, seq int64) {
	if place := r.followed[id]; place != nil {
		place.Seq = max(place.Seq, seq)
	}
}

func (r *relay) read(frame *wire.Frame, line []byte) {
	if frame.Method != "" {
		r.notification(frame, line)
		return
	}
	c, ok := r.calls.Get(frame.ID)
	if !ok {
		return
	}
	result, err := frame.Outcome(c.Request)
	switch {
	case err == nil:
		r.succeeded(c, result)
	case c.Token == 0 && (err.Outage() != "" || err.Reason() == "storage_failed"):
		// The chat failed just then. It is not followed, and a prompt would attach it past a gap.
		r.broken()
		return
	case err.Outage() != "": // a host of the first release does not mark it
		err = rpcerr.With(err, jsonx.Object{"outage": err.Outage()})
	case err.Code == messages.CodeUnknownMethod:
		err.Message += " on " + r.view.From + ", which runs an older release"
	case err.Code != messages.CodeNotFound:
	case c.Token == 0: // it was purged while the link was down
		r.purged(wire.RefOf(c.Request))
	case strings.HasPrefix(err.Message, "no session matches"):
		err.Message += " on " + r.view.From
	}
	r.finish(frame.ID, c, result, err)
}

// succeeded keeps track of what the host has attached the client to, and puts the result in this host's terms.
func (r *relay) succeeded(c *call, result any) {
	method := wire.MethodOf(c.Request)
	switch id, place := method.Attaches(c.Request, result); {
	case id == "":
	case c.Token != 0:
		r.attach(id, place)
	case place.Rows: // they cannot be replayed, so the client reads them again
		r.out.Lines = wire.AppendNote(r.out.Lines, wire.NoteLagged, messages.Lagged{Reason: "link_restored", SessionID: r.view.Ref(id)})
	}
	c.Answered(result)
	method.Fleet.Translate(r.view, result)
}

func (r *relay) notification(frame *wire.Frame, line []byte) {
	switch event := wire.DecodeEvent(frame.Method, frame.Params).(type) {
	case nil:
	case *messages.Record:
		r.passed(event.SessionID, event.Seq)
		// The first sessionId of a record's line is its own. The rest is passed on as it came.
		key := jsonx.AppendString([]byte(`"sessionId":`), event.SessionID)
		if before, after, found := bytes.Cut(line, key); found {
			lines := jsonx.AppendString(append(append(r.out.Lines, before...), `"sessionId":`...), r.view.Ref(event.SessionID))
			r.out.Lines = append(append(lines, bytes.TrimRight(after, "\n")...), '\n')
		}
	case *messages.PromptAccepted:
		first := r.firstAcceptance(event)
		r.follow(event.SessionID, event.AfterSeq)
		if first {
			r.note(frame.Method, event)
		}
	case *messages.PermissionPending:
		r.passed(event.SessionID, event.Seq) // its record may be of a kind that the client left out
		r.note(frame.Method, event)
	case *messages.ChatChanged:
		if event.Kind == "purged" {
			r.purged(event.SessionID)
		}
	default:
		r.note(frame.Method, event)
	}
}

func (r *relay) note(method string, event messages.Event) {
	wire.NoteNamed(method).Translate(r.view, event)
	r.out.Lines = wire.AppendNote(r.out.Lines, method, event)
}

// firstAcceptance reports whether the client has yet to hear that this prompt is on disk.
func (r *relay) firstAcceptance(accepted *messages.PromptAccepted) bool {
	for _, c := range r.calls.All() {
		if c.Accept(accepted, r.followed[accepted.SessionID] != nil) {
			r.out.Accepted = append(r.out.Accepted, c.Token)
			return true
		}
	}
	return false
}
