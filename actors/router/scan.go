package router

import (
	"errors"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/store"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// patience bounds the wait for chats that have to replay their logs before they are listed.
const patience = 3 * time.Second

// rescanAfter is the pause after the store could not be listed.
const rescanAfter = time.Second

type (
	patienceOver struct{}
	scanDue      struct{}
)

// unscanned stands among the unsure for all chats that are not even known by id.
const unscanned = ""

func (r *router) meet(roster *mail.Roster) {
	before := r.roster
	r.roster = roster
	r.meetForecaster(before)
	if before != nil && (!before.Ledger.Equal(roster.Ledger) || !before.Notifier.Equal(roster.Notifier)) {
		for token, asked := range r.absences.All() {
			r.askAbout(token, asked)
		}
	}
	switch {
	case before == nil:
		r.scan()
	case !before.Sessions.Equal(roster.Sessions):
		// Every chat that was awake went down with its supervisor.
		for id, row := range r.rows {
			if local(row) && needsActor(row) {
				r.ctx.Send(roster.Sessions, &mail.Wake{ID: id})
			}
		}
		for id := range r.claims {
			r.unclaim(id)
		}
		clear(r.unsure)
		clear(r.pulls)
		r.scan()
	}
	if before == nil || !before.Notifier.Equal(roster.Notifier) {
		r.remindNotifier()
	}
}

// needsActor reports whether a row shows something that keeps its chat awake.
func needsActor(row *messages.Summary) bool {
	return row.AgentPID != 0 || row.Attached > 0 || row.Turn != nil || row.Watching != "" || row.ResultDue
}

// scan lists the chats whose checkpoints are current, and wakes the others, which publish themselves.
func (r *router) scan() {
	ids, err := r.setup.Store.IDs()
	rescan := r.unsure[unscanned]
	delete(r.unsure, unscanned)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.setup.Log.Error().Err(err).Msg("the stored chats cannot be listed")
		r.unsure[unscanned] = true
		r.timers.Set(r.ctx, scanDue{}, rescanAfter)
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return r.rows[id] != nil })
	var rows []*messages.Summary
	for i, stored := range readRows(r.setup.Store, ids) {
		if stored.current {
			rows = append(rows, stored.row)
			continue
		}
		if stored.row != nil && r.owners[stored.row.Name] == "" { // so that no new chat takes its name meanwhile
			r.owners[stored.row.Name], r.claims[ids[i]] = ids[i], stored.row.Name
		}
		r.unsure[ids[i]] = true
		r.ctx.Send(r.roster.Sessions, &mail.Wake{ID: ids[i]})
	}
	r.fill(rows)
	r.showBudgets()
	r.checkAllLeashes()
	if len(r.unsure) == 0 {
		r.open()
	} else if !r.timers.Running(patienceOver{}) && !rescan {
		r.timers.Set(r.ctx, patienceOver{}, patience)
	}
}

// mustWait reports whether a request needs rows that have not come yet. Lists lose
// patience, but a chat that is being made, or is slow to replay, is never said not to exist.
func (r *router) mustWait(message any) bool {
	if len(r.unsure) > 0 && r.timers.Running(patienceOver{}) {
		return true
	}
	awaited := func(ref string) bool {
		ref = strings.TrimPrefix(ref, r.self+"/")
		return r.claimed(ref) || len(r.unsure) > 0 && ref != "" && r.rows[ref] == nil && r.rows[r.owners[ref]] == nil
	}
	if claim, ok := message.(*mail.Claim); ok && claim.Name != "" {
		for id := range r.unsure {
			if r.claims[id] == "" { // it has no checkpoint, so any name may be its own
				return true
			}
		}
	}
	if call, ok := message.(*mail.Call); ok {
		switch request := call.Request.(type) {
		case *mail.Resolve:
			return awaited(request.Ref) || request.Rows && len(r.unsure) > 0
		case *messages.Wait:
			return slices.ContainsFunc(request.Sessions, func(ref string) bool { return awaited(ref) || r.unborn[ref] != nil })
		}
	}
	return false
}

func (r *router) sure(id string) {
	if r.unsure[id] {
		r.unclaim(id) // it has published the name that it has now
		delete(r.unsure, id)
		if len(r.unsure) == 0 || !r.timers.Running(patienceOver{}) {
			r.open()
		}
	}
}

func (r *router) open() {
	r.timers.Clear(patienceOver{})
	r.briefForecaster()
	r.servePostponed()
}

func (r *router) servePostponed() {
	postponed := r.postponed
	r.postponed = nil
	for _, message := range postponed {
		r.serve(message)
	}
}

// storedRow is what a checkpoint says, if there is one. It is current if the chat need not be woken.
type storedRow struct {
	row     *messages.Summary
	current bool
}

// readRows uses every core, since it is most of a start with many chats.
func readRows(chats store.Store, ids []string) []storedRow {
	rows, workers := make([]storedRow, len(ids)), runtime.GOMAXPROCS(0)
	var reading []*routine.Routine
	for first := range workers {
		reading = append(reading, routine.Start(func() {
			for i := first; i < len(ids); i += workers {
				_, data, current := chats.Chat(ids[i]).LoadCheckpoint()
				if row, settled, ok := chat.RowIn(data); ok && row.SessionID == ids[i] {
					rows[i] = storedRow{&row, current && settled}
				}
			}
		}))
	}
	routine.Wait(reading...)
	return rows
}
