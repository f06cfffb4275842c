package cli

import (
	"context"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/ask"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// reply folds the records of one turn into the agent's words and a count of its permissions.
type reply struct {
	text        strings.Builder
	permissions permissionCount
	// discard is set when the words are shown as they come, and need not be kept.
	discard bool

	midLine, afterTool bool
	asked              map[string]messages.PermissionRequest
}

type permissionCount struct {
	Requested int `json:"requested"`
	Allowed   int `json:"allowed"`
	Denied    int `json:"denied"`
}

// add takes the turn's next record and returns the words it adds.
func (r *reply) add(rec *messages.Record) string {
	switch rec.Kind {
	case record.KindMessageChunk:
		return r.addText(rec.ReplyText())
	case record.KindToolCall:
		r.afterTool = r.afterTool || !ofSubagent(rec)
	case record.KindPermissionRequest:
		pending := jsonx.Lenient[messages.PendingPermission](rec.Msg)
		if r.asked == nil {
			r.asked = map[string]messages.PermissionRequest{}
		}
		r.asked[pending.PermissionID] = pending.Request
		r.permissions.Requested++
	case record.KindPermissionDecision:
		decision := jsonx.Lenient[record.PermissionDecision](rec.Msg)
		r.permissions.add(ask.Allows(r.asked[decision.PermissionID], decision.Outcome.OptionID))
		delete(r.asked, decision.PermissionID)
	case record.KindPermissionAuto:
		auto := jsonx.Lenient[record.PermissionAuto](rec.Msg)
		r.permissions.Requested++
		r.permissions.add(ask.Allows(auto.Request, auto.OptionID))
	}
	return ""
}

// addText keeps the words after a tool call from running into those before it.
func (r *reply) addText(text string) string {
	if text == "" {
		return ""
	}
	if r.afterTool && r.midLine {
		text = "\n" + text
	}
	r.afterTool, r.midLine = false, !strings.HasSuffix(text, "\n")
	if !r.discard {
		r.text.WriteString(text)
	}
	return text
}

func (c *permissionCount) add(allowed bool) {
	if allowed {
		c.Allowed++
	} else {
		c.Denied++
	}
}

// readTurn visits the records of the finished turn that began at turnSeq.
func (a *app) readTurn(ctx context.Context, id string, turnSeq int64, visit func(*messages.Record)) error {
	return a.records(ctx, id, max(turnSeq-1, 0), []string{"transcript"}, func(rec *messages.Record) bool {
		visit(rec)
		return rec.Kind != record.KindTurnResult
	})
}
