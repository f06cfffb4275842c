package router

import (
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// patience bounds the wait for chats that have to replay their logs before they are listed.
const patience = 3 * time.Second

type patienceOver struct{}

func (r *router) meet(peers *mail.Peers) {
	before := r.peers
	r.peers = peers
	switch {
	case before == nil:
		r.scan()
	case !before.Sessions.Equal(peers.Sessions):
		// Every chat that was awake went down with its supervisor.
		for id, row := range r.rows {
			if row.AgentPID != 0 || row.Attached > 0 || row.Turn != nil || row.Watching != "" {
				r.ctx.Send(peers.Sessions, &mail.Wake{ID: id})
			}
		}
		clear(r.unsure)
		r.scan()
	}
}

// scan lists the chats whose checkpoints are current, and wakes the others, which publish themselves.
func (r *router) scan() {
	ids, err := r.setup.Store.IDs()
	if err != nil {
		r.setup.Log.Error().Err(err).Msg("the stored chats cannot be listed")
	}
	var rows []*messages.Summary
	for _, id := range ids {
		if r.rows[id] != nil {
			continue
		}
		var state chat.State
		_, data, current := r.setup.Store.Chat(id).LoadCheckpoint()
		if current && jsonx.Unmarshal(data, &state) == nil && state.Row.SessionID == id && state.Settled() {
			row := state.Summary()
			rows = append(rows, &row)
		} else {
			r.unsure[id] = true
			r.ctx.Send(r.peers.Sessions, &mail.Wake{ID: id})
		}
	}
	r.fill(rows)
	if len(r.unsure) == 0 {
		r.open()
	} else {
		r.timers.Set(r.ctx, patienceOver{}, patience)
	}
}

func (r *router) sure(id string) {
	if r.unsure[id] {
		if delete(r.unsure, id); len(r.unsure) == 0 {
			r.open()
		}
	}
}

func (r *router) open() {
	r.timers.Clear(patienceOver{})
	clear(r.unsure)
	postponed := r.postponed
	r.postponed = nil
	for _, message := range postponed {
		r.serve(message)
	}
}
