package follow

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// maxCrashes bounds the repeats of a request that may itself be what makes its chat fail.
const maxCrashes = 2

// Call is a request that has no answer yet.
type Call struct {
	attempt   wire.Attempt
	newResult func() any
	then      func(result any, err error)
	sent      bool
	// cutOff is the first error after which it may have arrived.
	cutOff error
	// outageAt is when the daemon began to answer it with an outage, and crashes counts the actors that failed under it.
	outageAt time.Time
	crashes  int
	released bool
	// sentAt is when its last try began.
	sentAt time.Time
}

// Ask sends a request after those before it. then gets its one outcome, with an empty result if that is an error.
// A prompt attaches, so its chat is followed from then on. Such a chat must be named by its id.
func Ask[Result any](c *Client, request messages.Request, then func(*Result, error)) *Call {
	call := &Call{
		attempt:   wire.NewAttempt(pointerTo(request)),
		newResult: func() any { return new(Result) },
		then:      func(result any, err error) { then(result.(*Result), err) },
	}
	if prompt := call.attempt.Prompt(); prompt != nil && c.chats[prompt.SessionID] == nil {
		c.chats[prompt.SessionID] = &chat{id: prompt.SessionID, state: level, then: func(any, error) {}}
	}
	c.calls = append(c.calls, call)
	c.advance()
	return call
}

// Tell sends a request whose failure leaves nothing to do.
func (c *Client) Tell(request messages.Request) { Ask(c, request, func(*jsonx.Raw, error) {}) }

// pointerTo copies a request, given as a value or as a pointer.
func pointerTo(request messages.Request) messages.Request {
	pointer := wire.MethodOf(request).Request()
	reflect.ValueOf(pointer).Elem().Set(reflect.Indirect(reflect.ValueOf(request)))
	return pointer
}

// Release says that nobody waits for a prompt's ending any more. It is still sent until it is on disk.
func (c *Client) Release(call *Call) {
	call.released = true
	if call.attempt.Accepted && !call.sent {
		c.remove(call)
	}
}

// Owes reports whether closing the client now could lose a request.
func (c *Client) Owes() bool {
	return slices.ContainsFunc(c.calls, func(call *Call) bool { return !call.attempt.Accepted })
}

func (c *Client) remove(call *Call) {
	c.calls = slices.DeleteFunc(c.calls, func(other *Call) bool { return other == call })
}

func (c *Client) send(call *Call) {
	if !call.sentAt.IsZero() {
		call.attempt.Spend(time.Since(call.sentAt))
	}
	call.sent, call.sentAt = true, time.Now()
	result := call.newResult()
	c.request(call.attempt.Request, result, func(err error) {
		call.sent = false
		if c.goesAgain(call, err) {
			return
		}
		if Outage(err) == messages.OutageUnreachable && call.cutOff != nil { // which would hide that a try may have arrived
			err = call.cutOff
		}
		c.remove(call)
		call.attempt.Answered(result)
		call.then(result, err)
	})
}

// goesAgain is the one rule for repeating a request: the daemon says whether an error is an outage,
// and the table of methods whether the request may be repeated.
func (c *Client) goesAgain(call *Call, err error) bool {
	switch outage := Outage(err); {
	case outage == "", call.released && call.attempt.Accepted:
		return false
	case outage == messages.OutageCutOff:
		call.cutOff = cmp.Or(call.cutOff, err)
	case call.cutOff == nil && (c.options.Patience != Forever || call.attempt.Prompt() == nil):
		return false // nothing has arrived, so its sender can decide
	}
	if repeat := call.attempt.CutOff(); repeat == wire.Never || repeat == wire.Harmless && !c.options.Eager {
		return false
	}
	refusal, answered := errors.AsType[*messages.Error](err)
	if !answered { // the next dial decides
		return true
	}
	if refusal.Code == messages.CodeInternal {
		call.crashes++
	}
	if call.outageAt.IsZero() {
		call.outageAt = time.Now()
	}
	if call.crashes > maxCrashes || time.Since(call.outageAt) >= c.options.Patience && !c.settling() {
		return false
	}
	c.rest()
	return true
}

// accepted reports whether the owner has yet to hear that this prompt is on disk.
func (c *Client) accepted(event *messages.PromptAccepted) bool {
	ch := c.chats[event.SessionID]
	attached := ch != nil && (ch.placed || ch.place.Rows)
	if ch != nil && !attached {
		ch.pass(event.AfterSeq)
	}
	for _, call := range c.calls {
		if prompt := call.attempt.Prompt(); prompt != nil && prompt.Options.PromptID == event.PromptID {
			call.outageAt = time.Time{}
			if call.attempt.Accept(event, attached) {
				return true
			}
		}
	}
	return false
}
