// Package router is the actor that owns the list of chats: their names and their rows.
//
// Chats publish their rows to it. It resolves names, pages through the list, and
// serves those who subscribe or wait, all without waking a chat. It keeps nothing of
// its own, so a new router rebuilds itself from the chats' checkpoints.
package router

import (
	"maps"
	"os"
	"slices"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/base/version"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// Props makes the actor. It needs [mail.Roster] first.
func Props(setup *mail.Setup) *actor.Props {
	return setup.Props(messages.RoleRouter, func() actor.Actor {
		return &router{
			setup: setup, index: newIndex(), unsure: map[string]bool{},
			reachable: map[string]bool{}, subscribers: map[string]*mail.Call{}, waits: map[*wait]bool{},
			waited: map[string]int{}, blocks: map[request]*mail.Block{}, paced: map[string]*change{},
			pending: map[string][]messages.PendingPermission{}, pulls: map[string]pull{}, reporting: map[string]string{},
		}
	})
}

type router struct {
	setup  *mail.Setup
	roster *mail.Roster
	ctx    actor.Context
	timers supervision.Timers
	*index
	// budgets is the ledger's last word on the chats that sleep.
	budgets   map[string]*messages.Budget
	forecasts forecasts

	// pulls holds the helpers that have been told to keep to their leads.
	pulls map[string]pull

	// unsure are the chats whose rows are awaited after a start. The requests that need them are postponed.
	unsure    map[string]bool
	postponed []any

	// self is this host's name in its fleet, and reachable holds the other hosts.
	self      string
	reachable map[string]bool

	// subscribers holds the calls by which connections subscribed.
	subscribers map[string]*mail.Call
	// paced holds the chats whose subscribers must hear nothing just now, each with the change that waits, if any.
	paced map[string]*change
	waits map[*wait]bool
	// waited counts, by connection, the chats in its waits.
	waited map[string]int
	blocks map[request]*mail.Block
	// reporting holds the lead of each helper whose result is on its way.
	reporting map[string]string

	// pending holds the requests that wait for an answer, by chat.
	pending  map[string][]messages.PendingPermission
	absences supervision.Pending[*absence]
}

func (r *router) Receive(ctx actor.Context) {
	r.ctx = ctx
	switch msg := ctx.Message().(type) {
	case *mail.Roster:
		r.meet(msg)
	case *mail.Published:
		r.published(msg)
		r.sure(msg.Summary.SessionID)
	case *mail.Purged:
		r.purged(msg.ID)
		r.sure(msg.ID)
	case *mail.Budgets:
		r.budgets = msg.ByChat
		r.showBudgets()
	case *mail.Conflicts:
		r.forecast(msg)
	case *mail.Parked:
		r.parked(msg)
	case *mail.Block:
		r.block(msg)
	case *mail.Named:
		r.named(msg.Host)
	case *mail.HostState:
		r.hostIs(msg)
	case *mail.HostEvent:
		r.mirrored(msg.Event)
	case *mail.Answer:
		r.endAway(msg)
	case *mail.Call, *mail.Claim:
		r.serve(msg)
	case *supervision.Timeout:
		r.timeout(msg)
	case *supervision.Down:
		r.forget(msg.Who)
	case *actor.Stopping:
		r.timers.Stop()
		return
	}
	if r.claimEnded {
		r.claimEnded = false
		r.servePostponed()
	}
}

func (r *router) timeout(msg *supervision.Timeout) {
	if !r.timers.Due(msg) {
		return
	}
	switch key := msg.Key.(type) {
	case *wait:
		r.endWait(key, true)
	case reportDue:
		r.checkWaits(string(key))
	case pauseOver:
		r.resume(string(key))
	case scanDue:
		r.scan()
	case patienceOver:
		r.open()
	}
}

func (r *router) serve(message any) {
	if r.mustWait(message) {
		r.postponed = append(r.postponed, message)
		return
	}
	switch msg := message.(type) {
	case *mail.Claim:
		if msg.Name == "" && r.unsure[msg.ID] { // its name is held until it publishes
			return
		}
		name, err := r.grant(msg)
		if msg.Name != "" {
			r.ctx.Send(msg.From, &mail.Claimed{Name: name, Err: err})
		}
	case *mail.Call:
		r.call(msg)
	}
}

func (r *router) answer(call *mail.Call, result any, err *messages.Error) {
	r.ctx.Send(call.From, &mail.Answer{Token: call.Token, Result: result, Err: err})
}

func (r *router) call(call *mail.Call) {
	answer := func(result any, err *messages.Error) { r.answer(call, result, err) }
	switch request := call.Request.(type) {
	case *mail.Resolve:
		answer(r.resolveAll(call, request))
	case *messages.ListChats:
		answer(r.list(call, request))
	case *messages.ListHelpers:
		answer(r.listHelpers(call, request), nil)
	case *wire.List:
		answer(r.listForACP(call, request))
	case *messages.WatchChats:
		answer(r.listAndSubscribe(call, request))
	case *mail.Resubscribe:
		r.resubscribe(call)
	case *messages.Wait:
		r.beginWait(call, request)
	case *messages.GetAway:
		r.beginAway(call, request)
	case *messages.GetStatus:
		r.ctx.Send(r.roster.Root, &mail.Census{Call: call, Status: r.status(), Names: r.namesOfLive()})
	case *messages.Shutdown:
		r.ctx.Send(r.roster.Root, &mail.ShutDown{Call: call, Result: messages.ShuttingDown{EndAgents: true, KeptSessions: r.status().Sessions}})
	default:
		answer(nil, rpcerr.Unrouted("router", request))
	}
}

func (r *router) resolveAll(call *mail.Call, request *mail.Resolve) (resolved *mail.Resolved, err *messages.Error) {
	resolved = &mail.Resolved{Caller: r.caller(request.CallerID), Chats: r.listed(), Self: r.self}
	if request.Hosts && !call.Relayed {
		resolved.Hosts = slices.Sorted(maps.Keys(r.reachable))
	}
	switch host := request.Host; {
	case host == "" || host == r.self:
	case call.Relayed:
		return resolved, rpcerr.Params("fleet.no_relay", "a host relays nothing further; ask %s itself", host)
	default: // the host has the last word on its names, and on what may be done there
		resolved.Host = host
		return resolved, nil
	}
	resolved.ID, err = r.resolveOwn(request.Ref)
	resolved.Conflicts = r.conflictsOf(resolved.ID)
	if call.Caller.Chat != nil {
		resolved.NoPlace = r.readmit(resolved.ID)
	}
	if request.Sharers {
		resolved.BusySharer = r.busySharer(resolved.ID, request.CallerID)
	}
	if request.Rows {
		resolved.Rows = slices.DeleteFunc(slices.Clone(r.byAge), func(row *messages.Summary) bool { return !local(row) })
		slices.Reverse(resolved.Rows)
	}
	if request.Helpers {
		resolved.BusyHelper = r.busyHelper(resolved.ID)
	}
	if request.Folders {
		resolved.Folders = r.folders()
	}
	if conversation := request.AgentSessionID; conversation != "" {
		if i := slices.IndexFunc(r.byAge, func(row *messages.Summary) bool { return row.AgentSessionID == conversation && local(row) }); i >= 0 {
			resolved.ID = r.byAge[i].SessionID
		}
	}
	return resolved, err
}

func (r *router) folders() []string {
	folders := map[string]bool{}
	for _, row := range r.rows {
		if local(row) {
			folders[row.Cwd] = true
		}
	}
	return slices.Collect(maps.Keys(folders))
}

// caller describes the chat that a request comes from. One that is gone or unproven has the least rights.
func (r *router) caller(id string) *messages.Summary {
	if row := r.rows[id]; row != nil || id == "" {
		return row
	}
	return &messages.Summary{SessionID: id, Policy: messages.PolicyDenyAll}
}

func (r *router) status() messages.DaemonStatus {
	settings, _, _ := r.setup.Config.Load()
	status := messages.DaemonStatus{
		Version: version.Number, Capabilities: version.Capabilities(), PID: os.Getpid(), Home: r.setup.Home,
		Harnesses: slices.Sorted(maps.Keys(settings.Harnesses)), Peers: append([]string{}, slices.Sorted(maps.Keys(r.reachable))...), Ready: true,
		Waits: len(r.waits),
	}
	for _, row := range r.rows {
		if !local(row) {
			continue
		}
		status.Sessions++
		if hasAgent(row) {
			status.LiveAgents++
		}
	}
	return status
}

func hasAgent(row *messages.Summary) bool {
	return row.AgentPID != 0 || row.Status == messages.StatusReady || working(row) && row.WaitsFor == "" // an agent in this process has no pid
}

func (r *router) namesOfLive() map[string]string {
	names := map[string]string{}
	for id, row := range r.rows {
		if hasAgent(row) {
			names[id] = row.Name
		}
	}
	return names
}

func (r *router) forget(conn *actor.PID) {
	delete(r.subscribers, conn.Id)
	maps.DeleteFunc(r.blocks, func(key request, _ *mail.Block) bool { return key.conn == conn.Id })
	for w := range r.waits {
		if w.call.From.Equal(conn) {
			r.dropWait(w)
		}
	}
}
