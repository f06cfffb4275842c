package router

import (
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (r *router) published(published *mail.Published) {
	row := &published.Summary
	before := r.rows[row.SessionID]
	r.put(row)
	if len(r.subscribers) > 0 {
		r.announce(before, published)
	}
	r.checkWaits(row.SessionID)
}

func (r *router) announce(before *messages.Summary, published *mail.Published) {
	row, told := &published.Summary, false
	changed := func(kind, recordKind string, seq int64) {
		r.notify(change(row, kind, recordKind, seq))
		told = true
	}
	for i := range published.Records {
		rec := &published.Records[i]
		if rec.Dir != record.DirMux {
			continue
		}
		if kind := record.KindNamed(rec.Kind).Heard; kind != "" {
			changed(kind, rec.Kind, rec.Seq)
		}
		if rec.Kind == record.KindPermissionRequest {
			r.notify(&mail.Notice{Line: wire.AppendPermission(nil, rec, "watch"), Topic: mail.Topic{Chat: row.SessionID, Permission: true}})
		}
	}
	// Some changes have no record of their own.
	if !told && (before == nil || before.Status != row.Status || before.Fault != row.Fault || before.Unread != row.Unread) {
		changed(record.KindStatus, record.KindStatus, row.LastSeq)
	}
}

func change(row *messages.Summary, kind, recordKind string, seq int64) *mail.Notice {
	changed := messages.ChatChanged{SessionID: row.SessionID, Kind: kind, RecordKind: recordKind, Seq: seq, Session: *row}
	return &mail.Notice{Topic: mail.Topic{Chat: row.SessionID}, Line: wire.AppendNote(nil, wire.NoteChanged, changed)}
}

func (r *router) listAndSubscribe(call *mail.Call, request *messages.WatchChats) (messages.ChatList, *messages.Error) {
	list, err := r.list(call, &messages.ListChats{Limit: request.Limit, Cursor: request.Cursor})
	switch {
	case request.Enabled != nil && !*request.Enabled:
		delete(r.subscribers, call.From.Id)
		r.ctx.Send(call.From, &mail.Subscribed{})
	case err == nil:
		r.subscribe(call)
		r.ctx.Send(call.From, &mail.Subscribed{On: true})
	}
	return list, err
}

func (r *router) subscribe(call *mail.Call) {
	r.subscribers[call.From.Id] = call
	r.ctx.Watch(call.From)
}

// resubscribe repeats the rows that may have changed while there was no router.
func (r *router) resubscribe(call *mail.Call) {
	r.subscribe(call)
	latest, _ := r.list(call, &messages.ListChats{})
	for i := range latest.Sessions {
		row := &latest.Sessions[i]
		r.ctx.Send(call.From, change(row, record.KindStatus, record.KindStatus, row.LastSeq))
	}
}

func (r *router) purged(id string) {
	r.unclaim(id)
	if r.rows[id] == nil {
		return
	}
	r.remove(id)
	r.notify(&mail.Notice{Topic: mail.Topic{Chat: id}, Line: wire.AppendPurged(nil, id)})
	r.checkWaits(id)
}

func (r *router) parked(parked *mail.Parked) {
	if known := r.rows[parked.ID]; known != nil {
		row := *known
		row.Status, row.Fault, row.AgentPID, row.Turn, row.PendingPermissions = messages.StatusDisconnected, parked.Fault, 0, nil, 0
		r.published(&mail.Published{Summary: row})
	}
}

func (r *router) notify(notice *mail.Notice) {
	for _, subscriber := range r.subscribers {
		if !subscriber.Relayed || !strings.Contains(notice.Topic.Chat, "/") {
			r.ctx.Send(subscriber.From, notice)
		}
	}
}
