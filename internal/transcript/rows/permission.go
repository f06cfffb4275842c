package rows

import (
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const outcomeAllowed = "allowed"

func permission(id string, request messages.PermissionRequest) *entry {
	asked := &messages.PermissionRow{PermissionID: id, Request: request, Outcome: statusPending}
	return &entry{row: messages.Row{Kind: messages.RowPermission, Permission: asked}, call: &call{ToolCall: request.ToolCall}}
}

// Asked is the row of a request that waits for its answer.
func Asked(pending messages.PendingPermission) messages.Row {
	row, _ := permission(pending.PermissionID, pending.Request).draw(transcript.Context{}, true)
	return row
}

func (e *entry) decide(optionID string, answers map[string]string) (outcome string) {
	p := e.row.Permission
	p.Outcome, p.Answers = statusCancelled, answers
	for _, option := range p.Request.Options {
		switch {
		case optionID == "" || option.OptionID != optionID:
		case option.Kind == "reject_once" || option.Kind == "reject_always":
			p.Outcome = "rejected"
		default:
			p.Outcome = outcomeAllowed
		}
	}
	return p.Outcome
}
