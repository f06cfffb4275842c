package cli

import (
	"cmp"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/turns"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// subagent is one that runs, and whether its start has had its line.
type subagent struct {
	turns.Subagent
	announced bool
}

func (s *subagent) label() string {
	return strings.TrimSpace(s.Kind() + " " + term.Fit(term.Line(s.Name), 80))
}

// outcome says how it ended and what it took.
func (s *subagent) outcome() string {
	var costs []string
	if s.Agents != nil {
		costs = append(costs, draw.Count(s.Agents.Started, "agent"))
		if s.Agents.Failed > 0 {
			costs[0] += " (" + draw.Compact(int64(s.Agents.Failed)) + " failed)"
		}
		if s.Agents.Stopped > 0 {
			costs[0] += " (" + draw.Compact(int64(s.Agents.Stopped)) + " stopped)"
		}
	}
	if s.Tokens != nil {
		costs = append(costs, draw.Compact(*s.Tokens)+" tokens")
	}
	if s.ElapsedMs != nil && *s.ElapsedMs >= 1000 {
		costs = append(costs, draw.Lapse(time.Duration(*s.ElapsedMs)*time.Millisecond))
	}
	text := strings.Join(append([]string{s.label() + " " + s.State}, costs...), ", ")
	return strings.TrimSuffix(text+": "+term.Fit(term.Line(s.Reason), 200), ": ")
}

// worked shows a start and an end. The progress between them would bury the reply.
func (v *view) worked(news transcript.Worked) {
	for _, event := range news.Events {
		s := cmp.Or(v.subagents[event.ID], &subagent{})
		v.subagents[event.ID] = s
		s.Add(event)
		switch {
		case news.NewState && s.State != messages.WorkRunning:
			v.line(draw.State(s.State).Style, "◆ %s", s.outcome())
			delete(v.subagents, s.ID)
		// A workflow has no name of its own until it is allowed and launched.
		case !s.announced && event.Name != "" && (!s.Workflow || !news.Spawned):
			s.announced = true
			v.line(term.Cyan, "◆ %s started", s.label())
			if !s.Workflow {
				v.tools[event.ToolCallID] = s.label() // this line stands for the call's own
			}
		}
	}
}
