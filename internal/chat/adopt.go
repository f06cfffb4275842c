package chat

import (
	"cmp"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Source is a transcript that the chat's turns come from. While it has one, no agent starts.
type Source struct {
	record.Source
	Cursor record.Cursor `json:"cursor"`
	// Ahead counts the entries logged since Cursor was. It is 0 unless a write was cut short.
	Ahead int `json:"ahead,omitzero"`
}

// Batch is a stretch of a transcript, which ends at Cursor.
type Batch struct {
	Entries []Entry
	Cursor  record.Cursor
	// CaughtUp is set at the end of the file, and Last if the reading ends there.
	CaughtUp, Last bool
	// Trouble says why no more could be read.
	Trouble string
}

// Entry is a prompt, a rewind or an event. A prompt within a turn is a steer that was read.
type Entry struct {
	// At is 0 if the time is not known.
	At     int64
	Prompt []messages.Block
	// From names a prompt's sender, where its text does not.
	From    string
	Rewound *record.Rewound
	// Event is an [agent.Update], an [agent.Notice], an [agent.Retrying] or an [agent.TurnEnded]. All but the last make one record.
	Event agent.Event
}

// Reading is what the chat wants done with its source.
type Reading int

// The ways to read a source.
const (
	ReadNothing Reading = iota
	ReadRest
	ReadOn
)

// adoption is what waits for the source to be read.
type adoption struct {
	openers, takers, handers []Ticket
	fork                     bool
	// skip counts the entries that are read again after a torn write.
	skip    int
	trouble string
}

// following reports whether a source is to be read. Stopping a watched chat pauses that.
func (s *State) following() bool { return s.Source != nil && !s.Row.WatchPaused() }

// paused reports whether a watch is stopped, or is being stopped. Its turn stays open, since that goes on elsewhere.
func (c *Chat) paused() bool {
	return c.Row.Watching != "" && cmp.Or(c.Process.Leaves, c.Row.Status) == messages.StatusClosed
}

// Reading says how the source is to be read now.
func (c *Chat) Reading() Reading {
	switch {
	case c.closing != nil || !c.following():
		return ReadNothing
	case c.Source.Watch && len(c.adoption.takers) == 0:
		return ReadOn
	}
	return ReadRest
}

// Rewind tells the chat that a reader starts, and returns where.
func (c *Chat) Rewind() record.Cursor {
	c.adoption.skip = c.Source.Ahead
	return c.Source.Cursor
}

// IfLive decides how to go on with a conversation that is open in the process livePID, or with 0 in none.
func IfLive(choice string, livePID int) (fork bool, refusal *messages.Error) {
	if livePID == 0 || choice == "open" || choice == "fork" {
		return livePID != 0 && choice == "fork", nil
	}
	return false, rpcerr.With(rpcerr.Params("adopt.live",
		"the conversation is open in process %d; quit that first, or choose fork (go on with a copy) or open (share it) as ifLive", livePID),
		jsonx.Object{"pid": livePID})
}

// Adopt begins the log of a chat that has a source, and answers once that has been read.
func (c *Chat) Adopt(from Ticket, caller Caller, created record.Created) Step {
	c.bound(caller, &created)
	c.log(record.KindCreated, created)
	if created.Source.Watch {
		c.log(record.KindWatchStarted, record.WatchStarted{Family: created.Family})
	}
	c.adoption.openers = []Ticket{from}
	c.unpause()
	return c.finish()
}

// AdoptAgain answers a request for a conversation that this chat already has. A paused watch goes on.
func (c *Chat) AdoptAgain(from Ticket) Step {
	if c.closing != nil {
		c.refuse(from, c.closing)
		return c.finish()
	}
	c.adoption.openers = append(c.adoption.openers, from)
	if c.Source == nil {
		c.answerOpeners()
	} else {
		c.unpause()
	}
	return c.finish()
}

// TakeOver ends a watch, once the rest of the transcript has been read. livePID is as for [IfLive].
func (c *Chat) TakeOver(from Ticket, ifLive string, livePID int) Step {
	fork, refusal := IfLive(ifLive, livePID)
	if refusal = cmp.Or(c.closing, c.handingOff(), c.unwatched("nothing to take over"), refusal); refusal != nil {
		c.refuse(from, refusal)
	} else {
		c.adoption.takers, c.adoption.fork = append(c.adoption.takers, from), c.adoption.fork || fork
		c.unpause()
	}
	return c.finish()
}

func (c *Chat) resumeWatch(from Ticket) {
	if refusal := c.unwatched("no watch to go on with"); refusal != nil {
		c.refuse(from, refusal)
		return
	}
	c.unpause()
	c.logStatus()
	c.reply(from, c.Summary())
}

func (c *Chat) unwatched(lacking string) *messages.Error {
	if c.Row.Watching != "" {
		return nil
	}
	return rpcerr.Params("watch.not_watching", "the chat %s is not watched, so there is %s", c.Row.Name, lacking)
}

func (c *Chat) unpause() { c.Process.Leaves = messages.StatusIdle }

// readOnly is the refusal of a request that needs an agent while the chat has a source.
func (c *Chat) readOnly(request messages.Request) *messages.Error {
	switch {
	case !c.elsewhere() || wire.MethodOf(request).ReadOnlyChatTakes():
		return nil
	case c.Source == nil:
		return c.handingOff()
	case c.Source.Watch:
		return rpcerr.Refused("watch.read_only", "the chat %s only watches a conversation that runs elsewhere; take it over first", c.Row.Name)
	}
	return c.stillReading()
}

func (c *Chat) stillReading() *messages.Error {
	return rpcerr.Retryable(rpcerr.Refused("adopt.reading", "the chat %s is still reading its past turns", c.Row.Name))
}

// Import logs a batch whose images have been stowed. listed is as in [Caller].
func (c *Chat) Import(batch Batch, listed map[string]string) Step {
	now, before := c.now, c.Row.LastSeq
	for _, entry := range batch.Entries {
		c.now = func() int64 { return cmp.Or(entry.At, now()) }
		c.importEntry(entry, listed)
	}
	c.now = now
	if c.adoption.skip == 0 && (c.Row.LastSeq != before || c.Source.Ahead > 0) {
		c.log(record.KindSourceRead, batch.Cursor)
	}
	if batch.Trouble != "" && batch.Trouble != c.adoption.trouble {
		c.log(record.KindSkipped, record.Diagnostic{Text: batch.Trouble})
	}
	c.adoption.trouble = batch.Trouble
	if batch.Last {
		c.leaveSource(batch.Cursor.Mark)
	}
	if batch.CaughtUp {
		c.adoption.skip = 0
		c.answerOpeners()
	}
	return c.finish()
}

func (c *Chat) importEntry(entry Entry, listed map[string]string) {
	ended, ends := entry.Event.(agent.TurnEnded)
	switch {
	case c.adoption.skip > 0:
		if !ends {
			c.adoption.skip--
		}
	case !ends:
		c.importContent(entry, listed)
	case c.Row.Turn == nil, c.lacksPrompt():
	case ended.Err != nil:
		c.failTurn(ended.Err, sourceAgent, ended.Err.Reason())
	default:
		c.endTurn(ended, "")
	}
}

func (c *Chat) importContent(entry Entry, listed map[string]string) {
	caller := Caller{Label: transcript.ClientAdopt, Listed: listed}
	if c.Source.Watch {
		caller.Label = transcript.ClientWatch
	}
	switch event := entry.Event.(type) {
	case agent.Update:
		if c.Row.Turn == nil && !record.TellsOfSubagents(event.Kind) {
			c.log(record.KindTurnStarted, record.TurnStarted{Client: caller.Label, TurnID: c.newID()})
		}
		c.logUpdate((*record.Update)(&event))
	case agent.Notice:
		c.log(record.KindNotice, record.Notice(event))
	case agent.Retrying:
		c.log(record.KindRetry, record.Retry(event))
	default:
		if entry.Rewound != nil {
			c.log(record.KindRewound, *entry.Rewound)
		} else {
			c.importPrompt(entry, caller)
		}
	}
}

func (c *Chat) importPrompt(entry Entry, caller Caller) {
	prompt := Prompt{Blocks: entry.Prompt}
	if entry.From != "" {
		prompt.Options.Provenance = &messages.Provenance{Kind: "agent_message", FromName: entry.From}
	}
	message := c.message(caller, &prompt)
	if c.Row.Turn == nil && c.Source.Watch {
		c.log(record.KindTurnStarted, startOf(&message))
	}
	switch turn := c.Row.Turn; {
	case turn == nil:
		c.log(record.KindUserMessage, message)
		c.log(record.KindTurnStarted, startOf(&message))
	case c.lacksPrompt():
		message.PromptID, message.TurnID = turn.PromptID, turn.TurnID
		c.log(record.KindUserMessage, message)
	default:
		message.Steer, message.TurnID = true, turn.TurnID
		c.log(record.KindUserMessage, message)
		c.readImportedSteers()
	}
}

// lacksPrompt reports whether a watched turn has begun, and its prompt is yet to be logged.
func (s *State) lacksPrompt() bool { return s.Row.Turn.PromptID != "" && s.Current == nil }

func (c *Chat) readImportedSteers() {
	for _, steer := range slices.Clone(c.Steers) {
		c.log(record.KindSteerRead, record.SteerEnd{PromptID: steer.PromptID, TurnID: steer.TurnID})
	}
}

// recoverSource leaves a turn open, since it runs elsewhere, and completes what a torn write left half logged.
func (c *Chat) recoverSource() {
	c.readImportedSteers()
	if m := c.Current; m != nil && c.Row.Turn == nil {
		c.log(record.KindTurnStarted, startOf(m))
	}
	if c.following() {
		c.unpause()
	}
}

// leaveSource makes the chat one like any other.
func (c *Chat) leaveSource(mark string) {
	if c.Row.Turn != nil {
		c.endTurn(agent.TurnEnded{StopReason: record.StopUnknown}, "")
	}
	kind, adopted := record.KindAdopted, record.Adopted{AgentSessionID: c.Source.AgentSessionID, Fork: c.Source.Fork || c.adoption.fork}
	if c.Source.Watch {
		kind = record.KindWatchTakenOver
	}
	if adopted.Fork {
		adopted.At = mark
	}
	c.log(kind, adopted)
	c.logStatus()
	for _, ticket := range c.adoption.takers {
		c.reply(ticket, c.Summary())
	}
	c.adoption.takers = nil
}

func (c *Chat) answerOpeners() {
	for _, ticket := range c.adoption.openers {
		c.logStatus()
		detail := c.Detail()
		c.reply(ticket, Opened(&detail))
	}
	c.adoption.openers = nil
}

func (c *Chat) failAdoption(err *messages.Error) {
	for _, ticket := range slices.Concat(c.adoption.openers, c.adoption.takers, c.adoption.handers) {
		c.refuse(ticket, err)
	}
	c.adoption.openers, c.adoption.takers, c.adoption.handers, c.adoption.fork = nil, nil, nil, false
}

func (s *State) applySource(payload any) {
	switch p := payload.(type) {
	case record.Created:
		if p.Source == nil {
			return
		}
		s.Source, s.Resume = &Source{Source: *p.Source}, Conversation{ID: p.Source.AgentSessionID}
		s.Row.AgentSessionID = s.Resume.ID
		if p.Source.Watch {
			s.Row.Watching = p.Family
		}
	case record.HandedOff:
		s.Source = &Source{Source: record.Source{AgentSessionID: p.AgentSessionID, Path: p.Path, Watch: true}, Cursor: p.Cursor}
		s.Row.Watching, s.WatchedUntil = s.Row.Family, p.Cursor.Newest
	case record.Message, record.Notice, record.Retry, record.Rewound:
		s.countAhead()
	case record.Cursor:
		if s.Source != nil {
			s.Source.Cursor, s.Source.Ahead = p, 0
		}
		if s.WatchedUntil != 0 {
			s.WatchedUntil = p.Newest
		}
	case record.Adopted:
		s.Source, s.Row.Watching, s.Row.Unread = nil, "", false
		s.Resume = Conversation{ID: p.AgentSessionID, Copy: p.Fork, At: p.At}
	}
}

func (s *State) countAhead() {
	if s.Source != nil {
		s.Source.Ahead++
	}
}
