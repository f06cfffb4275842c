package workflowindex

import (
	"cmp"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// mirror keeps the rows of the fleet's other hosts.
func (x *index) mirror(message any) {
	x.hostsChanged = true
	switch msg := message.(type) {
	case *mail.Named:
		clear(x.hosts)
	case *mail.HostWorkflows:
		x.hosts[msg.Host] = append([]messages.Workflow{}, msg.Rows[:min(len(msg.Rows), maxRunning+shownEnded)]...)
	case *mail.HostState:
		if msg.Gone {
			delete(x.hosts, msg.Name)
		} else if !msg.Reachable || x.hosts[msg.Name] == nil {
			x.hosts[msg.Name] = nil // until its rows come
		}
	}
}

// listFor covers the fleet, unless it is another host that asks.
func (x *index) listFor(call *mail.Call, includeEnded bool) messages.WorkflowList {
	list := messages.WorkflowList{Workflows: x.list(includeEnded)}
	if call.Relayed || len(x.hosts) == 0 {
		return list
	}
	rows := list.Workflows
	for host, theirs := range x.hosts {
		rows = append(rows, theirs...)
		if theirs == nil {
			list.Unreachable = append(list.Unreachable, host)
		}
	}
	slices.Sort(list.Unreachable)
	slices.SortFunc(rows, func(a, b messages.Workflow) int { return cmp.Compare(b.EndedAt, a.EndedAt) })
	room := 0
	if includeEnded {
		room = shownEnded
	}
	list.Workflows = arrange(slices.DeleteFunc(rows, func(row messages.Workflow) bool {
		if row.State != messages.WorkRunning {
			room--
		}
		return row.State != messages.WorkRunning && room < 0
	}))
	return list
}
