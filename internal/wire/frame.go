package wire

import (
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Frame is a line from a daemon, as its client reads it: a notification if Method is set, and else a reply.
type Frame struct {
	ID     uint64          `json:"id"`
	Method string          `json:"method"`
	Params jsonx.Raw       `json:"params"`
	Result jsonx.Raw       `json:"result"`
	Error  *messages.Error `json:"error"`
}

// DecodeFrame returns nil for a line that is not one.
func DecodeFrame(line []byte) *Frame {
	frame := new(Frame)
	if jsonx.Unmarshal(line, frame) != nil {
		return nil
	}
	return frame
}

// Outcome decodes a reply to a request of the table. The result is a pointer.
func (f *Frame) Outcome(request messages.Request) (any, *messages.Error) {
	method, known := Lookup(request.Method())
	if f.Error != nil || !known {
		return nil, f.Error
	}
	result := method.Result()
	if err := jsonx.Unmarshal(f.Result, result); err != nil {
		return nil, rpcerr.Internal("encoding_failed", "the result of %s cannot be read", request.Method())
	}
	return result, nil
}
