package messages

import (
	"encoding/json"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// Prompt sends a message to a chat and attaches the caller. A [PromptAccepted]
// event comes once it is on disk, and the result after the turn's last record.
// Result: [PromptResult].
type Prompt struct {
	SessionID string        `json:"sessionId"`
	Blocks    []Block       `json:"prompt"`
	Options   PromptOptions `json:"_meta,omitzero" tstype:"Meta<PromptOptions>"`
}

// Method implements [Request].
func (Prompt) Method() string { return "session/prompt" }

// PromptOptions say how a prompt is delivered.
type PromptOptions struct {
	// PromptID runs once, however often it is sent. The default is a new UUID.
	PromptID string `json:"promptId,omitzero"`
	// Resend looks for PromptID in the whole log, not just among recent prompts.
	Resend bool `json:"resend,omitzero"`
	// Steer puts the prompt into the running turn where that is possible.
	Steer bool `json:"steer,omitzero"`
	// SteerOnly refuses the prompt where it is not.
	SteerOnly  bool        `json:"steerOnly,omitzero"`
	Provenance *Provenance `json:"provenance,omitzero"`
	// Awaited, from inside a chat, tells the agent that its reply is read by the sender.
	Awaited bool `json:"awaited,omitzero"`
}

// Provenance names a sender other than the person. The agent is told only of one that the daemon has set.
type Provenance struct {
	// Kind is "agent_message" from a client; the daemon itself sets "session_message".
	Kind     string `json:"kind"`
	From     string `json:"from,omitzero"`
	FromName string `json:"fromName,omitzero"`
	To       string `json:"to,omitzero"`
	MsgID    string `json:"msgId,omitzero"`
	ThreadID string `json:"threadId,omitzero"`
	ReplyTo  string `json:"replyTo,omitzero"`
}

// Block is an ACP content block: "text", "image", "resource" or "resource_link".
type Block struct {
	Type string `json:"type"`
	Text string `json:"text,omitzero"`
	// Data is an image, in base64.
	Data        string          `json:"data,omitzero"`
	MimeType    string          `json:"mimeType,omitzero"`
	URI         string          `json:"uri,omitzero"`
	Name        string          `json:"name,omitzero"`
	Title       string          `json:"title,omitzero"`
	Description string          `json:"description,omitzero"`
	Size        int64           `json:"size,omitzero"`
	Resource    *Resource       `json:"resource,omitzero"`
	Annotations json.RawMessage `json:"annotations,omitzero"`
	Meta        json.RawMessage `json:"_meta,omitzero"`
	// BlobID stands in a record for content that is stored beside the log. See [GetBlob].
	BlobID string `json:"blobId,omitzero"`
}

// Resource is a file embedded in a prompt, as Text or as a Blob in base64.
type Resource struct {
	URI      string `json:"uri"`
	MimeType string `json:"mimeType,omitzero"`
	Text     string `json:"text,omitzero"`
	Blob     string `json:"blob,omitzero"`
}

// Text makes a prompt of plain words.
func Text(text string) []Block { return []Block{{Type: "text", Text: text}} }

// PromptAccepted says that a prompt is on disk.
type PromptAccepted struct {
	SessionID string `json:"sessionId"`
	PromptID  string `json:"promptId"`
	TurnID    string `json:"turnId"`
	Queued    bool   `json:"queued"`
	// State is "started", "queued" or "steered".
	State string `json:"state"`
	// Position is the place in the queue; 1 is next.
	Position  int  `json:"position,omitzero"`
	Held      bool `json:"held,omitzero"`
	Steer     bool `json:"steer,omitzero"`
	Duplicate bool `json:"duplicate,omitzero"`
	// HeldFor is as in a [Summary].
	HeldFor string `json:"heldFor,omitzero"`
	// AfterSeq is the last record before this event. See [Attach.ReplayAfter].
	AfterSeq int64 `json:"afterSeq"`
}

// PromptResult is how a prompt ended, unless its turn failed: that is an [Error].
type PromptResult struct {
	// StopReason is the agent's, such as "end_turn" or "cancelled".
	StopReason string          `json:"stopReason"`
	Usage      json.RawMessage `json:"usage,omitzero"`
	Outcome    PromptOutcome   `json:"_meta" tstype:"Meta<PromptOutcome>"`
}

// Usage counts a turn's tokens, as its agent reported them. Agents differ in whether the input includes the cached.
type Usage struct {
	InputTokens       int64 `json:"inputTokens"`
	OutputTokens      int64 `json:"outputTokens"`
	CachedReadTokens  int64 `json:"cachedReadTokens"`
	CachedWriteTokens int64 `json:"cachedWriteTokens"`
	ThoughtTokens     int64 `json:"thoughtTokens"`
	TotalTokens       int64 `json:"totalTokens"`
}

// Tokens reads the result's Usage. It is nil if the agent reported none, and for a repeat of a prompt that had ended.
func (r PromptResult) Tokens() *Usage {
	var usage *Usage
	if jsonx.Unmarshal(r.Usage, &usage) != nil {
		return nil
	}
	return usage
}

// PromptOutcome places a prompt's ending in the log.
type PromptOutcome struct {
	PromptID string `json:"promptId"`
	TurnID   string `json:"turnId"`
	TurnSeq  int64  `json:"turnSeq,omitzero"`
	Steer    bool   `json:"steer,omitzero"`
	// Withdrawn is set for a prompt that was removed from the queue.
	Withdrawn bool `json:"withdrawn,omitzero"`
	Duplicate bool `json:"duplicate,omitzero"`
	// Status is given when a finished prompt is repeated:
	// "completed", "cancelled", "failed", "withdrawn" or "interrupted".
	Status string `json:"status,omitzero"`
	// Spend is that of the whole turn, subagents included, and nil if the agent reported none.
	Spend *Spend `json:"spend,omitzero"`
}

// Cancel ends the running turn, if there is one. Result: [Empty].
type Cancel struct {
	SessionID string `json:"sessionId"`
}

// Method implements [Request].
func (Cancel) Method() string { return "session/cancel" }

// GetBlob fetches an image or file of a prompt. Result: [Blob].
type GetBlob struct {
	SessionID string `json:"sessionId"`
	ID        string `json:"id"`
}

// Method implements [Request].
func (GetBlob) Method() string { return "_acpmux/blob" }

// Blob is stored content, in base64.
type Blob struct {
	MimeType string `json:"mimeType"`
	Data     string `json:"data"`
}

func (*PromptAccepted) event() {}

// IgnoreDeadLetterLogging keeps prompts out of the actor system's log.
func (Prompt) IgnoreDeadLetterLogging() {}
