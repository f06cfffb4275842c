// Package turns reads a chat's log as turns: how each began and ended, what happened in it, and its reply.
package turns

import (
	"cmp"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Turn is a turn as the log tells it.
type Turn struct {
	TurnID     string  `json:"turnId"`
	PromptID   string  `json:"promptId"`
	TurnSeq    int64   `json:"turnSeq"`
	Client     string  `json:"client"`
	Prompt     string  `json:"prompt"`
	Status     string  `json:"status"`
	StopReason string  `json:"stopReason,omitzero"`
	ErrorText  string  `json:"errorText,omitzero"`
	Detail     string  `json:"detail,omitzero"`
	StartedAt  int64   `json:"startedAt"`
	EndedAt    int64   `json:"endedAt,omitzero"`
	Reply      *string `json:"reply,omitzero"`
	// Resumes is set for a turn that goes on with one that was cut off, and has no prompt of its own.
	Resumes *record.Resumes `json:"resumes,omitzero"`

	Steers    []*Steer    `json:"steers,omitempty"`
	Subagents []*Subagent `json:"subagents,omitempty"`
	Failovers []Failover  `json:"failovers,omitempty"`
	// Results counts those of helpers that were read in it.
	Results int `json:"results,omitzero"`
}

// Steer is a steer and its fate: "unread", "read", "withdrawn" or "queued".
type Steer struct {
	PromptID string `json:"promptId"`
	Prompt   string `json:"prompt"`
	Fate     string `json:"fate"`
}

// Failover is a move to another harness, or Back from it.
type Failover struct {
	From   string `json:"from"`
	To     string `json:"to"`
	Reason string `json:"reason"`
	Back   bool   `json:"back,omitzero"`
}

// Subagent is what the events of a subagent or a workflow have said of its name, its state and its cost.
type Subagent struct {
	ID       string `json:"id"`
	Workflow bool   `json:"workflow"`
	messages.Work
}

// Add takes its next event.
func (s *Subagent) Add(event record.Subagent) {
	s.ID, s.Workflow = event.ID, s.Workflow || event.Kind == record.WorkflowKind
	s.State, s.Name, s.Reason = cmp.Or(event.State, s.State), cmp.Or(event.Name, s.Name), cmp.Or(event.Reason, s.Reason)
	s.Agents, s.Tokens, s.ElapsedMs = cmp.Or(event.Agents, s.Agents), cmp.Or(event.Tokens, s.Tokens), cmp.Or(event.ElapsedMs, s.ElapsedMs)
}

// Kind is "workflow" or "subagent".
func (s *Subagent) Kind() string {
	if s.Workflow {
		return "workflow"
	}
	return "subagent"
}

// frame takes the records that begin and end the turn.
func (t *Turn) frame(r *messages.Record, fact any) {
	switch fact := fact.(type) {
	case transcript.TurnBegan:
		t.TurnID, t.PromptID, t.Client, t.Prompt = fact.TurnID, fact.PromptID, fact.Client, fact.Prompt
		t.TurnSeq, t.StartedAt, t.Status, t.Resumes = r.Seq, r.At, string(messages.StatusRunning), fact.Resumes
	case transcript.TurnEnded:
		if fact.TurnID == t.TurnID {
			t.Status, t.StopReason, t.ErrorText, t.Detail, t.EndedAt = fact.Status, fact.StopReason, fact.ErrorText, fact.Detail, r.At
		}
	}
}

// history folds a log into turns. A steer or a subagent stays with the turn it began in, whenever it ends.
type history struct {
	turns     []Turn
	steers    map[string]*Steer
	subagents map[string]*Subagent
}

var historyKinds = []string{
	record.KindTurnStarted, record.KindTurnResult, record.KindFailover,
	record.KindUserMessage, record.KindQueued, record.KindSteerRead, record.KindSteerWithdrawn,
	record.KindSubagentSpawned, record.KindSubagentProgress, record.KindSubagentState,
}

func (h *history) add(r *messages.Record) {
	fact := transcript.Read(r).Fact
	if _, begins := fact.(transcript.TurnBegan); begins {
		h.turns = append(h.turns, Turn{})
	}
	if h.turns == nil {
		return
	}
	turn := &h.turns[len(h.turns)-1]
	turn.frame(r, fact)
	switch fact := fact.(type) {
	case transcript.Prompted:
		if fact.Result != nil && fact.Result.Read {
			turn.Results++
		} else if fact.Steer {
			h.steers[fact.PromptID] = &Steer{fact.PromptID, fact.Text, "unread"}
			turn.Steers = append(turn.Steers, h.steers[fact.PromptID])
		}
	case transcript.Queued:
		h.settle(fact.PromptID, "queued")
	case transcript.SteerEnded:
		h.settle(fact.PromptID, fact.Fate())
	case transcript.Moved:
		turn.Failovers = append(turn.Failovers, Failover{fact.From, fact.To, fact.Reason, fact.Back})
	case transcript.Worked:
		for _, event := range fact.Events {
			if h.subagents[event.ID] == nil {
				h.subagents[event.ID] = &Subagent{}
				turn.Subagents = append(turn.Subagents, h.subagents[event.ID])
			}
			h.subagents[event.ID].Add(event)
		}
	}
}

func (h *history) settle(promptID, fate string) {
	if steer := h.steers[promptID]; steer != nil {
		steer.Fate = fate
	}
}
