package wire

import (
	"cmp"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

func checkDelivery(r *messages.DeliverResult) *messages.Error {
	if r.Text == "" || len(r.Text) > messages.MaxResultBytes {
		return bad("text must be of 1 to %d bytes", messages.MaxResultBytes)
	}
	return cmp.Or(required("turnId", r.TurnID), oneOf("status", []string{r.Status}, messages.TurnCompleted, messages.TurnCancelled, messages.TurnFailed))
}

func checkTake(r *messages.TakeResults) *messages.Error { return checkRequestID(r.RequestID) }

func checkSettle(r *messages.SettleResults) *messages.Error { return checkRequestID(r.RequestID) }

func checkMarkRead(r *messages.MarkRead) *messages.Error {
	if len(r.TurnIDs) > messages.MaxMarked {
		return bad("turnIds names %d turns, and the limit is %d", len(r.TurnIDs), messages.MaxMarked)
	}
	for _, id := range r.TurnIDs {
		if err := required("turnIds", id); err != nil {
			return err
		}
	}
	return nil
}
