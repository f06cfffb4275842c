package chat

import (
	"fmt"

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
}

// briefing is how far the turn's prompt is from being sent to the process that is up.
type briefing struct {
	asked, done bool
	past        []messages.Record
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
	prompt := agent.Prompt{PromptID: c.Current.PromptID, TurnID: c.Row.Turn.TurnID, Blocks: c.Current.Prompt, FromAgent: c.Current.FromAgent}
	if f := c.Turn.Failover; f != nil {
		prompt.Try = f.Try
	}
	switch {
	case c.needsRecap():
		prompt.Blocks = c.withRecap(b.past, prompt.Try == agent.Onward)
	case prompt.Try == agent.Onward:
		prompt.Blocks = messages.Text(agent.GoOn)
	}
	c.Turn.WithAgent, b.past = true, nil
	c.tell(prompt)
}

// survey reports whether there is anything to read.
func (c *Chat) survey() bool {
	survey := Survey{Past: c.needsRecap()}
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
		b.done, b.past = true, found.Past
	}
	if n := len(found.Outside); n > 0 {
		c.note("The conversation changed outside this chat. Turns that are not shown here, and that the agent may not know: %d. The latest began with: %s",
			n, transcript.OneLine(found.Outside[n-1], promptLength))
	}
	return c.finish()
}

// note tells the person something, in the transcript.
func (c *Chat) note(format string, args ...any) {
	c.log(record.KindNote, record.Diagnostic{Text: clip(fmt.Sprintf(format, args...), errorLength)})
}
