package router

import (
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// wait is a request that is answered once one or all of its chats are in some state.
type wait struct {
	call  *mail.Call
	until []string
	all   bool
	// workflows is set if a chat is not ready while it runs any.
	workflows bool
	ids       []string
	// afterSeq holds, for every chat waited for, the state that is too old to count. -1 is none.
	afterSeq map[string]int64
}

// maxWaited bounds the chats in all of one connection's waits, unless it has only one.
const maxWaited = 50_000

func (r *router) beginWait(call *mail.Call, request *messages.Wait) {
	w := &wait{call: call, until: request.Until, all: request.All, afterSeq: map[string]int64{}}
	if len(w.until) == 0 {
		w.until = []string{messages.UntilReady, messages.UntilPermission}
		w.workflows = true
	}
	refs, caller := request.Sessions, ""
	if call.Caller.Chat != nil {
		caller = call.Caller.Chat.SessionID
	}
	if len(refs) == 0 {
		for _, row := range slices.Backward(r.byAge) {
			if r.busy(w, row) && r.shows(call, row) && row.SessionID != caller {
				refs = append(refs, row.SessionID)
			}
		}
	}
	for _, ref := range refs {
		id, err := r.resolveOwn(ref)
		if err != nil {
			r.answer(call, nil, err)
			return
		}
		if _, twice := w.afterSeq[id]; !twice {
			w.ids, w.afterSeq[id] = append(w.ids, id), -1
		}
	}
	for ref, seq := range request.AfterSeq {
		if id, _ := r.resolveOwn(ref); slices.Contains(w.ids, id) {
			w.afterSeq[id] = seq
		}
	}
	if r.over(w) {
		r.endWait(w, false)
		return
	}
	if waited := r.waited[call.From.Id]; waited > 0 && waited+len(w.ids) > maxWaited {
		r.answer(call, nil, rpcerr.Refused("too_many_requests", "the waits on this connection are for %d chats together, and the limit is %d", waited, maxWaited))
		return
	}
	if caller != "" && !r.block(r.blockOf(w, caller)) {
		return
	}
	r.waits[w] = true
	r.waited[call.From.Id] += len(w.ids)
	r.ctx.Send(call.From, &mail.Answer{Token: call.Token, Interim: true})
	r.ctx.Watch(call.From)
	if ms := request.TimeoutMs; ms != nil {
		const year = 365 * 24 * time.Hour
		r.timers.Set(r.ctx, w, time.Duration(min(*ms, year.Milliseconds()))*time.Millisecond)
	}
}

func working(row *messages.Summary) bool {
	return row.Status == messages.StatusRunning || row.Status == messages.StatusWaiting
}

// busy reports whether a chat has work that the wait is for. A prompt that is not held runs once its edit is over.
func (r *router) busy(w *wait, row *messages.Summary) bool {
	return working(row) || slices.ContainsFunc(row.Queue, func(q messages.QueuedPrompt) bool { return q.Editing && !q.Held }) ||
		w.workflows && (row.Workflows > 0 || r.timers.Running(reportDue(row.SessionID)) || r.expectsResult(row.SessionID))
}

// reportPatience is how long an agent whose last workflow has ended may take to open the turn that tells of it.
const reportPatience = time.Second

// reportDue is the timer of that, for the chat with this id.
type reportDue string

func (r *router) expectReport(before, row *messages.Summary) {
	if row.Status != messages.StatusReady {
		r.timers.Clear(reportDue(row.SessionID))
	} else if before != nil && before.Workflows > 0 && row.Workflows == 0 {
		r.timers.Set(r.ctx, reportDue(row.SessionID), reportPatience)
	}
}

func (r *router) checkWaits(id string) {
	r.followResult(id)
	for w := range r.waits {
		if _, concerned := w.afterSeq[id]; !concerned {
			continue
		}
		key := request{w.call.From.Id, w.call.Token}
		if r.over(w) {
			r.endWait(w, false)
		} else if before := r.blocks[key]; before != nil {
			r.blocks[key] = r.blockOf(w, before.Caller)
		}
	}
}

func (r *router) over(w *wait) bool {
	for _, id := range w.ids {
		if resolved := r.standing(w, id).Resolved; resolved != w.all {
			return resolved
		}
	}
	return w.all || len(w.ids) == 0
}

func (r *router) standing(w *wait, id string) messages.WaitedChat {
	row := r.rows[id]
	if row == nil { // it will never be in any other state
		gone := messages.Summary{SessionID: id, Status: messages.StatusClosed}
		return messages.WaitedChat{Summary: gone, Resolved: true, Matched: []string{messages.UntilClosed}, Missing: true}
	}
	matched := []string{}
	for _, until := range w.until {
		if row.StateSeq > w.afterSeq[id] && holds(until, row, r.busy(w, row)) {
			matched = append(matched, until)
		}
	}
	return messages.WaitedChat{Summary: *row, Resolved: len(matched) > 0, Matched: matched}
}

func holds(until string, row *messages.Summary, busy bool) bool {
	switch until {
	case messages.UntilReady:
		return !busy
	case messages.UntilPermission:
		return row.PendingPermissions > 0
	case messages.UntilRunning:
		return working(row)
	case messages.UntilDone:
		return row.Unread && !busy
	}
	return row.Status == messages.StatusClosed
}

func (r *router) endWait(w *wait, timedOut bool) {
	r.dropWait(w)
	waited := messages.Waited{Sessions: make([]messages.WaitedChat, len(w.ids)), Resolved: !timedOut, TimedOut: timedOut}
	for i, id := range w.ids {
		waited.Sessions[i] = r.standing(w, id)
	}
	r.answer(w.call, waited, nil)
}

func (r *router) dropWait(w *wait) {
	if r.waits[w] {
		conn := w.call.From.Id
		delete(r.blocks, request{conn, w.call.Token})
		if r.waited[conn] -= len(w.ids); r.waited[conn] == 0 {
			delete(r.waited, conn)
		}
	}
	delete(r.waits, w)
	r.timers.Clear(w)
}
