package wire

import (
	"time"

	"github.com/google/uuid"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Repeat says what sending a request again would do, if its first try has taken effect.
type Repeat int

// The answers, from the worst.
const (
	// Never means that it could act twice, or on something else.
	Never Repeat = iota
	// Harmless means that it acts once, but the answer may then be that it came too late.
	Harmless
	// Safe means that it acts once and gets a true answer.
	Safe
)

func never(messages.Request) Repeat { return Never }

func harmless(messages.Request) Repeat { return Harmless }

func safe(messages.Request) Repeat { return Safe }

func safeWithoutReplay(request messages.Request) Repeat {
	if request.(*messages.Attach).ReplayAfter != nil { // a part of the replay may have been passed on
		return Never
	}
	return Safe
}

// safeWithID is for a request that the daemon knows again by its requestId.
func safeWithID(request messages.Request) Repeat {
	var id string
	switch r := request.(type) {
	case *messages.NewChat:
		id = r.Options.RequestID
	case *messages.ReconnectMCP:
		id = r.RequestID
	}
	if id == "" {
		return Never
	}
	return Safe
}

// Repeatable reports whether a request, given as a pointer, is [Safe].
func Repeatable(request messages.Request) bool { return MethodOf(request).repeat(request) == Safe }

// Attempt is a request on its way to an answer, over as many connections as that takes.
// Its sender is not told that it was repeated.
type Attempt struct {
	// Request is a pointer to a request of the table.
	Request messages.Request
	// Exposed is set once a try was cut off, and so may have arrived. Accepted is set once a prompt is on disk.
	Exposed, Accepted bool
	// duplicate is set if the sender has been told that this prompt was sent before.
	duplicate bool
}

// NewAttempt gives a prompt an id if it has none, since that is what makes it safe to repeat.
func NewAttempt(request messages.Request) Attempt {
	a := Attempt{Request: request}
	if prompt := a.Prompt(); prompt != nil && prompt.Options.PromptID == "" {
		prompt.Options.PromptID = uuid.Must(uuid.NewV7()).String()
	}
	return a
}

// Prompt is nil for any other request.
func (a *Attempt) Prompt() *messages.Prompt {
	prompt, _ := a.Request.(*messages.Prompt)
	return prompt
}

// CutOff notes that a try got no answer, and says what the next one would do.
func (a *Attempt) CutOff() Repeat {
	a.Exposed = true
	if prompt := a.Prompt(); prompt != nil {
		again := *prompt // the try before may still be read
		again.Options.Resend, a.Request = true, &again
	}
	return MethodOf(a.Request).repeat(a.Request)
}

// Spend takes the time of the last try off a request's timeout.
func (a *Attempt) Spend(passed time.Duration) {
	if wait, ok := a.Request.(*messages.Wait); ok && wait.TimeoutMs != nil {
		again := *wait
		again.TimeoutMs, a.Request = new(max(*wait.TimeoutMs-passed.Milliseconds(), 0)), &again
	}
}

// Accept reports whether an event is the first to say that this prompt is on disk. It hides a repeat of our
// own, unless the sender was not attached and so has missed the turn's start.
func (a *Attempt) Accept(event *messages.PromptAccepted, attached bool) bool {
	if prompt := a.Prompt(); prompt == nil || a.Accepted || prompt.Options.PromptID != event.PromptID {
		return false
	}
	event.Duplicate = event.Duplicate && (!a.Exposed || !attached)
	a.Accepted, a.duplicate = true, event.Duplicate
	return true
}

// Answered hides a repeat of our own in the result.
func (a *Attempt) Answered(result any) {
	if ending, ok := result.(*messages.PromptResult); ok && a.Exposed && !a.duplicate {
		ending.Outcome.Duplicate, ending.Outcome.Status = false, ""
	}
}

// Place is how a client follows a chat, and how far it has come.
type Place struct {
	// Attach holds its options, of which only Visible counts if it follows Rows and not records.
	Attach messages.Attach
	Rows   bool
	Seq    int64
}

// Resume is the request that goes on from the place, on a new connection.
func (p *Place) Resume(chatID string) messages.Request {
	if p.Rows {
		return &messages.ReadTranscript{SessionID: chatID, Follow: true, Visible: p.Attach.Visible, Limit: 1}
	}
	return &messages.Attach{
		SessionID: chatID, Paging: messages.Paging{Kinds: p.Attach.Kinds},
		EventStream: p.Attach.EventStream, Visible: p.Attach.Visible, ReplayAfter: new(p.Seq),
		Unattended: p.Attach.Unattended || p.Attach.SessionID == "", // it has only made or prompted the chat
	}
}

func atOpened(_ messages.Request, result any) (string, *Place) {
	opened := result.(*messages.Opened)
	return opened.SessionID, &Place{Seq: opened.Chat.LastSeq}
}

func atLoaded(request messages.Request, result any) (string, *Place) {
	id, place := atOpened(request, result)
	place.Attach.SessionID = id
	return id, place
}

func atAttached(request messages.Request, result any) (string, *Place) {
	attached := result.(*messages.Attached)
	return attached.Session.SessionID, &Place{Attach: *request.(*messages.Attach), Seq: attached.LastSeq}
}

func atRows(request messages.Request, result any) (string, *Place) {
	read := request.(*messages.ReadTranscript)
	if !read.Follow {
		return "", nil
	}
	return result.(*messages.Transcript).Session.SessionID, &Place{Attach: messages.Attach{Visible: read.Visible}, Rows: true}
}

func nowhere(request messages.Request, _ any) (string, *Place) { return refOf(request).String(), nil }

// OnlyReads reports whether a request is for nothing but its reply and what follows that.
func (in Incoming) OnlyReads() bool {
	route := in.Method.Route
	return route == ToLog || route.Lists() && in.Method.repeat(in.Request) == Safe
}
