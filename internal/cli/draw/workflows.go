package draw

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// WorkflowHeader names the cells of [WorkflowRows].
func WorkflowHeader() []string {
	return []string{"ID", "CHAT", "WORKFLOW", "STATE", "AGENTS", "TOKENS", "TIME", "NOTES"}
}

// WorkflowRows are short for a person, and exact for a program.
func WorkflowRows(list []messages.Workflow, exact bool) [][]term.Span {
	chatOf := map[string]string{}
	for _, w := range list {
		chatOf[w.SubagentID] = w.ChatName
	}
	rows := make([][]term.Span, len(list))
	for i, w := range list {
		id, chat, name, agents, tokens := w.SubagentID, w.ChatName, w.Name, "", ""
		status := State(w.State)
		if !exact {
			if len(w.DuplicateOf) > 0 { // a narrow screen has no room for the notes
				status = term.Yellow.Of("duplicate")
			}
			id, chat, name = id[max(len(id)-8, 0):], term.Fit(term.Line(chat), 16), term.Fit(term.Line(name), 20)
		}
		if w.Agents != nil {
			agents = fmt.Sprintf("%d/%d", w.Agents.Done, w.Agents.Started)
		}
		if w.Tokens != nil {
			tokens = Amount(*w.Tokens, exact)
		}
		took := time.UnixMilli(cmp.Or(w.EndedAt, time.Now().UnixMilli())).Sub(time.UnixMilli(w.StartedAt))
		rows[i] = []term.Span{
			term.Dim.Of(id), term.Bold.Of(chat), term.Plain.Of(name), status, term.Plain.Of(agents), term.Plain.Of(tokens),
			term.Dim.Of(max(took, 0).Truncate(time.Second).String()), workflowNotes(w, chatOf),
		}
	}
	return rows
}

// workflowNotes puts first what may need a person, since a terminal cuts the rest.
func workflowNotes(w messages.Workflow, chatOf map[string]string) term.Span {
	var notes, twins []string
	for _, id := range w.DuplicateOf {
		twins = append(twins, cmp.Or(chatOf[id], id))
	}
	slices.Sort(twins)
	if twins != nil {
		notes = append(notes, "duplicate of "+strings.Join(slices.Compact(twins), ", "))
	}
	if w.Agents != nil && w.Agents.Failed > 0 {
		notes = append(notes, Count(w.Agents.Failed, "agent")+" failed")
	}
	style := term.Yellow
	if notes == nil {
		style = term.Plain
	}
	if w.Agents != nil && w.Agents.Stopped > 0 {
		notes = append(notes, Count(w.Agents.Stopped, "agent")+" stopped")
	}
	if w.ArgsHidden && w.State == messages.WorkRunning {
		notes = append(notes, "not compared: its args may hold a secret")
	}
	doing := w.Reason
	if w.State == messages.WorkRunning {
		doing = cmp.Or(w.Action, w.Task)
	}
	if doing != "" {
		notes = append(notes, doing)
	}
	return style.Of(strings.Join(notes, "; "))
}

// Tally sums up a list of workflows.
func Tally(list []messages.Workflow, unreachable []string) string {
	running, duplicates := 0, 0
	for _, w := range list {
		if w.State == messages.WorkRunning {
			running++
		}
		if len(w.DuplicateOf) > 0 {
			duplicates++
		}
	}
	text := Count(running, "workflow") + " running"
	if duplicates > 0 {
		text += ", " + Count(duplicates, "duplicate")
	}
	if len(unreachable) > 0 {
		text += "; unreachable: " + strings.Join(unreachable, ", ")
	}
	return text
}
