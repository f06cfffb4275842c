package router

import (
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
)

// request names one request of one connection.
type request struct {
	conn  string
	token uint64
}

// blockOf says which chats a wait is still for.
func (r *router) blockOf(w *wait, caller string) *mail.Block {
	on := slices.DeleteFunc(slices.Clone(w.ids), func(id string) bool { return r.standing(w, id).Resolved })
	return &mail.Block{From: w.call.From, Token: w.call.Token, Caller: caller, On: on, All: w.all, Workflows: w.workflows}
}

// block notes that a chat waits, and reports whether it may. The wait that would close a circle is answered instead.
func (r *router) block(b *mail.Block) bool {
	key := request{b.From.Id, b.Token}
	delete(r.blocks, key)
	if len(b.On) == 0 {
		return true
	}
	if circle := r.circle(b, b.Caller, map[string]bool{}); circle != nil && !b.Elsewhere {
		names := []string{r.nameOf(b.Caller)}
		for _, id := range circle {
			names = append(names, r.nameOf(id))
		}
		refusal := rpcerr.Refused(rpcerr.ReasonCircular, "this wait would never end, since %s", strings.Join(names, " waits for "))
		r.ctx.Send(b.From, &mail.Answer{Token: b.Token, Err: refusal})
		return false
	}
	r.blocks[key] = b
	r.ctx.Watch(b.From)
	return true
}

// circle returns the chats by which a wait depends on the turn of the chat goal, or nil if it can end without that.
func (r *router) circle(b *mail.Block, goal string, passed map[string]bool) (path []string) {
	for _, id := range b.On {
		if path = r.pathFrom(id, goal, b.Workflows, passed); (path != nil) == b.All {
			return path
		}
	}
	return path
}

// pathFrom passes over the chats in passed: those on the way here, and those that are known to lead nowhere.
func (r *router) pathFrom(id, goal string, workflows bool, passed map[string]bool) []string {
	// The row of another host's chat may be a moment behind.
	if row := r.rows[id]; passed[id] || row == nil || local(row) && !working(row) && (!workflows || row.Workflows == 0) {
		return nil
	}
	if id == goal {
		return []string{id}
	}
	passed[id] = true
	for _, b := range r.blocks {
		if b.Caller != id {
			continue
		}
		if rest := r.circle(b, goal, passed); rest != nil {
			delete(passed, id)
			return append([]string{id}, rest...)
		}
	}
	return nil
}

func (r *router) nameOf(id string) string {
	if row := r.rows[id]; row != nil {
		return row.Name
	}
	return id
}
