package record

import (
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// The kinds that tell of a turn.
const (
	KindTurnStarted = "turn_started"
	KindTurnEnd     = "turn_end"
	KindTurnError   = "turn_error"
	KindTurnResult  = "turn_result"
	KindRetry       = "retry"
	KindFailover    = "failover"
	KindNotice      = "notice"
	KindRetracted   = "retracted"
	KindReceived    = "received"
	KindActivity    = "activity"
)

var turnKinds = []Kind{
	kind[TurnStarted](KindTurnStarted, durable, Transcript, asItself),
	kind[TurnEnd](KindTurnEnd, written, noGroup, asItself),
	kind[TurnError](KindTurnError, written, noGroup, asItself),
	kind[TurnResult](KindTurnResult, durable, Transcript, asItself),
	kind[Retry](KindRetry, written, Transcript, unheard),
	kind[Notice](KindNotice, written, Transcript, unheard),
	kind[Retracted](KindRetracted, written, Transcript, unheard),
	kind[Received](KindReceived, written, Transcript, unheard),
	kind[Activity](KindActivity, written, noGroup, asItself),
	kind[Failover](KindFailover, durable, Transcript, asItself),
}

// TurnStarted is the mark that a prompt may have reached the agent.
type TurnStarted struct {
	Prompt   string `json:"prompt"`
	Client   string `json:"client"`
	PromptID string `json:"promptId,omitzero"`
	TurnID   string `json:"turnId"`
	// Resumes is set for a turn that goes on with one that was cut off. It has no user_message.
	Resumes *Resumes `json:"resumes,omitzero"`
}

// TurnEnd precedes the result of a turn that did not fail.
type TurnEnd struct {
	StopReason string `json:"stopReason"`
	TurnID     string `json:"turnId"`
	TurnSeq    int64  `json:"turnSeq"`
	// AgentMark is the agent's own name for this point, at which a fork can cut its conversation.
	AgentMark string `json:"agentMark,omitzero"`
}

// TurnError precedes the result of a turn that failed.
type TurnError struct {
	Error   string `json:"error"`
	Code    int    `json:"code"`
	TurnID  string `json:"turnId"`
	TurnSeq int64  `json:"turnSeq"`
}

// TurnResult is a turn's one ending.
type TurnResult struct {
	Status      string `json:"status"`
	StopReason  string `json:"stopReason,omitzero"`
	TurnID      string `json:"turnId"`
	TurnSeq     int64  `json:"turnSeq"`
	PromptID    string `json:"promptId,omitzero"`
	Detail      string `json:"detail,omitzero"`
	Error       string `json:"error,omitzero"`
	Code        int    `json:"code,omitzero"`
	ErrorText   string `json:"errorText,omitzero"`
	ErrorCode   int    `json:"errorCode,omitzero"`
	ErrorSource string `json:"errorSource,omitzero"`
	// Spend sums the turn's records of spend, and is not counted again.
	Spend *messages.Spend `json:"spend,omitzero"`
	// Limit is the usage limit that has failed it. CutOff is set if it can be resumed.
	Limit  *messages.Limit `json:"limit,omitzero"`
	CutOff *CutOff         `json:"cutOff,omitzero"`
}

// Retry says that the agent's model call failed and will be tried again.
type Retry struct {
	Attempt     int    `json:"attempt"`
	MaxAttempts int    `json:"maxAttempts"`
	DelayMs     int64  `json:"delayMs"`
	Error       string `json:"error"`
}

// Notice is what the agent's program, and not its model, tells the person.
type Notice struct {
	Text string `json:"text"`
	// Warning is set if it must not pass unseen.
	Warning bool `json:"warning,omitzero"`
}

// Retracted takes back the last bytes of the chat's own reply and of its thoughts, as after a stream that broke.
type Retracted struct {
	ReplyBytes   int `json:"replyBytes"`
	ThoughtBytes int `json:"thoughtBytes"`
}

// Without is what remains of a text whose last bytes are taken back.
func Without(text string, last int) string {
	return jsonx.Head(text, max(len(text)-max(last, 0), 0))
}

// Received is a message that reached the agent by a way of its own, and not as a prompt.
type Received struct {
	// From is the sender, as the agent names it.
	From string `json:"from"`
	Text string `json:"text"`
}

// Activity is what the agent is busy with from now on. It is empty for the model's own work.
type Activity struct {
	Activity string `json:"activity"`
}

// Failover moves a chat to another harness, or with Back returns it.
type Failover struct {
	From   string `json:"from"`
	To     string `json:"to"`
	Reason string `json:"reason"`
	TurnID string `json:"turnId"`
	Back   bool   `json:"back,omitzero"`
	// These hold on the harness To.
	Family string `json:"family"`
	Settings
	// AgentSessionID is the conversation that a chat returns to.
	AgentSessionID string `json:"agentSessionId,omitzero"`
}
