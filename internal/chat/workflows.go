package chat

import (
	"cmp"
	"maps"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// maxSubagents bounds the running subagents that one chat follows, and maxWork what it keeps of each, in bytes.
	maxSubagents = 1024
	maxWork      = 64 << 10
	// keptEnded is as many workflows as the list shows of all chats together.
	keptEnded = 50
)

// Subagent is one that has no logged end.
type Subagent struct {
	Row        messages.Workflow `json:"row"`
	Parent     *string           `json:"parent,omitzero"`
	IsWorkflow bool              `json:"isWorkflow,omitzero"`
}

// Workflows returns the rows of those that run.
func (s *State) Workflows() []messages.Workflow {
	var rows []messages.Workflow
	for _, id := range slices.Sorted(maps.Keys(s.Subagents)) {
		if s.Subagents[id].IsWorkflow {
			rows = append(rows, s.Subagents[id].Row)
		}
	}
	return rows
}

func (s *State) countWorkflows() (n int) {
	for _, sub := range s.Subagents {
		if sub.IsWorkflow {
			n++
		}
	}
	return n
}

// EndedWorkflows returns the last of those that ended since the checkpoint was read. The index may not have stored them.
func (s *State) EndedWorkflows() []messages.Workflow { return slices.Clone(s.endedWorkflows) }

// applySubagents returns the workflows' changed rows. It leaves out the subagents of a transcript, which run in no process of ours.
func (s *State) applySubagents(at int64, events []record.Subagent) (changed []messages.Workflow) {
	for i := range events {
		event := &events[i]
		sub := s.Subagents[event.ID]
		if sub == nil {
			if event.ID == "" || s.Source != nil || len(s.Subagents) >= maxSubagents {
				continue
			}
			sub = &Subagent{Parent: event.Parent, Row: messages.Workflow{SessionID: s.Row.SessionID, SubagentID: event.ID, StartedAt: at}}
		}
		row := &sub.Row
		sub.IsWorkflow = sub.IsWorkflow || event.Kind == record.WorkflowKind || event.RunID != ""
		record.MergeWork(&row.Work, &event.Work)
		row.Work, _ = jsonx.Fit(row.Work, maxWork)
		row.ChatName, row.UpdatedAt, row.State = s.Row.Name, at, cmp.Or(row.State, messages.WorkRunning)
		s.follow(sub)
		if sub.IsWorkflow {
			changed = append(changed, *row)
		}
	}
	return changed
}

func (s *State) follow(sub *Subagent) {
	row := &sub.Row
	if row.State == messages.WorkRunning {
		if s.Subagents == nil {
			s.Subagents = map[string]*Subagent{}
		}
		s.Subagents[row.SubagentID] = sub
		return
	}
	row.EndedAt = row.UpdatedAt
	delete(s.Subagents, row.SubagentID)
	if s.Row.Turn == nil {
		s.worked(row.EndedAt)
	}
	if sub.IsWorkflow {
		s.endedWorkflows = append(s.endedWorkflows[max(len(s.endedWorkflows)+1-keptEnded, 0):], *row)
	}
}

// disconnectSubagents ends what ran in a process that is gone, in this life of the chat or an earlier one.
func (c *Chat) disconnectSubagents() {
	for _, id := range slices.Sorted(maps.Keys(c.Subagents)) {
		event := record.Subagent{ID: id, Parent: c.Subagents[id].Parent, Work: messages.Work{State: messages.WorkDisconnected}}
		c.logUpdate(new(event.Update(record.KindSubagentState)))
	}
}
