package chat

import (
	"cmp"
	"maps"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// maxSubagents bounds the running subagents that one chat follows.
const maxSubagents = 1024

// subagent is one that runs. It is known from live events only, never from the log.
type subagent struct {
	messages.Workflow
	parent     *string
	isWorkflow bool
}

// Workflows returns the rows of those that run.
func (c *Chat) Workflows() []messages.Workflow {
	var rows []messages.Workflow
	for _, s := range c.subagents {
		if s.isWorkflow {
			rows = append(rows, s.Workflow)
		}
	}
	return rows
}

func (c *Chat) followSubagent(event *record.Subagent, at int64) {
	s := c.subagents[event.ID]
	if s == nil {
		if event.ID == "" || len(c.subagents) >= maxSubagents {
			return
		}
		s = &subagent{parent: event.Parent, Workflow: messages.Workflow{SessionID: c.id, SubagentID: event.ID, StartedAt: at}}
		c.subagents[event.ID] = s
	}
	s.isWorkflow = s.isWorkflow || event.Kind == record.WorkflowKind || event.RunID != ""
	record.MergeWork(&s.Work, &event.Work)
	s.ChatName, s.UpdatedAt, s.State = c.Row.Name, at, cmp.Or(s.State, messages.WorkRunning)
	if s.State != messages.WorkRunning {
		s.EndedAt = at
		delete(c.subagents, event.ID)
	}
	if s.isWorkflow {
		c.step.Workflows = append(c.step.Workflows, s.Workflow)
	}
}

// applySubagents leaves out those of a transcript, which run in no process of ours.
func (s *State) applySubagents(events []record.Subagent) {
	for i := range events {
		switch event := &events[i]; {
		case event.State != "" && event.State != messages.WorkRunning:
			delete(s.Spawned, event.ID)
		case event.ID != "" && s.Source == nil && len(s.Spawned) < maxSubagents:
			if s.Spawned == nil {
				s.Spawned = map[string]*string{}
			}
			s.Spawned[event.ID] = cmp.Or(s.Spawned[event.ID], event.Parent)
		}
	}
	if len(s.Spawned) == 0 {
		s.Spawned = nil
	}
}

// disconnectSubagents ends what ran in a process that is gone, in this life of the chat or an earlier one.
func (c *Chat) disconnectSubagents() {
	parents := map[string]*string{}
	maps.Copy(parents, c.Spawned)
	for id, s := range c.subagents {
		parents[id] = s.parent
	}
	for _, id := range slices.Sorted(maps.Keys(parents)) {
		event := record.Subagent{ID: id, Parent: parents[id], Work: messages.Work{State: messages.WorkDisconnected}}
		c.logUpdate(new(event.Update(record.KindSubagentState)))
	}
}
