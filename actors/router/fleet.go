package router

import (
	"maps"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func local(row *messages.Summary) bool { return fleet.HostOf(row.SessionID) == "" }

func (r *router) named(self string) {
	r.self = self
	for host := range r.reachable {
		r.hostIs(&mail.HostState{Host: messages.Host{Name: host}, Gone: true})
	}
}

// hostIs takes in another host's chats. Those of an unreachable host are kept, unlisted, so that a wait for one goes on.
func (r *router) hostIs(state *mail.HostState) {
	was, known := r.reachable[state.Name]
	r.reachable[state.Name] = state.Reachable
	if state.Gone {
		delete(r.reachable, state.Name)
	}
	if state.Reachable || state.Gone {
		r.replaceHost(state)
	}
	if !known || state.Gone || was != state.Reachable {
		changed := messages.FleetChanged{Unreachable: append([]string{}, r.unreachable()...)}
		r.notify(&mail.Notice{Topic: mail.Topic{Chat: "/"}, Line: wire.AppendNote(nil, wire.NoteFleet, changed)})
	}
}

func (r *router) replaceHost(state *mail.HostState) {
	kept := map[string]bool{}
	for i := range state.Chats {
		row := &state.Chats[i]
		kept[row.SessionID] = true
		if old := r.rows[row.SessionID]; old == nil || old.LastSeq != row.LastSeq || marksOf(old) != marksOf(row) {
			r.mirrored(&messages.ChatChanged{SessionID: row.SessionID, Kind: record.KindStatus, RecordKind: record.KindStatus, Seq: row.LastSeq, Session: *row})
		}
	}
	for id := range r.rows {
		if fleet.HostOf(id) == state.Name && !kept[id] {
			r.purged(id)
		}
	}
}

func (r *router) mirrored(event messages.Event) {
	switch e := event.(type) {
	case *messages.PermissionPending:
		r.notify(&mail.Notice{Topic: mail.Topic{Chat: e.SessionID, Permission: true}, Line: wire.AppendNote(nil, wire.NotePermission, e)})
	case *messages.ChatChanged:
		if e.Kind == "purged" {
			r.purged(e.SessionID)
		} else if row := &e.Session; !local(row) && fleet.HostOf(row.Name) != "" {
			before := r.rows[row.SessionID]
			r.expectReport(before, row)
			r.put(row)
			r.checkLeashes(before, row)
			if len(r.subscribers) > 0 {
				r.changed(change{row, e.Kind, e.RecordKind, e.Seq})
			}
			r.checkWaits(row.SessionID)
		}
	}
}

func (r *router) unreachable() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.reachable)), func(host string) bool { return r.reachable[host] })
}

// shows reports whether a caller's lists hold a row. Another host gets the local ones alone, or it would see its own again.
func (r *router) shows(call *mail.Call, row *messages.Summary) bool {
	return local(row) || (!call.Relayed && r.reachable[fleet.HostOf(row.SessionID)])
}

// resolveOwn also takes a local chat under this host's name.
func (r *router) resolveOwn(ref string) (string, *messages.Error) {
	own := strings.TrimPrefix(ref, r.self+"/")
	if own == "" && ref != "" {
		return "", rpcerr.NoSession(ref)
	}
	return r.resolve(own, r.setup.FormerNames())
}
