package router

import (
	"cmp"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/chat/alert"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (r *router) published(published *mail.Published) {
	published = r.flagged(published)
	row := &published.Summary
	before := r.rows[row.SessionID]
	r.put(row)
	r.followConflicts(row.SessionID, before)
	delete(r.pending, row.SessionID)
	if len(published.Pending) > 0 {
		r.pending[row.SessionID] = published.Pending
	}
	if len(r.subscribers) > 0 {
		r.announce(before, published)
	}
	r.checkLeashes(before, row)
	r.expectReport(before, row)
	r.checkWaits(row.SessionID)
}

func (r *router) announce(before *messages.Summary, published *mail.Published) {
	row, told := &published.Summary, false
	changed := func(kind, recordKind string, seq int64) {
		r.changed(change{row, kind, recordKind, seq})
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
	if !told && (before == nil || marksOf(before) != marksOf(row)) {
		changed(record.KindStatus, record.KindStatus, row.LastSeq)
	}
}

// marks are what a list shows of a chat's state.
type marks struct {
	status          messages.Status
	fault, activity string
	unread          bool
	workflows       int
	conflicts       string

	waitsFor, cutOff   string
	retryAt            int64
	onLimit            messages.OnLimit
	priority           messages.Priority
	limit              messages.Limit
	budget             messages.Budget
	budgetUSD, costUSD float64
	costPartial        bool
}

func marksOf(row *messages.Summary) marks {
	return marks{
		row.Status, row.Fault, row.Activity, row.Unread, row.Workflows, spelled(row.Conflicts),
		row.WaitsFor, row.CutOff, row.RetryAt, row.OnLimit, row.Priority, orZero(row.Limit), orZero(row.Budget), row.BudgetUSD, orZero(row.CostUSD), row.CostPartial,
	}
}

func orZero[Value any](given *Value) (value Value) {
	if given != nil {
		value = *given
	}
	return value
}

// change is one change of a row.
type change struct {
	row              *messages.Summary
	kind, recordKind string
	seq              int64
}

func (c change) notice() *mail.Notice {
	changed := messages.ChatChanged{SessionID: c.row.SessionID, Kind: c.kind, RecordKind: c.recordKind, Seq: c.seq, Session: *c.row}
	return &mail.Notice{Topic: mail.Topic{Chat: c.row.SessionID}, Line: wire.AppendNote(nil, wire.NoteChanged, changed)}
}

// A row is sent whole each time, so after one with a long queue there is a pause that grows with its size.
const (
	longQueue    = 32
	pausePerByte = 2 * time.Microsecond
)

// pauseOver is the timer that ends the pause of the chat with this id.
type pauseOver string

// changed tells the subscribers of a change or, after a pause, of the newest.
func (r *router) changed(c change) {
	id := c.row.SessionID
	if _, paused := r.paced[id]; paused {
		r.paced[id] = &c
		return
	}
	notice := c.notice()
	r.notify(notice)
	if len(c.row.Queue) > longQueue {
		r.paced[id] = nil
		r.timers.Set(r.ctx, pauseOver(id), time.Duration(len(notice.Line))*pausePerByte)
	}
}

func (r *router) resume(id string) {
	waiting := r.paced[id]
	delete(r.paced, id)
	if waiting != nil {
		r.changed(*waiting)
	}
}

func (r *router) listAndSubscribe(call *mail.Call, request *messages.WatchChats) (messages.ChatList, *messages.Error) {
	list, err := r.list(call, &messages.ListChats{Limit: request.Limit, Cursor: request.Cursor, Archived: messages.ArchivedToo})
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
	latest, _ := r.list(call, &messages.ListChats{Archived: messages.ArchivedToo})
	for i := range latest.Sessions {
		row := &latest.Sessions[i]
		r.ctx.Send(call.From, change{row, record.KindStatus, record.KindStatus, row.LastSeq}.notice())
	}
}

func (r *router) purged(id string) {
	r.unclaim(id)
	before := r.rows[id]
	if before == nil {
		return
	}
	r.remove(id)
	r.followConflicts(id, before)
	delete(r.pending, id)
	delete(r.paced, id)
	delete(r.pulls, id)
	r.notify(&mail.Notice{Topic: mail.Topic{Chat: id}, Line: wire.AppendPurged(nil, id)})
	r.checkWaits(id)
}

func (r *router) parked(parked *mail.Parked) {
	row := messages.Summary{SessionID: parked.ID, Name: cmp.Or(r.claims[parked.ID], "unreadable-"+parked.ID[:min(len(parked.ID), 8)])}
	switch known := r.rows[parked.ID]; {
	case known != nil:
		row = *known
	case !r.unsure[parked.ID]: // it was never made
		r.unclaim(parked.ID)
		return
	case parked.Passing:
		return
	}
	row.Status, row.Fault, row.AgentPID, row.Turn, row.PendingPermissions = messages.StatusDisconnected, parked.Fault, 0, nil, 0
	row.Workflows, row.Activity = 0, ""
	r.published(&mail.Published{Summary: row})
	r.ctx.Send(r.roster.Notifier, &mail.Scene{Scene: alert.Scene{Row: row}})
	r.sure(parked.ID)
}

func (r *router) notify(notice *mail.Notice) {
	for _, subscriber := range r.subscribers {
		if !subscriber.Relayed || !strings.Contains(notice.Topic.Chat, "/") {
			r.ctx.Send(subscriber.From, notice)
		}
	}
}
