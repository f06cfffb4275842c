package record

import (
	"cmp"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Subagent is one event in the life of a subagent or a workflow.
type Subagent struct {
	// ID is the chat's id, a slash and the id of the call that started it.
	ID     string  `json:"id"`
	Parent *string `json:"parent"`
	messages.Work
	// Kind is [WorkflowKind], or the type of a plain subagent.
	Kind       string `json:"kind,omitzero"`
	Prompt     string `json:"prompt,omitzero"`
	ToolCallID string `json:"toolCallId,omitzero"`
	ScriptPath string `json:"scriptPath,omitzero"`
	Background bool   `json:"background,omitzero"`
}

// WorkflowKind is the Kind of a [Subagent] that is a workflow.
const WorkflowKind = "workflow"

// Update wraps the event in an update of one of the kinds that begin with "subagent_".
func (s *Subagent) Update(kind string) Update {
	return Update{
		Kind: kind,
		Body: jsonx.Must(jsonx.Object{"sessionUpdate": kind, "subagentSessionId": s.ID}),
		Meta: jsonx.Must(jsonx.Object{"acpmux": jsonx.Object{"subagents": []*Subagent{s}}}),
	}
}

// TellsOfSubagents reports whether updates of a kind carry [Subagent] events.
func TellsOfSubagents(kind string) bool {
	return kind == KindSubagentSpawned || kind == KindSubagentProgress || kind == KindSubagentState
}

// Subagents returns the events that an update carries.
func (u *Update) Subagents() []Subagent {
	if !TellsOfSubagents(u.Kind) {
		return nil
	}
	var meta struct {
		Acpmux struct {
			Subagents []Subagent `json:"subagents"`
		} `json:"acpmux"`
	}
	if jsonx.Unmarshal(u.Meta, &meta) != nil {
		return nil
	}
	return meta.Acpmux.Subagents
}

// MergeWork gives w the fields that news has.
func MergeWork(w, news *messages.Work) {
	if len(news.Args) > 0 && string(news.Args) != "null" {
		w.Args = news.Args
	}
	w.State, w.Name, w.Task = cmp.Or(news.State, w.State), cmp.Or(news.Name, w.Name), cmp.Or(news.Task, w.Task)
	w.RunID, w.ArgsDigest = cmp.Or(news.RunID, w.RunID), cmp.Or(news.ArgsDigest, w.ArgsDigest)
	w.ArgsHidden = w.ArgsHidden || news.ArgsHidden
	w.Agents, w.Tokens, w.ToolUses = cmp.Or(news.Agents, w.Agents), cmp.Or(news.Tokens, w.Tokens), cmp.Or(news.ToolUses, w.ToolUses)
	w.ElapsedMs, w.Action, w.Reason = cmp.Or(news.ElapsedMs, w.ElapsedMs), cmp.Or(news.Action, w.Action), cmp.Or(news.Reason, w.Reason)
}
