package relay

import (
	"bytes"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// followed is how the client is attached to a chat, and how far it has come.
type followed struct {
	attach messages.Attach
	// rows is set if it follows the transcript, and not the records.
	rows bool
	seq  int64
}

func (f *followed) resume(id string) messages.Request {
	if f.rows {
		return &messages.ReadTranscript{SessionID: id, Follow: true, Limit: 1}
	}
	attach := f.attach
	attach.SessionID, attach.ReplayAfter = id, new(f.seq)
	return &attach
}

// follow notes a chat that a request attaches by the way.
func (r *relay) follow(id string, seq int64) {
	if r.followed[id] == nil {
		r.attach(id, &followed{seq: seq})
	}
}

// attach notes how a chat is followed, or with nil that it is not.
func (r *relay) attach(id string, f *followed) {
	r.followed[id] = f
	if f == nil {
		delete(r.followed, id)
	}
	if r.out.Attached == nil {
		r.out.Attached = map[string]bool{}
	}
	r.out.Attached[r.view.Ref(id)] = f != nil
}

func (r *relay) purged(id string) {
	r.attach(id, nil)
	r.out.Purged = append(r.out.Purged, r.view.Ref(id))
}

func (r *relay) passed(id string, seq int64) {
	if f := r.followed[id]; f != nil {
		f.seq = max(f.seq, seq)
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
		r.learn(c, result)
	case err.Code != messages.CodeNotFound:
	case c.Token == 0: // it was purged while the link was down
		r.purged(wire.RefOf(c.Request))
	case strings.HasPrefix(err.Message, "no session matches"):
		err.Message += " on " + r.view.From
	}
	r.view.Translate(result)
	r.finish(frame.ID, c, result, err)
}

// learn keeps track of what the host has attached the client to.
func (r *relay) learn(c *call, result any) {
	switch v := result.(type) {
	case *messages.Opened:
		r.attach(v.SessionID, &followed{seq: v.Chat.LastSeq})
	case *messages.Attached:
		if attach, ok := c.Request.(*messages.Attach); ok && c.Token != 0 {
			f := &followed{seq: v.LastSeq, attach: messages.Attach{EventStream: attach.EventStream, Visible: attach.Visible}}
			f.attach.Kinds = attach.Kinds
			r.attach(v.Session.SessionID, f)
		}
	case *messages.Transcript:
		id := v.Session.SessionID
		if read, ok := c.Request.(*messages.ReadTranscript); ok && read.Follow {
			r.attach(id, &followed{rows: true})
		}
		if c.Token == 0 { // rows cannot be replayed, so the client reads them again
			r.out.Lines = wire.AppendNote(r.out.Lines, wire.NoteLagged, messages.Lagged{Reason: "link_restored", SessionID: r.view.Ref(id)})
		}
	case *messages.Empty:
		if detach, ok := c.Request.(*messages.Detach); ok {
			r.attach(detach.SessionID, nil)
		}
	case *messages.PromptResult:
		if c.exposed && !c.repeated { // the repeat was ours
			v.Outcome.Duplicate, v.Outcome.Status = false, ""
		}
	}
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
	r.view.Translate(event)
	r.out.Lines = wire.AppendNote(r.out.Lines, method, event)
}

// firstAcceptance reports whether the client has yet to hear that this prompt is on disk.
func (r *relay) firstAcceptance(accepted *messages.PromptAccepted) bool {
	for _, c := range r.calls.All() {
		if prompt, ok := c.Request.(*messages.Prompt); ok && !c.accepted && prompt.Options.PromptID == accepted.PromptID {
			// Our own repeat is hidden, unless the client was not attached and so has missed the turn's start.
			accepted.Duplicate = accepted.Duplicate && (!c.exposed || r.followed[accepted.SessionID] == nil)
			c.accepted, c.repeated = true, accepted.Duplicate
			r.out.Accepted = append(r.out.Accepted, c.Token)
			return true
		}
	}
	return false
}
