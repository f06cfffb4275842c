package cli

import (
	"context"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// markLimit bounds the wait for the daemon to hear what was read.
const markLimit = 15 * time.Second

// leads reports whether the command runs inside a chat's lead.
func (a *app) leads(chat *messages.Summary) bool {
	return chat.LeadID != "" && chat.LeadID == a.getenv("ACPMUX_SESSION_ID")
}

// markRead follows the printing of a helper's replies inside its lead, so that their results open no turn there.
// If it fails, the lead only hears them again.
func (a *app) markRead(ctx context.Context, helper *messages.Summary, turnIDs ...string) {
	if !a.leads(helper) || len(turnIDs) == 0 || a.Out.WriteError() != nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), markLimit)
	defer cancel()
	newest := turnIDs[max(len(turnIDs)-messages.MaxMarked, 0):]
	_, _ = call[messages.Empty](ctx, a, messages.MarkRead{SessionID: helper.LeadID, TurnIDs: newest})
}

// markShown is [app.markRead] for the turns that had ended before some rows were read, and whose last rows are among them.
func (a *app) markShown(ctx context.Context, helper *messages.Summary, firstSeq int64) {
	if !a.leads(helper) || firstSeq == 0 {
		return
	}
	page, err := call[messages.Page](ctx, a, messages.ReadEvents{SessionID: helper.SessionID, Paging: messages.Paging{
		BeforeSeq: new(helper.LastSeq + 1), Limit: messages.MaxMarked, Kinds: []string{record.KindTurnResult},
	}})
	if err != nil {
		return
	}
	var turnIDs []string
	for _, r := range page.Events {
		if ended, ok := transcript.Read(&r).Fact.(transcript.TurnEnded); ok && r.Seq >= firstSeq {
			turnIDs = append(turnIDs, ended.TurnID)
		}
	}
	a.markRead(ctx, helper, turnIDs...)
}
