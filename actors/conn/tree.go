package conn

import (
	"cmp"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// felling is a [messages.Kill] of a tree. The client's own host carries it out, since no other may reach all of the fleet.
//
// It stops the lead, and then whoever is below until none is new. Only then does it delete, from the bottom up,
// because a helper may work in its lead's worktree or be based on its branch.
type felling struct {
	*conn
	request *request
	// members begin with the lead.
	members []*member
}

type member struct {
	messages.Killed
	level int
	err   *messages.Error
}

// leftWorktreeTo reports whether the worktree that stayed for another's sake has gone with that one since.
func (m *member) leftWorktreeTo(other *member) bool {
	return m.KeptWorktree == other.RemovedWorktree && fleet.HostOf(m.SessionID) == fleet.HostOf(other.SessionID)
}

func killsTree(r *request) bool {
	kill, is := r.Request.(*messages.Kill)
	return is && kill.Tree
}

func isGone(err *messages.Error) bool { return err != nil && err.Code == messages.CodeNotFound }

func (c *conn) killTree(r *request) {
	id := cmp.Or(r.resolved.ID, r.resolved.Chats[r.Ref], r.Ref)
	f := &felling{conn: c, request: r, members: []*member{{Killed: messages.Killed{SessionID: id, Name: r.Ref}}}}
	f.kill(f.members, false, f.search)
}

func (f *felling) kill(members []*member, purge bool, then func()) {
	kills := make([]messages.Request, len(members))
	for i, m := range members {
		kills[i] = &messages.Kill{SessionID: m.SessionID, Purge: purge}
	}
	askAll(f.conn, kills, func(i int, killed *messages.Killed, err *messages.Error) {
		members[i].err = err
		if err == nil {
			members[i].Killed = *killed
		}
	}, then)
}

// search asks every host. For one that does not answer, this host's copy of its list names those that remain.
func (f *felling) search() {
	id, resolved, known := f.members[0].SessionID, f.request.resolved, len(f.members)
	lists := []messages.Request{&messages.ListHelpers{LeadID: id}}
	for _, host := range resolved.Hosts {
		lists = append(lists, &messages.ListHelpers{LeadID: fleet.View{From: resolved.Self, Self: host}.Ref(id), Host: host})
	}
	askAll(f.conn, lists, func(_ int, list *messages.HelperList, err *messages.Error) {
		if err == nil {
			f.enlist(list.Helpers)
		}
	}, func() {
		if found := f.members[known:]; len(found) > 0 {
			f.kill(found, false, f.search)
			return
		}
		slices.SortStableFunc(f.members, func(a, b *member) int { return a.level - b.level })
		if f.request.Request.(*messages.Kill).Purge {
			f.purge(f.members)
		} else {
			f.report()
		}
	})
}

func (f *felling) enlist(helpers []messages.Helper) {
	for _, helper := range helpers {
		if !slices.ContainsFunc(f.members, func(m *member) bool { return m.SessionID == helper.SessionID }) {
			f.members = append(f.members, &member{Killed: messages.Killed{SessionID: helper.SessionID, Name: helper.Name}, level: helper.Level})
		}
	}
}

// purge deletes the lowest level of those left, and then the rest.
func (f *felling) purge(left []*member) {
	if len(left) == 0 {
		f.report()
		return
	}
	lowest := slices.IndexFunc(left, func(m *member) bool { return m.level == left[len(left)-1].level })
	f.kill(left[lowest:], true, func() { f.purge(left[:lowest]) })
}

func (f *felling) report() {
	lead := f.members[0]
	// A helper may have been deleted meanwhile, or its birth have failed.
	members := slices.DeleteFunc(f.members, func(m *member) bool { return m != lead && isGone(m.err) })
	if len(members) == 1 {
		f.finish(f.request, lead.Killed, lead.err)
		return
	}
	if isGone(lead.err) {
		lead.Purged, lead.err = true, nil
	}
	var remaining []string
	for _, m := range members {
		if m.err != nil {
			m.Error, remaining = m.err.Message, append(remaining, m.Name)
		}
		if slices.ContainsFunc(members, m.leftWorktreeTo) {
			m.KeptWorktree, m.KeptBecause = "", ""
		}
		if m != lead {
			lead.Helpers = new(append(lead.Below(), m.Killed))
		}
	}
	if remaining == nil {
		f.finish(f.request, lead.Killed, nil)
		return
	}
	failure := rpcerr.Refused(messages.ReasonTreeRemains, "not all of the tree has ended; what remains of its %d chats: %.2000s", len(members), strings.Join(remaining, ", "))
	f.finish(f.request, nil, rpcerr.With(failure, jsonx.Object{"killed": lead.Killed}))
}

// askAll makes requests in the client's name, whose answers go to each and not to the client. then runs after the last.
func askAll[Result any](c *conn, requests []messages.Request, each func(int, *Result, *messages.Error), then func()) {
	if c.closing { // the client has been told so
		return
	}
	open := len(requests)
	for i, asked := range requests {
		r := &request{Incoming: wire.Incoming{Method: wire.MethodOf(asked), Request: asked, Ref: wire.RefOf(asked)}}
		r.then = func(answer any, err *messages.Error) {
			result, _ := answer.(*Result) // as another host's is decoded
			if own, is := answer.(Result); is {
				result = &own
			}
			each(i, result, err)
			open--
			if open == 0 {
				then()
			}
		}
		r.token = c.requests.Add(r)
		c.inbox = append(c.inbox, r)
	}
}
