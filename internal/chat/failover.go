package chat

import (
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Fallback is the harness that takes over when the chat's own cannot serve a prompt.
type Fallback struct {
	Harness, Family string
	Settings        record.Settings
}

// outOfService matches the errors that another account or provider may not have.
var outOfService = lazy.Regexp(`(?is)usage limit|rate[ _]limit|hit your limit|reached your.*limit|limit.*reached your|quota|` +
	`out of credits|insufficient credits|not logged in|/login|unauthorized|authentication|invalid api key|\b(401|429)\b`)

// failover is a turn's second try. A turn has at most one.
type failover struct {
	// cause ended the first try, and back undoes the move.
	cause *messages.Error
	back  record.Failover
	// contextLost is set if the fallback could not resume the conversation.
	contextLost bool
}

// failOver moves a failed prompt to the fallback, and reports whether it did. died says that the process ended by itself.
func (c *Chat) failOver(cause *messages.Error, died bool) bool {
	to, row := c.Rules.Fallback, &c.Row
	worthIt := outOfService().MatchString(cause.Message) || (died && !c.turn.usedTool)
	if !worthIt || to.Harness == "" || to.Harness == row.Harness ||
		c.Current == nil || c.turn.failover != nil || c.cancelling || c.closing != nil || len(c.killers) > 0 {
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
	c.process.replaced = c.process.phase != absent
	c.turn = turn{failover: &failover{cause: cause, back: back}}
	return true
}

// describesAgent reports whether an event tells of the agent's own state, which a failover has cleared.
func describesAgent(event agent.Event) bool {
	switch e := event.(type) {
	case agent.Servers, agent.ModeChanged:
		return true
	case agent.Update:
		return e.Kind == record.KindSessionInfo || e.Kind == record.KindConfigOptions
	}
	return false
}

// failBack undoes a failover whose agent did not start, and returns the error that the turn fails with.
func (c *Chat) failBack(err *messages.Error) *messages.Error {
	f := c.turn.failover
	if f == nil {
		return err
	}
	f.back.Reason = clip(err.Message, errorLength)
	c.log(record.KindFailover, f.back)
	return f.cause
}

// Recap retells what was said before a prompt, and the steers that its first try read, as a block to go ahead of it.
func Recap(records []messages.Record, promptID string) []messages.Block {
	const longest = 24 << 10
	var told strings.Builder
	steers, user, replying, reached := map[string]string{}, "User", false, false
	for _, r := range records {
		said := ""
		switch p := record.Decode(r.Kind, r.Msg).(type) {
		case record.Message:
			switch {
			case r.Kind != record.KindUserMessage:
			case p.Steer: // it counts only once it is read
				steers[p.PromptID] = p.Text
			case p.PromptID == promptID:
				user, reached = "User, adding to the new message", true
			default:
				said = p.Text
			}
		case record.SteerEnd:
			if r.Kind == record.KindSteerRead {
				said = steers[p.PromptID]
			}
		}
		if text := r.ReplyText(); text != "" && !reached {
			if !replying {
				told.WriteString("\n\nAssistant: ")
			}
			told.WriteString(text)
			replying = true
		} else if said != "" {
			told.WriteString("\n\n" + user + ": " + said)
			replying = false
		}
	}
	return recapOf(told.String(), longest)
}

func recapOf(told string, longest int) []messages.Block {
	if told == "" {
		return nil
	}
	told = strings.ToValidUTF8(told[max(len(told)-longest, 0):], "")
	return messages.Text("You are taking over this conversation from another agent. Its most recent part was:" + told + "\n\nThe new message follows.")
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
	}
}
