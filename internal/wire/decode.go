package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"reflect"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Incoming is one line from a client.
type Incoming struct {
	// ID is nil for a notification, which gets no reply.
	ID jsonx.Raw
	// Method is set if the daemon serves it, even where the params are refused.
	Method  *Method
	Request messages.Request
	// Ref is the id, name or prefix of the chat that the request is about, if its route names one.
	Ref string
	// Err is set in place of Request if the line is refused. Neither is set for a line to ignore.
	Err *messages.Error
}

// Null is the id of a reply to a line whose own id cannot be read.
func Null() jsonx.Raw { return jsonx.Raw("null") }

// Decode reads and checks one line. The result does not refer to it.
func Decode(line []byte) Incoming {
	var envelope struct {
		ID     jsonx.Raw `json:"id"`
		Method jsonx.Raw `json:"method"`
		Params jsonx.Raw `json:"params"`
		Result jsonx.Raw `json:"result"`
		Error  jsonx.Raw `json:"error"`
	}
	if line = bytes.TrimSpace(line); len(line) == 0 {
		return Incoming{}
	}
	line, tooDeep := jsonx.Prune(line) // so that the refusal can name the request
	if err := jsonx.Unmarshal(line, &envelope); err != nil || line[0] != '{' {
		if json.Valid(line) {
			return invalid(nil, "a request is one JSON object; batches are not supported")
		}
		return Incoming{ID: Null(), Err: rpcerr.New(messages.CodeParse, "parse_error", "the line is not valid JSON: %v", err)}
	}
	id := envelope.ID
	if len(id) > 0 && (bytes.ContainsAny(id[:1], "{[tf") || len(id) > maxID) {
		return invalid(nil, "an id is a number or a short string")
	}
	var name string
	if envelope.Method == nil && (envelope.Result != nil || envelope.Error != nil) {
		return Incoming{} // a response, although the daemon asks nothing
	}
	if jsonx.Unmarshal(envelope.Method, &name) != nil || name == "" {
		return invalid(id, "a request needs a method, as a string")
	}
	if tooDeep {
		return Incoming{ID: id, Err: rpcerr.Refused("message.too_deep", "the request nests arrays and objects more than %d deep, which is the limit", jsonx.MaxDepth)}
	}
	if jsonx.Wider(envelope.Params, maxValues) {
		return Incoming{ID: id, Err: rpcerr.Refused("message.too_wide", "the request holds more than %d values, which is the limit", maxValues)}
	}
	method, ok := Lookup(name)
	if !ok {
		return Incoming{ID: id, Err: rpcerr.New(messages.CodeUnknownMethod, "unknown_method", "the daemon has no method %.100q", name)}
	}
	request := method.Request()
	if params := envelope.Params; params != nil {
		if err := jsonx.Unmarshal(params, request); err != nil {
			return Incoming{ID: id, Method: method, Err: rpcerr.Params("invalid_params", "bad params for %s: %.300v", name, err)}
		}
	}
	in := Incoming{ID: id, Method: method}
	if method.Route.NamesChat() {
		fillAlias(request, envelope.Params)
		if in.Ref = RefOf(request); in.Ref == "" {
			in.Err = rpcerr.Params("invalid_params", "%s needs a sessionId: a chat's id or name", name)
			return in
		}
	}
	if in.Err = method.check(request); in.Err == nil {
		in.Request = request
	}
	return in
}

// maxValues bounds the values in a request, each of which can decode to a hundred times its bytes.
const maxValues = 100_000

// maxID bounds a request's id, in bytes, which every reply repeats.
const maxID = 1024

func invalid(id jsonx.Raw, message string) Incoming {
	if id == nil {
		id = Null()
	}
	return Incoming{ID: id, Err: rpcerr.New(messages.CodeInvalidRequest, "invalid_request", "%s", message)}
}

// RefOf returns the chat that a request names, or "".
func RefOf(request messages.Request) string {
	if !MethodOf(request).Route.NamesChat() {
		return ""
	}
	return refOf(request).String()
}

func refOf(request messages.Request) reflect.Value {
	return reflect.ValueOf(request).Elem().FieldByName("SessionID")
}

// fillAlias lets "session" or "name" stand for "sessionId".
func fillAlias(request messages.Request, params jsonx.Raw) {
	var aliases struct {
		Session string `json:"session"`
		Name    string `json:"name"`
	}
	if ref := refOf(request); ref.String() == "" && jsonx.Unmarshal(params, &aliases) == nil {
		ref.SetString(cmp.Or(aliases.Session, aliases.Name))
	}
}
