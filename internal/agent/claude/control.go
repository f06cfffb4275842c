package claude

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// patience is how many later requests may go out before one is given up.
	patience = 1024
	// unanswered is the subtype of the reply that stands in for one that never came.
	unanswered = "unanswered"
)

// requests are the control requests sent to Claude Code.
type requests struct {
	sent    int
	waiting map[string]func(reply, *agent.Output)
}

type reply struct {
	Subtype   string    `json:"subtype"`
	RequestID string    `json:"request_id"`
	Response  jsonx.Raw `json:"response"`
	Error     string    `json:"error"`
	ErrorCode string    `json:"error_code"`
}

func (r reply) failed() bool { return r.Subtype != "success" }

// unsupported tells a request that this Claude Code does not have from one that failed. Old ones give no code.
func (r reply) unsupported() bool {
	return r.ErrorCode == "unsupported_request" || strings.HasPrefix(r.Error, "Unsupported control request")
}

// refusal is a failed reply as the answer to a client who asked for a setting.
func (r reply) refusal() *messages.Error {
	err := r.failure()
	if r.Subtype != unanswered {
		err.Code = messages.CodeInvalidParams
	}
	return err
}

func (r reply) failure() *messages.Error {
	err := &messages.Error{Code: messages.CodeInternal, Message: cmp.Or(r.Error, "Claude Code refused the request")}
	if r.ErrorCode != "" {
		err.Data = jsonx.Object{"agentCode": r.ErrorCode}
	}
	return err
}

func done(key string) agent.Answered { return agent.Answered{Key: key, Result: jsonx.Raw(`{}`)} }

// unheeded is for a request whose outcome changes nothing.
func unheeded(reply, *agent.Output) {}

func requestID(n int) string { return "acpmux-" + strconv.Itoa(n) }

// request sends a control request. then is called once with its reply.
func (t *translator) request(body jsonx.Object, then func(reply, *agent.Output), out *agent.Output) {
	t.requests.sent++
	id := requestID(t.requests.sent)
	t.requests.waiting[id] = then
	out.Write(jsonx.Object{"type": "control_request", "request_id": id, "request": body})

	stale := reply{Subtype: unanswered, RequestID: requestID(t.requests.sent - patience), Error: "Claude Code did not answer"}
	t.onReply(&replyFrame{Response: stale}, out)
}

type replyFrame struct {
	Response reply `json:"response"`
}

// onReply also sees the echoes of our own replies, whose ids are Claude Code's and so match nothing.
func (t *translator) onReply(f *replyFrame, out *agent.Output) {
	if then, ok := t.requests.waiting[f.Response.RequestID]; ok {
		delete(t.requests.waiting, f.Response.RequestID)
		then(f.Response, out)
	}
}

type requestFrame struct {
	RequestID string    `json:"request_id"`
	Request   jsonx.Raw `json:"request"`
}

// request reads the body of one of Claude Code's own requests.
func request[Body any](on func(*translator, string, *Body, *agent.Output)) func(*translator, *requestFrame, *agent.Output) {
	return func(t *translator, f *requestFrame, out *agent.Output) {
		var body Body
		if jsonx.Unmarshal(f.Request, &body) != nil {
			decline(f.RequestID, lenient[string](lenient[input](f.Request)["subtype"]), out)
			return
		}
		on(t, f.RequestID, &body, out)
	}
}

// decline answers at once what nobody will be asked about, so that Claude Code never waits in vain.
func decline(id, subtype string, out *agent.Output) {
	respond(id, jsonx.Object{"subtype": "error", "error": "acpmux cannot serve this request: " + strconv.Quote(subtype)}, out)
}

func (t *translator) onRequestCancelled(f *requestFrame, out *agent.Output) {
	t.onRetraction(f, out)
	t.dropForm(f.RequestID, out)
	t.forgetGate(f.RequestID)
}

func respond(id string, response jsonx.Object, out *agent.Output) {
	response["request_id"] = id
	out.Write(jsonx.Object{"type": "control_response", "response": response})
}
