// Package rpcerr builds the errors that the daemon answers with.
package rpcerr

import (
	"fmt"
	"maps"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// ReasonCircular is given to a wait that would close a circle of chats which wait for each other.
const ReasonCircular = "wait.circular"

// New makes an error. An empty reason leaves out data.reason.
func New(code int, reason, format string, args ...any) *messages.Error {
	err := &messages.Error{Code: code, Message: fmt.Sprintf(format, args...)}
	if reason != "" {
		err.Data = map[string]any{"reason": reason}
	}
	return err
}

// Params says that the request itself is wrong.
func Params(reason, format string, args ...any) *messages.Error {
	return New(messages.CodeInvalidParams, reason, format, args...)
}

// Refused says that a sound request cannot be served.
func Refused(reason, format string, args ...any) *messages.Error {
	return New(messages.CodeRefused, reason, format, args...)
}

// Internal says that the daemon or the agent failed.
func Internal(reason, format string, args ...any) *messages.Error {
	return New(messages.CodeInternal, reason, format, args...)
}

// With returns a copy of err with more data.
func With(err *messages.Error, data map[string]any) *messages.Error {
	merged := make(map[string]any, len(err.Data)+len(data))
	maps.Copy(merged, err.Data)
	maps.Copy(merged, data)
	return &messages.Error{Code: err.Code, Message: err.Message, Data: merged}
}

// Retryable marks an error as one after which the request may be sent again.
func Retryable(err *messages.Error) *messages.Error {
	return With(err, map[string]any{"retryable": true})
}

// NoSession says that no chat goes by ref. Clients test for its first words.
func NoSession(ref string) *messages.Error {
	return New(messages.CodeNotFound, "", "no session matches %.200q", ref)
}

// Storage says that a chat's files cannot be read or written.
func Storage(cause error) *messages.Error {
	return Retryable(Refused("storage_failed", "the chat's storage failed: %v", cause))
}

// Unrouted answers a request that the table of methods sends to an actor that has no case for it.
func Unrouted(actor string, request any) *messages.Error {
	return Internal("unrouted", "the %s takes no %T", actor, request)
}
