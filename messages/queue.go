package messages

// QueuedPrompt is a prompt that waits for its turn.
type QueuedPrompt struct {
	PromptID string `json:"promptId"`
	TurnID   string `json:"turnId"`
	Client   string `json:"client"`
	// Prompt is the first 200 characters.
	Prompt   string `json:"prompt"`
	QueuedAt int64  `json:"queuedAt"`
	// Held prompts do not run until the queue is resumed.
	Held      bool    `json:"held"`
	Images    []Image `json:"images"`
	FromAgent bool    `json:"fromAgent"`
	// HeldFor is as in a [Summary].
	HeldFor string `json:"heldFor,omitzero"`
	// Awaited is set if another chat's command waits for the reply.
	Awaited bool `json:"awaited,omitzero"`
	// MaybeRead marks a steer that came back after a crash, and that the agent may have read just before it.
	MaybeRead bool `json:"maybeRead,omitzero"`
	// Attachments names its images and files, in at most 200 characters.
	Attachments string `json:"attachments,omitzero"`
	// Editing is set while the queue waits for someone to finish editing it. See [OpBeginEdit].
	Editing bool `json:"editing,omitzero"`
}

// Image names an image of a prompt. See [GetBlob].
type Image struct {
	ID       string `json:"id"`
	MimeType string `json:"mimeType"`
	Name     string `json:"name,omitzero"`
}

// UnreadSteer is a message sent into a turn that the agent has not read yet.
type UnreadSteer struct {
	PromptID string `json:"promptId"`
	TurnID   string `json:"turnId"`
	// Prompt is the first 200 characters.
	Prompt string `json:"prompt"`
	// Attachments is as in [QueuedPrompt].
	Attachments string `json:"attachments,omitzero"`
	// Hurried is set from an [OpSendNow] on, unless that fails. Waits then says why.
	Hurried bool   `json:"hurried,omitzero"`
	Waits   string `json:"waits,omitzero"`
}

// The operations of [EditQueue].
const (
	OpResume    = "resume"     // release the held prompts
	OpUpdate    = "update"     // replace a queued prompt's Prompt or Text
	OpMove      = "move"       // move it to Index
	OpSendNow   = "send_now"   // have a queued prompt or an unread steer read at once
	OpInterrupt = "interrupt"  // put it first and cancel the turn
	OpWithdraw  = "withdraw"   // take back an unread steer
	OpBeginEdit = "begin_edit" // keep it from starting for two minutes, or until an update or an end_edit
	OpEndEdit   = "end_edit"   // let it start as it is
	OpRestore   = "restore"    // bring back one of the last five that were removed, under a new id; by default the last
)

// EditQueue changes what waits in a chat. Result: [QueueEdited].
type EditQueue struct {
	SessionID string `json:"sessionId"`
	Op        string `json:"op"`
	PromptID  string `json:"promptId,omitzero"`
	// Prompt replaces every block.
	Prompt []Block `json:"prompt,omitzero"`
	// Text replaces the words and keeps the other blocks. Images, unless nil, are the ids of the only images to keep.
	Text   *string  `json:"text,omitzero"`
	Images []string `json:"images,omitzero"`
	// Index is the new place in the queue; 0 is next.
	Index *int `json:"index,omitzero"`
}

// Method implements [Request].
func (EditQueue) Method() string { return "_acpmux/queue_edit" }

// QueueEdited reports an edit. OK is false when there was nothing left to edit.
type QueueEdited struct {
	SessionID string `json:"sessionId"`
	// PromptID is the new one after an [OpRestore].
	PromptID string `json:"promptId"`
	Op       string `json:"op"`
	OK       bool   `json:"ok"`
	// Sent is "now", "steer", "next" or "interrupt", for [OpSendNow] and [OpInterrupt].
	Sent *string `json:"sent" tstype:"string | null,required"`
	// StopReason is "withdrawn", and Prompt holds the blocks whole, for a steer that was taken back.
	StopReason string  `json:"stopReason,omitzero"`
	Prompt     []Block `json:"prompt,omitempty"`
	// Pending says that the agent has not answered an [OpWithdraw] yet. A steer_withdrawn record may still follow.
	Pending bool `json:"pending,omitzero"`
	// Reason says why an [OpSendNow] could not have the prompt read at once.
	Reason string `json:"reason,omitzero"`
}

// WithdrawSteer is [EditQueue] with [OpWithdraw]. Result: [QueueEdited].
type WithdrawSteer struct {
	SessionID string `json:"sessionId"`
	PromptID  string `json:"promptId"`
}

// Method implements [Request].
func (WithdrawSteer) Method() string { return "_acpmux/steer_withdraw" }

// RemoveQueued takes a prompt out of the queue. Result: [QueueRemoved].
type RemoveQueued struct {
	SessionID string `json:"sessionId"`
	PromptID  string `json:"promptId"`
}

// Method implements [Request].
func (RemoveQueued) Method() string { return "_acpmux/queue_remove" }

// QueueRemoved reports a removal. Removed is false once the prompt has started.
type QueueRemoved struct {
	SessionID string `json:"sessionId"`
	PromptID  string `json:"promptId"`
	Removed   bool   `json:"removed"`
}
