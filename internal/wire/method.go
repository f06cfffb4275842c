package wire

import (
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Route says who answers a method. Each of them refuses, as unrouted, a request that it has no case for.
type Route int

// The routes.
const (
	ToConnection Route = iota + 1
	ToRoot
	ToRouter
	ToWorkflows
	ToFleet
	ToLedger
	ToNotifier
	ToSearcher
	// ToNewChat is answered by the chat that it makes.
	ToNewChat
	// ToParent asks a chat for a child, which answers.
	ToParent
	// ToChat is decided by a chat, and may change it.
	ToChat
	// ToLog is answered by the connection, from how a chat stands and from its files.
	ToLog
)

// NamesChat reports whether the route's requests have a SessionID.
func (r Route) NamesChat() bool { return r == ToParent || r == ToChat || r == ToLog }

// Lists reports whether the route's actor knows of all chats, so that its answers may be long.
func (r Route) Lists() bool {
	return r == ToRouter || r == ToWorkflows || r == ToLedger || r == ToNotifier || r == ToSearcher
}

// Method is a row of the table. The requests that it is given are pointers, and so are decoded results.
type Method struct {
	Name  string
	Route Route
	// Request and Result make empty values to decode into.
	Request func() messages.Request
	Result  func() any
	Fleet   Carriage

	need     rights.Need
	repeat   func(messages.Request) Repeat
	readOnly readOnly
	check    func(messages.Request) *messages.Error

	// The rest is set by traits, which most methods do not have.

	// StandsFor is what the chat is asked in the request's place. The result is then as [InShort] gives it.
	StandsFor messages.Request
	// Renames holds up the connection's later requests, which may use the new name.
	Renames bool
	// NamesSender is set if a shell's text in the request may name a chat as its sender, and ShowsSenders if the result says who sent each prompt.
	// Both need the list of chats.
	NamesSender, ShowsSenders bool
	// HeedsHelpers is set if it matters whether a chat below the one named works or waits.
	HeedsHelpers bool

	asks     func(rights.Origin, messages.Request) *messages.Error
	hides    func(rights.Origin, any) any
	folder   func(messages.Request) (string, bool)
	waits    func(messages.Request) time.Duration
	attaches func(messages.Request, any) (string, *Place)
}

// readOnly is what a chat that is watched, or still being adopted, does with a request.
type readOnly int

const (
	noChat readOnly = iota
	takes
	refuses
)

func row[Request, Result any, Pointer interface {
	*Request
	messages.Request
}](route Route, need rights.Need, repeat func(messages.Request) Repeat, carriage Carriage, readOnly readOnly,
	check func(*Request) *messages.Error, traits ...func(*Method),
) *Method {
	m := &Method{
		Name: Pointer(new(Request)).Method(), Route: route, Fleet: carriage, need: need, repeat: repeat, readOnly: readOnly,
		Request: func() messages.Request { return Pointer(new(Request)) },
		Result:  func() any { return new(Result) },
		check:   func(request messages.Request) *messages.Error { return check(any(request).(*Request)) },
	}
	for _, trait := range traits {
		trait(m)
	}
	return m
}

func unchecked[Request any](*Request) *messages.Error { return nil }

func renames(m *Method) { m.Renames = true }

func namesSender(m *Method) { m.NamesSender = true }

func showsSenders(m *Method) { m.ShowsSenders = true }

func heedsHelpers(m *Method) { m.HeedsHelpers = true }

func standsFor(request messages.Request) func(*Method) {
	return func(m *Method) { m.StandsFor = request }
}

// asks is for a request whose params can need more rights than its method.
func asks[Request messages.Request](may func(rights.Origin, Request) *messages.Error) func(*Method) {
	return func(m *Method) {
		m.asks = func(o rights.Origin, request messages.Request) *messages.Error { return may(o, request.(Request)) }
	}
}

// hides is for a result that holds secrets.
func hides[Result any](hide func(rights.Origin, Result) Result) func(*Method) {
	return func(m *Method) { m.hides = func(o rights.Origin, result any) any { return hide(o, result.(Result)) } }
}

// worksIn is for a request that can name the folder of a new chat.
func worksIn[Request messages.Request](folder func(Request) (string, bool)) func(*Method) {
	return func(m *Method) {
		m.folder = func(request messages.Request) (string, bool) { return folder(request.(Request)) }
	}
}

// attaches is for a request that changes how its client follows a chat.
func attaches(place func(messages.Request, any) (string, *Place)) func(*Method) {
	return func(m *Method) { m.attaches = place }
}

// waits is for a request that every host answers, and that lets them take their time.
func waits[Request messages.Request](wait func(Request) time.Duration) func(*Method) {
	return func(m *Method) {
		m.waits = func(request messages.Request) time.Duration { return wait(request.(Request)) }
	}
}

// Waits is how long a request lets a host keep its answer back.
func (m *Method) Waits(request messages.Request) time.Duration {
	if m.waits == nil {
		return 0
	}
	return m.waits(request)
}

// NeedsConflicts reports whether the method shows a chat's conflicts, of which only the router knows.
func (m *Method) NeedsConflicts() bool {
	switch m.Result().(type) {
	case *messages.Summary, *messages.Detail, *messages.Resumed, *messages.Opened, *messages.Attached, *messages.Transcript, *messages.Changes:
		return true
	}
	return false
}

// MayCall refuses an origin that may not use the method at all.
func (m *Method) MayCall(o rights.Origin) *messages.Error { return o.MayCall(m.Name, m.need) }

// MayAsk refuses a request whose params go beyond an origin's rights. Where it may work is checked apart: see [Method.Folder].
func (m *Method) MayAsk(o rights.Origin, request messages.Request) *messages.Error {
	if m.asks == nil {
		return nil
	}
	return m.asks(o, request)
}

// Folder is where a request wants a new chat to work, if it says.
func (m *Method) Folder(request messages.Request) (path string, named bool) {
	if m.folder == nil {
		return "", false
	}
	return m.folder(request)
}

// Redact takes out of an actor's result the secrets that an origin may not see.
func (m *Method) Redact(o rights.Origin, result any) any {
	if m.hides == nil {
		return result
	}
	return m.hides(o, result)
}

// ReadOnlyChatTakes reports whether a chat that is watched, or still being adopted, takes the method.
func (m *Method) ReadOnlyChatTakes() bool { return m.readOnly == takes }

// Attaches says how a request that succeeded has left its client following a chat, or with a nil place that it
// follows that chat no more. chatID is empty if it has changed nothing.
func (m *Method) Attaches(request messages.Request, result any) (chatID string, place *Place) {
	if m.attaches == nil {
		return "", nil
	}
	return m.attaches(request, result)
}
