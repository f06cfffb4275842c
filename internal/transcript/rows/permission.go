package rows

import (
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const outcomeAllowed = "allowed"

func permission(id string, request messages.PermissionRequest, seq int64) *entry {
	asked := &messages.PermissionRow{PermissionID: id, Request: request, Outcome: statusPending}
	e := &entry{row: messages.Row{Kind: messages.RowPermission, Permission: asked}, call: &call{}}
	e.call.update(&transcript.Called{ToolCall: request.ToolCall}, seq)
	return e
}

// Asked is the row of a request that waits for its answer.
func Asked(pending messages.PendingPermission) messages.Row {
	row, _ := permission(pending.PermissionID, pending.Request, 0).draw(transcript.Context{}, true)
	return row
}

func (f *fold) asked(fact transcript.Asked) {
	f.learn(fact.Request.ToolCall)
	f.begin(fact.PermissionID, permission(fact.PermissionID, fact.Request, f.now.Seq))
}

// ruled gives no row to what the policy allows, which shows as the call itself.
func (f *fold) ruled(fact transcript.Ruled) {
	f.learn(fact.Request.ToolCall)
	if e := permission(fact.PermissionID, fact.Request, f.now.Seq); !f.decide(e, fact.OptionID, nil) {
		f.begin("", e)
	}
}

func (f *fold) decided(fact transcript.Decided) {
	k := key{messages.RowPermission, fact.PermissionID}
	switch e := f.open[k]; {
	case e == nil:
	case fact.Retracted: // nobody refused the call, so it keeps its own row and its own ending
		e.row.Permission.Outcome = messages.ToolCancelled
	default:
		f.decide(e, fact.Outcome.OptionID, fact.Answers)
	}
	f.close(k)
}

// learn gives a call's row the diff or the plan that only its request has.
func (f *fold) learn(asked messages.ToolCall) {
	e := f.open[key{messages.RowTool, asked.ToolCallID}]
	if e == nil || asked.Content == nil || asked.Kind != "edit" && asked.Kind != "switch_mode" {
		return
	}
	asked.Status = ""
	e.call.update(&transcript.Called{ToolCall: asked}, f.now.Seq)
	f.changed(e)
}

func (f *fold) decide(e *entry, optionID string, answers map[string]string) (allowed bool) {
	p := e.row.Permission
	p.Outcome, p.Answers = messages.ToolCancelled, answers
	for _, option := range p.Request.Options {
		switch {
		case optionID == "" || option.OptionID != optionID:
		case option.Kind == "reject_once" || option.Kind == "reject_always":
			p.Outcome = messages.ToolRejected
		default:
			p.Outcome = outcomeAllowed
		}
	}
	refusal := ""
	if p.Outcome != outcomeAllowed {
		refusal, e.call.Status = p.Outcome, p.Outcome
	}
	if called := f.open[key{messages.RowTool, e.call.ToolCallID}]; called != nil {
		c := called.call
		c.refusal, c.told = refusal, (e.call.Content != nil || c.Content == nil) && (e.call.RawInput != nil || c.RawInput == nil)
	}
	return refusal == ""
}
