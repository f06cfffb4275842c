package peer

import (
	"bytes"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/base/stream/pipe"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// mirror is a client of another host that subscribes to its chats, workflows and alerts. It ends with its tunnel.
type mirror struct {
	host    messages.Host
	view    fleet.View
	end     *pipe.End
	pending supervision.Pending[messages.Request]
	// chats gathers the pages of the list, and is nil once that has been handed over.
	chats map[string]messages.Summary
	// asking is set while the workflows are being asked for, and stale if they have changed since.
	asking, stale bool
}

func (m *mirror) Receive(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case *actor.Started:
		dial := &mail.Dial{From: ctx.Self(), Host: m.host.Name, Client: mail.Relayed{Origin: rights.App, Label: "acpmux-mirror"}}
		m.end, dial.Stream = pipe.Lines(supervision.Mailer(ctx), wire.MaxIn)
		m.chats, m.stale = map[string]messages.Summary{}, true
		ctx.Send(ctx.Parent(), dial)
		m.ask(&messages.WatchChats{})
		m.ask(&messages.WatchAlerts{Since: 1}) // all that it has kept
	case *pipe.Event:
		m.end.Take(msg)
		for line := range bytes.Lines(msg.Data) {
			if frame := wire.DecodeFrame(line); frame != nil {
				m.read(ctx, frame)
			}
		}
		if msg.Last {
			ctx.Stop(ctx.Self())
		}
		if m.stale && !m.asking && m.chats == nil {
			m.asking, m.stale = true, false
			m.ask(&messages.ListWorkflows{IncludeEnded: true, Subscribe: true})
		}
		m.end.More()
	case *actor.Stopping:
		m.end.Close()
	}
}

func (m *mirror) ask(request messages.Request) {
	m.end.Buffer, _ = wire.AppendRequest(m.end.Buffer, m.pending.Add(request), request)
	m.end.Flush()
}

func (m *mirror) read(ctx actor.Context, frame *wire.Frame) {
	var value any
	if request, ok := m.pending.Take(frame.ID); ok {
		result, err := frame.Outcome(request)
		if _, alerts := request.(*messages.WatchAlerts); alerts && err != nil && err.Code == messages.CodeUnknownMethod {
			return // a host of the first release has none
		}
		if err != nil {
			ctx.Stop(ctx.Self())
			return
		}
		wire.MethodOf(request).Fleet.Translate(m.view, result)
		value = result
	} else if event := wire.DecodeEvent(frame.Method, frame.Params); event != nil {
		wire.NoteNamed(frame.Method).Translate(m.view, event)
		value = event
	}
	switch v := value.(type) {
	case *messages.ChatList:
		m.page(ctx, v)
	case *messages.WorkflowList:
		m.asking = false
		ctx.Request(ctx.Parent(), &mail.HostWorkflows{Host: m.host.Name, Rows: v.Workflows})
	case *messages.WorkflowsChanged:
		m.stale = true
	case *messages.Alerts:
		ctx.Request(ctx.Parent(), &mail.HostAlerts{Alerts: v.Alerts, Past: true})
	case *messages.Alert:
		ctx.Request(ctx.Parent(), &mail.HostAlerts{Alerts: []messages.Alert{*v}})
	case *messages.PermissionPending:
		ctx.Request(ctx.Parent(), &mail.HostEvent{Event: v})
	case *messages.ChatChanged:
		switch {
		case m.chats == nil:
			ctx.Request(ctx.Parent(), &mail.HostEvent{Event: v})
		case v.Kind == "purged":
			delete(m.chats, v.SessionID)
		default:
			m.chats[v.SessionID] = v.Session
		}
	}
}

func (m *mirror) page(ctx actor.Context, list *messages.ChatList) {
	for _, row := range list.Sessions {
		m.chats[row.SessionID] = row
	}
	if list.NextCursor != nil {
		m.ask(&messages.ListChats{Cursor: *list.NextCursor})
		return
	}
	state := &mail.HostState{Host: m.host}
	for _, row := range m.chats {
		state.Chats = append(state.Chats, row)
	}
	m.chats, state.Reachable = nil, true
	ctx.Request(ctx.Parent(), state)
}
