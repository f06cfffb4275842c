package conn

import (
	"cmp"
	"path/filepath"

	"github.com/google/uuid"

	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// conclude acts on a chat's answer once the records before it are written.
// It returns false if the answer has to wait for more records.
func (c *conn) conclude(l *link, a answer) bool {
	c.sendRows(l)
	r, result := a.to, a.Result
	if a.Interim {
		l.attach(a.AfterSeq)
		accepted, _ := a.Result.(*messages.PromptAccepted)
		placed := *accepted
		placed.AfterSeq = a.AfterSeq
		c.note(wire.NoteAccepted, placed)
		return true
	}
	if a.Err == nil {
		switch request := r.Request.(type) {
		case *messages.Attach:
			v := &view{kinds: request.Kinds, stream: request.EventStream, visible: request.Visible == nil || *request.Visible, replayFor: r.token}
			if request.ReplayAfter == nil {
				l.view, l.cursor = v, a.AfterSeq
				c.fetchAttach(l, a, request)
				return true
			}
			if l.view == nil || l.view.replayFor != r.token {
				l.view, l.cursor = v, min(*request.ReplayAfter, a.AfterSeq)
				return false
			}
			detail, _ := a.Result.(*messages.Detail)
			result = messages.Attached{Session: *detail, Page: messages.Page{Events: []messages.Record{}, LastSeq: a.AfterSeq}}
		case *messages.ReadEvents:
			c.fetchEvents(l, a, request)
			return true
		case *messages.ReadTranscript:
			c.fetchTranscript(l, a, request)
			return true
		case *messages.Find:
			c.fetchFound(l, a, request)
			return true
		case *messages.GetBlob:
			c.fetchBlob(l, a, request)
			return true
		case *wire.Load, *wire.Resume:
			if l.view == nil || l.view.replayFor != r.token {
				l.view, l.cursor = &view{visible: true, replayFor: r.token, replayTo: a.AfterSeq}, 0
				return false
			}
			detail, _ := a.Result.(*messages.Detail)
			result = chat.Opened(detail)
		case *messages.Fork:
			if offspring, ok := a.Result.(*mail.Offspring); ok {
				l.open--
				c.askChat(r, uuid.NewString(), c.child(*offspring, request, r.resolved))
				return true
			}
			l.attach(a.AfterSeq)
		case *messages.NewChat:
			l.attach(a.AfterSeq)
		case *messages.Detach:
			l.view, result = nil, messages.Empty{}
		case *wire.Close, *wire.Delete:
			result = messages.Empty{}
		}
	} else if _, rejoining := r.call.(*mail.Rejoin); rejoining && a.Err.Code == messages.CodeNotFound {
		l.view = nil
	}
	l.open--
	c.finish(r, result, a.Err)
	return true
}

// attach starts to follow the chat after a record, unless the client follows it already.
func (l *link) attach(after int64) {
	if l.view == nil {
		l.view, l.cursor = &view{visible: true}, after
	}
}

func (c *conn) child(offspring mail.Offspring, request *messages.Fork, resolved *mail.Resolved) *mail.Offspring {
	child := &offspring.Forked
	child.Name, child.Cwd = request.Options.Name, filepath.Clean(cmp.Or(resolved.Cwd, request.Cwd, child.Cwd))
	if c.origin < rights.App { // it inherits nothing that its maker could not have chosen
		child.Policy, child.Config = messages.PolicyAsk, nil
		if !rights.ModeAsks(child.Mode) {
			child.Mode = ""
		}
	}
	return &offspring
}
