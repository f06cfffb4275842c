package acp

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// ACP's own error codes.
const (
	codeAuthRequired = -32000
	codeNoSession    = -32002
	codeCancelled    = -32800
)

// maxOpen bounds each kind of thing that waits on the other side.
const maxOpen = 256

// call takes the outcome of a request: a result, or an error in the chat's terms.
type call func(result jsonx.Raw, err *messages.Error, out *agent.Output)

type frame struct {
	ID     jsonx.Raw `json:"id"`
	Method string    `json:"method"`
	Params jsonx.Raw `json:"params"`
	Result jsonx.Raw `json:"result"`
	Error  jsonx.Raw `json:"error"`
}

func (t *translator) request(method string, params jsonx.Object, then call, out *agent.Output) {
	// Only one prompt is ever open, and unanswered settings must not keep it out.
	if len(t.calls) >= maxOpen && method != methodPrompt {
		then(nil, rpcerr.Refused("agent_busy", "the agent has left %d requests unanswered", maxOpen), out)
		return
	}
	t.lastID++
	t.calls[t.lastID] = then
	out.Write(jsonx.Object{"jsonrpc": "2.0", "id": t.lastID, "method": method, "params": params})
}

func respondError(id jsonx.Raw, code int, message string, out *agent.Output) {
	out.Write(jsonx.Object{"jsonrpc": "2.0", "id": id, "error": messages.Error{Code: code, Message: message}})
}

func (t *translator) decode(line []byte, out *agent.Output) {
	var f frame
	switch err := jsonx.Unmarshal(line, &f); {
	case err != nil || (f.Method == "" && f.ID == nil):
		noise(line, out)
	case f.Method == "":
		t.onResponse(&f, out)
	case f.Method == "session/update" && f.ID == nil:
		if !t.onUpdate(f.Params, out) {
			noise(line, out)
		}
	case f.Method == "$/cancel_request" && f.ID == nil:
		t.onRetraction(f.Params, out)
	case f.ID == nil: // an extension's notification
	case f.Method == "session/request_permission":
		t.onPermission(f.ID, f.Params, out)
	default:
		respondError(f.ID, messages.CodeUnknownMethod, "this client does not offer "+f.Method, out)
	}
}

func noise(line []byte, out *agent.Output) {
	const longest = 4 << 10
	if line = bytes.TrimSpace(line); len(line) > 0 {
		out.Emit(agent.Noise{Text: strings.ToValidUTF8(string(line[:min(len(line), longest)]), "\uFFFD")})
	}
}

func (t *translator) onResponse(f *frame, out *agent.Output) {
	id := jsonx.Lenient[int](f.ID)
	then, awaited := t.calls[id]
	delete(t.calls, id)
	switch {
	case awaited && present(f.Error):
		then(nil, t.failure(f.Error), out)
	case awaited:
		then(f.Result, nil, out)
	case present(f.Error):
		noise(f.Error, out)
	}
}

func present(value jsonx.Raw) bool { return len(value) > 0 && string(value) != "null" }

// The reasons of the errors that the translator acts on.
const (
	reasonLogin     = "auth_required"
	reasonNoSession = "agent_session_lost"
)

// failure rewords an agent's error, whose codes mean other things to the daemon's clients.
func (t *translator) failure(raw jsonx.Raw) *messages.Error {
	e := jsonx.Lenient[struct {
		Code    int       `json:"code"`
		Message string    `json:"message"`
		Data    jsonx.Raw `json:"data"`
	}](raw)
	text := cmp.Or(e.Message, jsonx.Lenient[string](raw), "the agent gave an error with no message")
	// The message is often just "Internal error", with the cause in the data.
	data := jsonx.Lenient[map[string]jsonx.Raw](e.Data)
	cause := cmp.Or(jsonx.Lenient[string](e.Data), jsonx.Lenient[string](data["details"]), jsonx.Lenient[string](data["message"]), jsonx.Lenient[string](data["error"]))
	if !strings.Contains(text, cause) {
		text += ": " + cause
	}
	var err *messages.Error
	switch e.Code {
	case codeAuthRequired:
		err = rpcerr.Refused(reasonLogin, "the agent is not logged in (%s). %s", text, t.howToLogIn())
	case codeNoSession:
		err = rpcerr.Internal(reasonNoSession, "%s", text)
	case messages.CodeInvalidParams:
		err = rpcerr.Params("", "%s", text)
	default:
		err = rpcerr.Internal("", "%s", text)
	}
	return rpcerr.With(err, jsonx.Object{"agentCode": e.Code})
}

func (t *translator) howToLogIn() string {
	var ways []string
	for _, method := range t.peer.logins {
		ways = append(ways, cmp.Or(method.Description, method.Name))
	}
	if len(ways) == 0 {
		return t.loginHint
	}
	return t.loginHint + " It offers: " + strings.Join(ways, "; ")
}
