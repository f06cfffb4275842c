package chat

import (
	"github.com/acpmux-actors/acpmux-actors/internal/chat/purse"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/team"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// opening is the request that made a chat. If the agent does not start, the chat is deleted again.
type opening struct {
	// Prompted keeps the chat even so: it has accepted a prompt meanwhile.
	Prompted bool `json:"prompted,omitzero"`
	tickets  []Ticket
}

// PolicyFor picks a new chat's policy: the one asked for, or else the usual one as far as the caller may give it.
func PolicyFor(caller Caller, asked, usual messages.Policy) (messages.Policy, *messages.Error) {
	switch {
	case asked != "" && !caller.mayGivePolicy(asked):
		return "", personRequired("give a chat a looser policy than the caller's own")
	case asked != "":
		return asked, nil
	case !caller.mayGivePolicy(usual):
		return caller.policy(), nil
	}
	return usual, nil
}

// Create begins the log, and answers once the agent is up.
func (c *Chat) Create(from Ticket, caller Caller, created record.Created) Step {
	c.bound(caller, &created)
	c.log(record.KindCreated, created)
	c.Opening = &opening{tickets: []Ticket{from}}
	return c.finish()
}

// Fork goes on from a parent's records, which the state already holds, and answers once the agent is up.
func (c *Chat) Fork(from Ticket, caller Caller, forked record.Forked) Step {
	c.bound(caller, &forked.Created)
	c.log(record.KindForked, forked)
	c.partFrom(forked.OnlyIn)
	c.Opening = &opening{tickets: []Ticket{from}}
	return c.finish()
}

// CreateAgain answers a repeat of the request that made the chat.
func (c *Chat) CreateAgain(from Ticket) Step {
	switch {
	case c.closing != nil:
		c.refuse(from, c.closing)
	case c.Opening != nil:
		c.Opening.tickets = append(c.Opening.tickets, from)
	default:
		c.reply(from, Opened(new(c.Detail())))
	}
	return c.finish()
}

// bound makes a new chat this one, and no looser than the chat that asks for it.
func (c *Chat) bound(caller Caller, created *record.Created) {
	created.SessionID = c.id
	fund(caller, created)
	place := team.Under(caller.Chat)
	created.LeadID, created.Leads, created.TeamDepth = place.LeadID(), place.Leads, place.Depth
	if created.LeadID != "" {
		c.leashing.atBirth = new(team.LeashOf(caller.Chat))
	}
	if caller.inBackground() {
		created.Priority = messages.PriorityBackground
	}
	if !caller.mayGivePolicy(created.Policy) {
		created.Policy = caller.policy()
	}
	if !caller.mayGiveMode(created.Mode) {
		created.Mode = ""
		if caller.Chat.Family == created.Family {
			created.Mode = caller.Chat.CurrentModeID
		}
	}
}

// ForkPoint describes a child that goes on from the last finished turn, whose records end at seq.
func (s *State) ForkPoint() (forked record.Forked, seq int64) {
	row := &s.Row
	return record.Forked{
		Created: record.Created{
			Harness: row.Harness, Family: row.Family, Cwd: row.Cwd, Policy: row.Policy, Tags: row.Tags,
			Settings: s.chosen(), DrawsOn: purse.Of(row), OnLimit: row.OnLimit, Priority: row.Priority,
		},
		ParentID: row.SessionID, ParentName: row.Name, From: s.ForkFrom.ID, At: s.ForkFrom.At, OnlyIn: s.conversationsFolder(),
	}, s.ForkSeq
}

// Opened is the result of creating, forking or loading a chat.
func Opened(detail *messages.Detail) messages.Opened {
	return messages.Opened{
		SessionID: detail.SessionID, Modes: detail.Modes, ConfigOptions: detail.ConfigOptions,
		Chat: messages.ChatMeta{Summary: detail.Summary},
	}
}

// opened answers the request that made the chat, once its budgets are known to hold.
func (c *Chat) opened() {
	if c.Opening != nil && (!c.hasPurse() || c.knowsFunds() && c.unfundable() == nil) {
		c.logStatus()
		detail := c.Detail()
		for _, ticket := range c.Opening.tickets {
			c.reply(ticket, Opened(&detail))
		}
		c.Opening = nil
	}
}

func (c *Chat) failOpening(err *messages.Error) {
	o := c.Opening
	if o == nil {
		return
	}
	c.Opening = nil
	if o.Prompted {
		for _, ticket := range o.tickets {
			c.refuse(ticket, err)
		}
		return
	}
	// The refusal waits for the purge, so that the name is free when the client hears it.
	for _, ticket := range o.tickets {
		c.killers = append(c.killers, killer{ticket: ticket, err: err})
	}
	c.Purging, c.closing = true, rpcerr.NoSession(c.Row.Name)
	if c.Process.Phase == absent {
		c.ended()
	}
}

func (s *State) applyBirth(seq, at int64, payload any) {
	switch p := payload.(type) {
	case record.Created:
		s.begin(seq, at, &p)
	case record.Moved:
		s.move(p)
	case record.Forked:
		past, readLine := s.Row, s.ReadLine
		s.begin(seq, at, &p.Created)
		s.Row.ParentID, s.Row.TurnCount, s.Row.LastTurn = p.ParentID, past.TurnCount, past.LastTurn
		s.Row.Title, s.Row.LastPrompt, s.ReadLine, s.Row.Preview = past.Title, readLine, readLine, past.Preview
		if p.From != "" {
			s.Resume = Conversation{ID: p.From, Copy: true, At: p.At}
			s.ForkFrom = s.Resume
		}
	}
}

func (s *State) begin(seq, at int64, p *record.Created) {
	*s = State{ForkSeq: seq, Ephemeral: p.Ephemeral, Row: messages.Summary{
		SessionID: p.SessionID, Name: p.Name, Harness: p.Harness, Family: p.Family, Cwd: p.Cwd, Policy: p.Policy, Tags: p.Tags,
		Status: messages.StatusIdle, CreatedAt: at, UpdatedAt: at, LastSeq: seq,
		BudgetUSD: p.BudgetUSD, DrawsOn: p.DrawsOn, OnLimit: p.OnLimit, Priority: p.Priority,
		Worktree: p.Worktree, BaseCommit: p.BaseCommit, LeadID: p.LeadID, Leads: p.Leads, TeamDepth: p.TeamDepth,
	}}
	s.choose(p.Settings)
}
