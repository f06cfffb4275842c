package cli

import (
	"cmp"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// subagent is what the events of a subagent or a workflow have said so far.
type subagent struct {
	ID       string `json:"id"`
	Workflow bool   `json:"workflow"`
	messages.Work
	announced bool
}

func subagentEvents(rec *messages.Record) []record.Subagent {
	update, _ := record.ParseUpdate(rec.Kind, rec.Msg)
	return update.Subagents()
}

func ofSubagent(rec *messages.Record) bool {
	update, _ := record.ParseUpdate(rec.Kind, rec.Msg)
	return update.Subagent != ""
}

func (s *subagent) add(event record.Subagent) {
	s.ID, s.Workflow = event.ID, s.Workflow || event.Kind == record.WorkflowKind
	s.State, s.Name, s.Reason = cmp.Or(event.State, s.State), cmp.Or(event.Name, s.Name), cmp.Or(event.Reason, s.Reason)
	s.Agents, s.Tokens, s.ElapsedMs = cmp.Or(event.Agents, s.Agents), cmp.Or(event.Tokens, s.Tokens), cmp.Or(event.ElapsedMs, s.ElapsedMs)
}

func (s *subagent) kind() string {
	if s.Workflow {
		return "workflow"
	}
	return "subagent"
}

func (s *subagent) label() string {
	return strings.TrimSpace(s.kind() + " " + term.Fit(term.Line(s.Name), 80))
}

// outcome says how it ended and what it took.
func (s *subagent) outcome() string {
	var costs []string
	if s.Agents != nil {
		costs = append(costs, count(s.Agents.Started, "agent"))
		if s.Agents.Failed > 0 {
			costs[0] += " (" + compact(int64(s.Agents.Failed)) + " failed)"
		}
	}
	if s.Tokens != nil {
		costs = append(costs, compact(*s.Tokens)+" tokens")
	}
	if s.ElapsedMs != nil && *s.ElapsedMs >= 1000 {
		costs = append(costs, span(time.Duration(*s.ElapsedMs)*time.Millisecond))
	}
	text := strings.Join(append([]string{s.label() + " " + s.State}, costs...), ", ")
	return strings.TrimSuffix(text+": "+term.Fit(term.Line(s.Reason), 200), ": ")
}

// subagent shows a start and an end. The progress between them would bury the reply.
func (v *view) subagent(rec *messages.Record) {
	for _, event := range subagentEvents(rec) {
		s := cmp.Or(v.subagents[event.ID], &subagent{})
		v.subagents[event.ID] = s
		s.add(event)
		switch {
		case rec.Kind == record.KindSubagentState && s.State != messages.WorkRunning:
			v.line(state(s.State).Style, "◆ %s", s.outcome())
			delete(v.subagents, s.ID)
		// A workflow has no name of its own until it is allowed and launched.
		case !s.announced && event.Name != "" && (!s.Workflow || rec.Kind != record.KindSubagentSpawned):
			s.announced = true
			v.line(term.Cyan, "◆ %s started", s.label())
			if !s.Workflow {
				v.tools[event.ToolCallID] = s.label() // this line stands for the call's own
			}
		}
	}
}
