package chat

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Query picks the records that a result's text is made of: the turn's last ones.
func (o *Owed) Query() record.Query {
	const most = 8 << 20
	return record.Query{
		After: o.TurnSeq, Before: o.EndSeq, Newest: true, MaxBytes: most,
		Kinds: record.Kinds{record.KindMessageChunk, record.KindRetracted, record.KindToolCall},
	}
}

// Delivery words a result for a lead.
func (o *Owed) Delivery(leadID string, records []messages.Record) messages.DeliverResult {
	reply := finalReply(records)
	text := cmp.Or(reply, "(The turn ended with no reply.)")
	if trouble := o.trouble(); trouble != "" && reply == "" {
		text = trouble
	} else if trouble != "" {
		text = trouble + "\n\nIts last words were:\n\n" + reply
	}
	if len(text) > messages.MaxResultBytes {
		rest := fmt.Sprintf("\n\n(Cut here, of %d bytes. The tool read_chat, or the command `acpmux-actors last`, has the rest.)", len(text))
		text = jsonx.Head(text, messages.MaxResultBytes-len(rest)) + rest
	}
	return messages.DeliverResult{SessionID: leadID, TurnID: o.TurnID, TurnSeq: o.TurnSeq, EndedAt: o.EndedAt, Status: o.Status, Text: text}
}

// trouble is what kept the turn from its natural end, if anything.
func (o *Owed) trouble() string {
	switch {
	case o.Status == messages.TurnFailed:
		return "Failed: " + jsonx.Head(o.Error, messages.MaxResultBytes/2)
	case o.Status == messages.TurnCancelled:
		return "Cancelled before it had finished."
	case o.StopReason != "end_turn":
		return "Stopped early: " + clip(o.StopReason, promptLength)
	}
	return ""
}

// finalReply is the last that the agent itself said without a tool call in between.
func finalReply(records []messages.Record) string {
	var before string
	var reply strings.Builder
	for i := range records {
		m := transcript.Read(&records[i])
		if m.Subagent != "" {
			continue
		}
		switch fact := m.Fact.(type) {
		case transcript.Said:
			reply.WriteString(fact.Text)
		case transcript.Retracted:
			kept := record.Without(reply.String(), fact.ReplyBytes)
			reply.Reset()
			reply.WriteString(kept)
		case transcript.Called:
			before = cmp.Or(strings.TrimSpace(reply.String()), before)
			reply.Reset()
		}
	}
	return cmp.Or(strings.TrimSpace(reply.String()), before)
}
