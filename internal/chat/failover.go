package chat

import (
	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Fallback is the harness that takes over when the chat's own cannot serve a prompt.
type Fallback struct {
	Harness, Family string
	Settings        record.Settings
}

// failover is a turn's second try. A turn has at most one between two waits.
type failover struct {
	// Cause ended the first try, and Back undoes the move.
	Cause *messages.Error `json:"cause"`
	Back  record.Failover `json:"back"`
	Try   agent.Try       `json:"try"`
	// Sent is the try that it takes the place of.
	Sent record.Sending `json:"sent,omitzero"`
}

// failOver moves a failed prompt to the fallback, and reports whether it did.
func (c *Chat) failOver(cause *messages.Error) bool {
	to, row := c.Rules.Fallback, &c.Row
	if to.Harness == "" || to.Harness == row.Harness ||
		c.Current == nil || c.Turn.Failover != nil || c.Cancelling || c.closing != nil || len(c.killers) > 0 || !c.mayFallBack() {
		return false
	}
	if mode := row.CurrentModeID; to.Family != row.Family && (mode == planMode || mode == dontAskMode) {
		c.note("The chat stays on %s, since its mode %s would not hold on the fallback %s", row.Harness, mode, to.Harness)
		return false
	}
	back := record.Failover{
		From: to.Harness, To: row.Harness, TurnID: row.Turn.TurnID, Back: true, AgentSessionID: c.Resume.ID,
		Family: row.Family, Settings: c.chosen(),
	}
	move := record.Failover{
		From: row.Harness, To: to.Harness, TurnID: row.Turn.TurnID, Reason: clip(cause.Message, errorLength),
		Family: to.Family, Settings: c.chosen().MovedTo(to.Settings, to.Family == row.Family),
	}
	c.log(record.KindFailover, move)
	c.dropPermissions(true)
	c.stopAgent(stopRestart)
	c.Process.Replaced = c.Process.Phase != absent
	left := c.leftOff()
	f := &failover{Cause: cause, Back: back, Try: agent.Anew, Sent: left.Sent}
	if c.Turn.WithAgent {
		f.Sent = c.sending()
	}
	if c.Turn.Acted || left.Reached == record.ReachedWork || left.Reached == record.ReachedUnknown {
		f.Try = agent.Onward
	}
	c.Turn = turn{Failover: f}
	return true
}

// mayHaveActed reports whether an event shows, or may hide, a step of the turn that must not be taken twice.
func mayHaveActed(event agent.Event) bool {
	switch e := event.(type) {
	case agent.Update:
		return e.Kind == record.KindToolCall || e.Kind == record.KindToolCallUpdate || e.Kind == record.KindSubagentSpawned
	case agent.SteerFate:
		return e.Fate == agent.Read
	case agent.PermissionAsked, agent.Skipped:
		return true
	}
	return false
}

// describesAgent reports whether an event tells of the agent's own state, which a failover has cleared.
func describesAgent(event agent.Event) bool {
	switch e := event.(type) {
	case agent.Servers, agent.ModeChanged, agent.ModelChanged, agent.ConfigChanged, agent.Timers:
		return true
	case agent.Update:
		return e.Kind == record.KindSessionInfo || e.Kind == record.KindConfigOptions
	}
	return false
}

// failBack undoes a failover whose agent did not start, and returns the error that the turn fails with.
func (c *Chat) failBack(err *messages.Error) *messages.Error {
	f := c.Turn.Failover
	if f == nil {
		return err
	}
	f.Back.Reason = clip(err.Message, errorLength)
	c.log(record.KindFailover, f.Back)
	return f.Cause
}

func (s *State) applyFailover(payload any) {
	p, ok := payload.(record.Failover)
	if !ok {
		return
	}
	s.Row.Harness, s.Row.Family, s.Row.MCPServers, s.Context = p.To, p.Family, nil, nil
	s.choose(p.Settings)
	if !p.Back {
		s.Left = &Left{s.Resume, s.ForkFrom}
	} else if s.Left != nil {
		s.Resume, s.ForkFrom = s.Left.Resume, s.Left.ForkFrom
		s.Forgot = s.Forgot && s.Resume.ID == ""
	}
}
