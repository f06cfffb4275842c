package editor

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/stream/lines"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// frame is a message from the editor.
type frame struct {
	ID     jsonx.Raw `json:"id"`
	Method string    `json:"method"`
	Params jsonx.Raw `json:"params"`
	Result jsonx.Raw `json:"result"`
	Error  jsonx.Raw `json:"error"`
	// fault is set for a line that is no message.
	fault error
}

func readFrames(ctx context.Context, in io.Reader, frames chan<- frame) {
	defer close(frames)
	send := func(f frame) {
		select {
		case frames <- f:
		case <-ctx.Done():
		}
	}
	for reader := lines.NewReader(in, wire.MaxIn); ctx.Err() == nil; {
		batch, err := reader.Next()
		if err != nil {
			return
		}
		if batch.Skipped > 0 {
			send(frame{fault: wire.TooLarge("the message", int(batch.Skipped), wire.MaxIn)})
		}
		for line := range bytes.Lines(batch.Data) {
			if len(bytes.TrimSpace(line)) > 0 {
				send(parse(line))
			}
		}
	}
}

func parse(line []byte) (f frame) {
	err := jsonx.Unmarshal(line, &f)
	switch {
	case err != nil && jsonx.Unmarshal(line, new(jsonx.Raw)) != nil:
		return frame{fault: rpcerr.New(messages.CodeParse, "", "the line is not JSON: %.200v", err)}
	case f.ID != nil && requestID(f.ID) == nil:
		return frame{fault: rpcerr.New(messages.CodeInvalidRequest, "", "an id is a string or an integer")}
	case err != nil, f.Method == "" && f.Result == nil && f.Error == nil:
		f.fault = rpcerr.New(messages.CodeInvalidRequest, "", "the line is not a JSON-RPC message")
	}
	return f
}

// editor writes to the editor. A failed write is ignored: the end of its input says that it has left.
type editor struct {
	out    io.Writer
	lastID int
}

func (e *editor) write(message jsonx.Object) {
	message["jsonrpc"] = "2.0"
	_, _ = e.out.Write(append(jsonx.Must(message), '\n'))
}

func (e *editor) notify(method string, params jsonx.Object) {
	e.write(jsonx.Object{"method": method, "params": params})
}

// request returns the id that the answer will have, as JSON.
func (e *editor) request(method string, params jsonx.Object) string {
	e.lastID++
	e.write(jsonx.Object{"id": e.lastID, "method": method, "params": params})
	return strconv.Itoa(e.lastID)
}

// reply answers a request with err, or else with result. A notification has no id and gets nothing.
func (e *editor) reply(id jsonx.Raw, result any, err error) {
	switch {
	case id == nil:
	case err != nil:
		e.write(jsonx.Object{"id": id, "error": standardError(err)})
	default:
		e.write(jsonx.Object{"id": id, "result": result})
	}
}

// standardError keeps an editor from asking for a login, which is what the daemon's code for a refusal means in ACP.
func standardError(err error) messages.Error {
	known, ok := errors.AsType[*messages.Error](err)
	if !ok {
		return messages.Error{Code: messages.CodeInternal, Message: err.Error()}
	}
	standard := *known
	if standard.Code == messages.CodeRefused {
		standard.Code = messages.CodeInternal
	}
	return standard
}
