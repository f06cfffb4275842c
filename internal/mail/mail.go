package mail

import (
	"io"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/team"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// Quiet keeps a message to an actor that has just ended out of the host's log, where it could show a prompt.
type Quiet struct{}

// IgnoreDeadLetterLogging implements [actor.IgnoreDeadLetterLogging].
func (Quiet) IgnoreDeadLetterLogging() {}

// Roster names the daemon's standing actors. It is sent again whenever one of them is replaced.
type Roster struct {
	Quiet
	Root, Sessions, Router, Workflows, Fleet, Keepers      *actor.PID
	Ledger, Planner, Notifier, Repos, Forecaster, Searcher *actor.PID
}

// Drain asks an actor to finish its work and stop.
type Drain struct{ Quiet }

// ShutDown is a [Drain] that a client has asked for. The root answers it, since only that knows that no restart comes first.
type ShutDown struct {
	Quiet
	Call   *Call
	Result messages.ShuttingDown
}

// Accept hands over a client's connection.
type Accept struct {
	Quiet
	Stream io.ReadWriteCloser
	Origin rights.Origin
	// Relayed is set for a connection from another host.
	Relayed *Relayed
	// ProvesApp, unless nil, checks the token by which the connection can become [rights.App].
	ProvesApp func(token string) bool
}

// Taken tells the root that a child now answers for the oldest connection or request that it was handed.
type Taken struct {
	Quiet
	By *actor.PID
}

// Call is a client's request to a chat or to the router.
type Call struct {
	Quiet
	From    *actor.PID
	Token   uint64
	Request any
	Caller  chat.Caller
	// Relayed marks a call from another host, which is told of this one alone.
	Relayed bool
}

// Answer ends a [Call], unless it is Interim: then the call has been taken up, and may last.
type Answer struct {
	Quiet
	Token   uint64
	Result  any
	Err     *messages.Error
	Interim bool
	// AfterSeq is the last of the chat's records that comes before the answer.
	AfterSeq int64
}

// Resolve asks the router which chat a name means, and about the caller's own chat.
// It is a [Call]'s request, and its result is a [Resolved].
type Resolve struct {
	Ref, CallerID string
	// Host is the one that the request names, if any.
	Host string
	// AgentSessionID, in place of Ref, finds the chat that has this conversation, if any.
	AgentSessionID string
	// Folders asks for the folders that this host's chats work in.
	Folders bool
	// Hosts asks for the other hosts, of which a caller from one of them is told none.
	Hosts bool
	// Sharers asks for another chat that is at work in the worktree of Ref.
	Sharers bool
	// Rows asks for the rows of this host's chats.
	Rows bool
	// Helpers asks for a chat below Ref that works or waits.
	Helpers bool
}

// Resolved is the result of [Resolve].
type Resolved struct {
	ID     string
	Caller *messages.Summary
	// Host is set if the request is for another host. Self is this one.
	Host, Self     string
	Folders, Hosts []string
	// Conflicts are those of the chat.
	Conflicts []messages.Conflict
	// NoPlace is as in a [chat.Caller].
	NoPlace *messages.Error
	// BusySharer and BusyHelper are the names of the chats that Sharers and Helpers have found.
	BusySharer, BusyHelper string
	// Chats maps the names in the list to ids.
	Chats map[string]string
	// Rows are newest first.
	Rows []*messages.Summary
}

// Search is a [Call]'s request to the searcher, with all the chats of this host, newest first.
type Search struct {
	*messages.Search
	Chats []*messages.Summary
}

// Resubscribe makes a connection a subscriber of a new router or index, which tells what it may have missed. It is a [Call]'s request.
type Resubscribe struct{}

// Block tells the router that a request from inside the chat Caller waits for other chats: for all of them, or else for one.
// If they in turn wait for Caller, the request gets an [Answer] at once, unless it is Elsewhere.
type Block struct {
	Quiet
	From   *actor.PID
	Token  uint64
	Caller string
	// On is empty once the request has ended.
	On  []string
	All bool
	// Workflows is set if it waits for their workflows as well as their turns.
	Workflows bool
	// Elsewhere marks a request that another host answers.
	Elsewhere bool
}

// Look asks how a chat stands, and may change how the connection follows it. It is a [Call]'s request, and its result a [*messages.Detail].
type Look struct{ Then Attachment }

// Attachment is how a connection follows a chat.
type Attachment int

// The attachments. A person looks at a chat that is Visible, so it does not become unread.
// Nor does one that is Unattended, as by a client that has only made or prompted it, but a person is still told of that.
const (
	Unchanged Attachment = iota
	Detached
	Hidden
	Unattended
	Visible
)

// Subscribed tells a connection whether it now hears of the list of chats or, with Workflows, of that list.
type Subscribed struct {
	Quiet
	Workflows, On bool
}

// Offspring is a parent's result for a fork, and then the request that makes the child.
type Offspring struct {
	Forked record.Forked
	// Seq is the last of the parent's records that the child takes.
	Seq     int64
	Parent  messages.Summary
	Options messages.ForkOptions
}

// Wake asks for a chat's actor. With a Holder, it is answered by [Awake], and the
// chat stays awake until that sends [Release] or ends. With neither a Holder nor Mail it may have to wait its turn.
type Wake struct {
	Quiet
	ID     string
	Holder *actor.PID
	// Lane is that of Holder, if it has one.
	Lane *supervision.Lane
	// Mail, unless nil, is handed to the chat before it can sleep again. It is lost if the chat cannot be woken.
	Mail any
}

// Awake answers [Wake].
type Awake struct {
	Quiet
	ID  string
	PID *actor.PID
	Err *messages.Error
}

// Release lets a chat go to sleep, as far as Holder is concerned.
type Release struct {
	Quiet
	Holder *actor.PID
}

// Records are a chat's newest records, for those attached.
type Records struct {
	Quiet
	ID      string
	Records []messages.Record
}

// Published is a chat's row in the list, with the records that changed it.
type Published struct {
	Quiet
	Summary messages.Summary
	Records []messages.Record
	Pending []messages.PendingPermission
}

// Workflows are changed rows of one chat's workflows, and that chat's name.
type Workflows struct {
	Quiet
	From     *actor.PID
	ID, Name string
	Rows     []messages.Workflow
}

// Disconnected ends a chat's running workflows when that cannot be logged.
type Disconnected struct {
	Quiet
	From *actor.PID
}

// Purged says that a chat does not exist.
type Purged struct {
	Quiet
	ID string
}

// Parked says that a chat cannot give its row: its actor failed too often to be replaced at once, or its files cannot be read.
type Parked struct {
	Quiet
	ID    string
	Fault string
	// Passing is set if it will soon try again, so that its name is worth waiting for.
	Passing bool
}

// Claim reserves a name for a chat until it publishes that name. An empty Name gives the claim up.
type Claim struct {
	Quiet
	From     *actor.PID
	ID, Name string
	// Numbered adds a number to a name that is taken.
	Numbered bool
	// Place is set for a helper that is being made, which needs room in its team.
	Place team.Place
}

// Claimed answers a [Claim] with a name.
type Claimed struct {
	Quiet
	Name string
	Err  *messages.Error
}

// Notice is an encoded notification for a connection that has subscribed to a list.
type Notice struct {
	Quiet
	Topic Topic
	Line  []byte
}

// Alerted is for a connection that has subscribed to alerts.
type Alerted struct {
	Quiet
	Alerts []messages.Alert
}

// Topic is what a [Notice] is about. A slow client gets only the newest notice of each.
type Topic struct {
	Chat string
	// Permission marks a request, which attached clients learn of from the chat's records.
	Permission bool
	Workflows  bool
}
