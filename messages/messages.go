// Package messages holds the daemon's requests, results and events.
//
// The same plain structs travel as actor messages between a host and an
// embedded daemon, as arguments of the client package, and as JSON on the wire.
// Treat one as immutable once it is sent. Times are Unix milliseconds. Wherever
// a request has a SessionID, a chat's id, its name or a unique prefix will do.
// The tstype tags are for the generator of the page's types.
package messages

// A Request is something the daemon can be asked. Each one says what its result is.
type Request interface {
	// Method is the request's JSON-RPC method.
	Method() string
}

// An Event is something the daemon tells a client unasked: a pointer to a
// [Record], [PromptAccepted], [PermissionPending], [ChatChanged] or [Lagged].
// Later releases add more, so ignore those you do not know.
type Event interface{ event() }

// Reply is the one answer that a host's actor gets to each request.
type Reply struct {
	// Request is the request as it was sent.
	Request Request
	// Result points to the request's result type. It is nil if Err is set.
	Result any
	Err    *Error
}

// Empty is the result of a request that has nothing to report.
type Empty struct{}

// IgnoreDeadLetterLogging keeps prompts out of the actor system's log.
func (Reply) IgnoreDeadLetterLogging() {}
