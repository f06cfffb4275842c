package chat

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Survey asks for what has to be read from the disk before a prompt goes to the agent. [Chat.Surveyed] takes the answer.
type Survey struct {
	// Number tells its answer from that of an earlier survey.
	Number int
	// Past asks for the latest records of [RecapKinds].
	Past bool
	// Conversation, unless empty, is searched for turns that were added from outside. The chat knows those up to Since.
	Conversation string
	Since        int64
}

// Findings answer a [Survey].
type Findings struct {
	Number int
	Past   []messages.Record
	// Outside are the prompts of the turns that were added from outside.
	Outside []string
	// SentAt is when the conversation got the latest of the chat's messages that it holds, or 0 if that is not known.
	SentAt int64
}

// briefing is how far the turn's prompt is from being sent to the process that is up.
type briefing struct {
	asked, done bool
	found       Findings
}

// sendPrompt gives the agent the turn's prompt, once all that goes with it has been read.
func (c *Chat) sendPrompt() {
	b := &c.Turn.briefing
	if !b.asked {
		b.asked, b.done = true, !c.survey()
	}
	if !b.done {
		return
	}
	prompt := c.compose(&b.found)
	if c.waiting() {
		c.log(record.KindTurnContinued, record.TurnContinued{TurnID: prompt.TurnID})
	}
	if c.Sequel.First != nil { // an agent may drop a message whose name it has seen
		prompt.TurnID += fmt.Sprint("+", c.Row.LastSeq)
	}
	if sent := (record.Sending{TurnID: prompt.TurnID, PromptID: prompt.PromptID, Try: string(prompt.Try)}); sent != c.sending() {
		c.Turn.Sent = sent
	}
	c.Turn.WithAgent, b.found = true, Findings{}
	c.awaitModel()
	c.tell(prompt)
}

// compose words the turn for a conversation that may hold some of it, so that the model sees the prompt once and does nothing twice.
func (c *Chat) compose(found *Findings) agent.Prompt {
	open, message, left := c.Row.Turn, cmp.Or(c.Current, &record.Message{FromAgent: true}), c.leftOff()
	prompt := agent.Prompt{PromptID: cmp.Or(open.PromptID, open.TurnID), TurnID: open.TurnID, Blocks: c.framed(message), FromAgent: message.FromAgent}
	before, done := c.recap(found.Past)
	kept := c.keepsConversation()
	if left.Reached == record.ReachedUnknown {
		left.Reached, kept = c.reached(found.SentAt, done != "")
	}
	goOn := messages.Text(agent.GoOnAfter[cmp.Or(left.By, messages.CutOffByLimit)])
	switch {
	case left.Reached == record.ReachedWork && kept:
		prompt.Try, prompt.Blocks = agent.Onward, goOn
		return prompt
	case left.Reached == record.ReachedWork:
		prompt.Try, prompt.Blocks = agent.Onward, slices.Concat(prompt.Blocks, told("This has been done for that message so far:", done, ""), goOn)
	case left.Reached == record.ReachedPrompt:
		prompt.Try, prompt.Replaces = agent.Anew, left.Sent
	}
	if c.needsRecap() || prompt.Try == agent.Onward && c.Resume.ID == "" {
		prompt.Blocks = slices.Concat(told(agent.RecapOpening, before, "\n\nThe new message follows."), prompt.Blocks)
	}
	return prompt
}

// keepsConversation reports whether the agent has the conversation that the turn's last try went to.
func (s *State) keepsConversation() bool { return s.Resume.ID != "" && !s.Resume.Copy }

// reached finds out how far a turn got whose end nobody saw, and whether the conversation has kept that.
// The agent's own transcript is the best witness, and the log the next.
func (c *Chat) reached(sentAt int64, logged bool) (_ record.Reach, kept bool) {
	switch kept, witnessed := c.keepsConversation(), sentAt != 0; {
	case kept && sentAt >= c.firstTurn().StartedAt && witnessed:
		return record.ReachedWork, true
	case logged:
		return record.ReachedWork, kept && !witnessed
	case !kept, witnessed, c.command() != "":
		return record.ReachedNothing, false
	}
	return record.ReachedWork, false // to say it twice is better than to lose it, or to have it done twice
}

// survey reports whether there is anything to read.
func (c *Chat) survey() bool {
	reached := c.leftOff().Reached
	survey := Survey{Past: c.needsRecap() || reached == record.ReachedUnknown || reached == record.ReachedWork && !c.keepsConversation()}
	if c.Rules.SharesConversation && !c.Resume.Copy && c.Turn.Failover == nil && c.Row.LastTurn != nil {
		survey.Conversation, survey.Since = c.Resume.ID, c.Row.LastTurn.EndedAt
	}
	if !survey.Past && survey.Conversation == "" {
		return false
	}
	c.surveys++
	survey.Number, c.step.Survey = c.surveys, &survey
	return true
}

// Surveyed goes on with the prompt that waited for a [Survey].
func (c *Chat) Surveyed(found Findings) Step {
	if b := &c.Turn.briefing; b.asked && found.Number == c.surveys {
		b.done, b.found = true, found
	}
	c.noteOutside(found.Outside)
	return c.finish()
}

func (c *Chat) noteOutside(prompts []string) {
	if n := len(prompts); n > 0 {
		c.note("The conversation changed outside this chat. Turns that are not shown here, and that the agent may not know: %d. The latest began with: %s",
			n, transcript.OneLine(prompts[n-1], promptLength))
	}
}

// note tells the person something, in the transcript.
func (c *Chat) note(format string, args ...any) {
	c.log(record.KindNote, record.Diagnostic{Text: clip(fmt.Sprintf(format, args...), errorLength)})
}
