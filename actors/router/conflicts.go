package router

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/forecast"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// unforecast stands among the unsure until the forecaster has said what it knows, so that the first list has the flags.
const unforecast = "/"

// forecasts is the router's talk with the forecaster. No chat knows its own conflicts, so that none is woken for them.
type forecasts struct {
	// conflicts is nil until the forecaster has spoken.
	conflicts map[string][]messages.Conflict
	// told is set once the forecaster has been told of all chats.
	told bool
}

func (r *router) meetForecaster(before *mail.Roster) {
	switch {
	case before == nil && r.forecasts.conflicts == nil:
		r.unsure[unforecast] = true
	case before != nil && !before.Forecaster.Equal(r.roster.Forecaster) && r.forecasts.told:
		r.forecasts.told = false
		r.briefForecaster()
	}
}

// briefForecaster tells of all chats, once. It must wait for their rows, since a chat that is left out is taken for deleted.
func (r *router) briefForecaster() {
	if r.forecasts.told {
		return
	}
	all := &mail.Workers{Chats: map[string]forecast.Chat{}, All: true}
	for id, row := range r.rows {
		if local(row) {
			all.Chats[id] = forecast.ChatOf(row)
			r.showConflicts(id) // the forecaster may have spoken before the rows were read
		}
	}
	r.forecasts.told = true
	r.ctx.Send(r.roster.Forecaster, all)
}

// followConflicts is for a chat whose row has been replaced or removed.
func (r *router) followConflicts(id string, before *messages.Summary) {
	row := r.rows[id]
	if chat := forecast.ChatOf(row); r.forecasts.told && chat != forecast.ChatOf(before) && local(cmp.Or(row, before)) {
		r.ctx.Send(r.roster.Forecaster, &mail.Workers{Chats: map[string]forecast.Chat{id: chat}})
	}
	if before == nil || row == nil || before.Name != row.Name {
		for _, conflict := range r.forecasts.conflicts[id] {
			r.showConflicts(conflict.SessionID)
		}
	}
}

func (r *router) forecast(word *mail.Conflicts) {
	ids := slices.Collect(maps.Keys(r.forecasts.conflicts))
	r.forecasts.conflicts = word.ByChat
	for _, id := range slices.AppendSeq(ids, maps.Keys(word.ByChat)) {
		r.showConflicts(id)
	}
	r.sure(unforecast)
}

func (r *router) conflictsOf(id string) []messages.Conflict {
	return forecast.Named(r.forecasts.conflicts[id], func(other string) string {
		if row := r.rows[other]; row != nil {
			return row.Name
		}
		return ""
	})
}

func (r *router) flagged(published *mail.Published) *mail.Published {
	conflicts := r.conflictsOf(published.Summary.SessionID)
	if conflicts == nil {
		return published
	}
	flagged := *published
	flagged.Summary.Conflicts = conflicts
	return &flagged
}

// showConflicts changes nothing else of the row, which so keeps its place in the list.
func (r *router) showConflicts(id string) {
	row, conflicts := r.rows[id], r.conflictsOf(id)
	if row == nil || reflect.DeepEqual(row.Conflicts, conflicts) {
		return
	}
	flagged := *row
	flagged.Conflicts = conflicts
	r.put(&flagged)
	if len(r.subscribers) > 0 {
		r.changed(change{&flagged, record.KindStatus, record.KindStatus, row.LastSeq})
	}
}

// spelled makes conflicts comparable.
func spelled(conflicts []messages.Conflict) string {
	if len(conflicts) == 0 {
		return ""
	}
	return string(jsonx.Must(conflicts))
}
