package messages

import (
	"encoding/json"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// Record is one entry of a chat's log. Seq rises by one from 1.
type Record struct {
	SessionID string `json:"sessionId"`
	Seq       int64  `json:"seq"`
	At        int64  `json:"at"`
	// Dir is "in" for the agent's updates and "mux" for the daemon's own records.
	Dir  string `json:"dir"`
	Kind string `json:"kind"`
	// Msg is a whole session/update notification for an agent's update, and otherwise depends on Kind.
	Msg json.RawMessage `json:"msg"`
	// Cut counts the bytes left out of a Msg that was too large to send. [ReadPiece] reads it whole.
	Cut int `json:"cut,omitzero"`
}

// ReplyText returns the piece of the agent's reply that the record holds, or "".
// A subagent's words are not part of the reply.
func (r Record) ReplyText() string {
	if r.Kind != "agent_message_chunk" {
		return ""
	}
	var msg struct {
		Params struct {
			Update struct {
				Content Block `json:"content"`
			} `json:"update"`
			Meta meta[struct {
				Subagent string `json:"subagent"`
			}] `json:"_meta"`
		} `json:"params"`
	}
	if jsonx.Unmarshal(r.Msg, &msg) != nil || msg.Params.Meta.Acpmux.Subagent != "" {
		return ""
	}
	return msg.Params.Update.Content.Text
}

// RetractedBytes counts the bytes at the end of the reply so far that the record takes back, as after a stream that broke.
func (r Record) RetractedBytes() int {
	if r.Kind != "retracted" {
		return 0
	}
	return jsonx.Lenient[struct {
		Bytes int `json:"replyBytes"`
	}](r.Msg).Bytes
}

// Paging picks records from a log. A page is oldest first, and holds at least one record if any matches.
type Paging struct {
	// AfterSeq alone reads forward; HasMore then means that newer records remain.
	AfterSeq *int64 `json:"afterSeq,omitzero"`
	// BeforeSeq gives the newest records before it; HasMore then means that older ones remain.
	BeforeSeq *int64 `json:"beforeSeq,omitzero"`
	Limit     int    `json:"limit,omitzero"`
	MaxBytes  int    `json:"maxBytes,omitzero"`
	// Kinds holds record kinds or the groups "all", "mux", "wire" and "transcript".
	Kinds []string `json:"kinds,omitempty"`
}

// Page is a run of records.
type Page struct {
	Events  []Record `json:"events"`
	HasMore bool     `json:"hasMore"`
	LastSeq int64    `json:"lastSeq"`
}

// Attach subscribes to the records after the log's present end, and reads a page
// (by default the newest). Attaching again replaces the options. Result: [Attached].
type Attach struct {
	SessionID string `json:"sessionId"`
	Paging    `tstype:",extends"`
	// EventStream sends every record that passes Kinds as it is stored, in place of ACP's session/update.
	EventStream bool `json:"eventStream,omitzero"`
	// Visible (the default) means that a person looks at the chat, so it does not become unread.
	Visible *bool `json:"visible,omitzero"`
	// Unattended, with Visible, is for a client that may be a script: the chat does not become unread, but its alerts are still sent.
	Unattended bool `json:"unattended,omitzero"`
	// ReplayAfter sends the records after it as events, before the result and in place of a page.
	ReplayAfter *int64 `json:"replayAfter,omitzero"`
}

// Method implements [Request].
func (Attach) Method() string { return "_acpmux/attach" }

// Attached is a chat and a page of its log.
type Attached struct {
	Session Detail `json:"session"`
	Page    `tstype:",extends"`
}

// Detach ends a subscription. The chat goes on. Result: [Empty].
type Detach struct {
	SessionID string `json:"sessionId"`
}

// Method implements [Request].
func (Detach) Method() string { return "_acpmux/detach" }

// ReadEvents reads a page of a chat's log, by default the oldest. Result: [Page].
type ReadEvents struct {
	SessionID string `json:"sessionId"`
	Paging    `tstype:",extends"`
}

// Method implements [Request].
func (ReadEvents) Method() string { return "_acpmux/events" }

// Lagged stands in for a notification that could not be sent whole. The record Seq, if it was too large, has come cut.
// With the reason "connection_lost" it tells a host's actor that it follows nothing any more, and must attach again.
type Lagged struct {
	Dropped   int    `json:"dropped"`
	Reason    string `json:"reason"`
	SessionID string `json:"sessionId,omitzero"`
	Seq       int64  `json:"seq,omitzero"`
}

func (*Record) event() {}
func (*Lagged) event() {}

// IgnoreDeadLetterLogging keeps prompts out of the actor system's log.
func (Record) IgnoreDeadLetterLogging() {}
