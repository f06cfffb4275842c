package chat

import (
	"fmt"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// maxChunk is the most text that is sure to fit a message to a client, whatever its escapes. A longer chunk is logged in pieces.
const maxChunk = 5 << 20

// maxKind bounds the name of an update's kind, which must fit the head of its line in the log.
const maxKind = 1 << 10

// maxNews bounds what the agent says of its state or of a failure, which the chat copies into several records and keeps.
const maxNews = 1 << 20

// Hear handles what the agent said, in order.
func (c *Chat) Hear(events []agent.Event) Step {
	acted, logged := c.Turn.Acted, 0
	for _, event := range events {
		c.Turn.Acted = c.Turn.Acted || c.Turn.WithAgent && mayHaveActed(event)
		switch update, isUpdate := event.(agent.Update); {
		case c.Process.Replaced && describesAgent(event):
		case isUpdate:
			options := c.Agent.ConfigOptions
			c.logInPieces(record.Update(update))
			c.noteModel(&update)
			c.noteResults(&update)
			if update.Kind == record.KindConfigOptions {
				c.keepChangedOptions(options)
			}
			logged++
		default:
			c.hear(bounded(event))
		}
	}
	process := c.Process
	step := c.finish()
	step.Plain = logged == len(events) && logged == len(step.Records) && len(step.Commands)+len(step.Alarms) == 0 &&
		acted == c.Turn.Acted && process == c.Process
	return step
}

// bounded leaves whole what a person may need all of. A message to a client cuts that if it must.
func bounded(event agent.Event) agent.Event {
	switch event.(type) {
	case agent.Ready, agent.PermissionAsked, agent.Received:
	default:
		event, _ = jsonx.Fit(event, maxNews)
	}
	return event
}

func (c *Chat) logInPieces(update record.Update) {
	update.Kind = jsonx.Head(update.Kind, maxKind)
	if update.Body != nil || len(update.Text) <= maxChunk || len(update.Meta) > agent.MaxMerged {
		c.logUpdate(&update)
		return
	}
	for rest := update.Text; rest != ""; rest = rest[len(update.Text):] {
		update.Text = jsonx.Head(rest, agent.MaxMerged)
		c.logUpdate(&update)
	}
}

func (c *Chat) logUpdate(update *record.Update) {
	const framing = 256
	seq, at := c.Row.LastSeq+1, c.now()
	escapes := len(update.Text) / 32
	msg := update.AppendMsg(make([]byte, 0, framing+max(len(update.Body), len(update.Text)+escapes)+len(update.Meta)), c.id)
	c.step.Records = append(c.step.Records, messages.Record{SessionID: c.id, Seq: seq, At: at, Dir: record.DirIn, Kind: update.Kind, Msg: msg})
	c.step.Workflows = append(c.step.Workflows, c.applyUpdate(seq, at, update)...)
}

func (c *Chat) hear(event agent.Event) {
	switch e := event.(type) {
	case agent.Ready:
		c.ready(e)
	case agent.ResumeFailed:
		c.resumeFailed(e)
	case agent.StartFailed:
		c.startFailed(e)
	case agent.Exited:
		c.spendCutOff()
		c.exited(e)
	case agent.Conversation:
		if c.Resume != (Conversation{ID: e.AgentSessionID}) || (c.Model == "" && e.Model != "" && e.Model != c.Row.Model) {
			c.log(record.KindConversation, record.Conversation(e))
		}
	case agent.TurnOpened:
		c.turnOpened()
	case agent.TurnEnded:
		c.spendUnreported()
		c.turnEnded(e)
	case agent.PermissionAsked:
		c.permissionAsked(e)
	case agent.PermissionRetracted:
		c.permissionRetracted(e.Key)
	case agent.Answered:
		if !c.endAsk(e.Key, e.Err) {
			c.answered(e)
		}
	case agent.SteerFate:
		c.steerFate(e)
	case agent.ModeChanged:
		c.logMode(e.ModeID)
	case agent.ModelChanged:
		c.keepOption("model", jsonx.Must(e.ModelID))
	case agent.ConfigChanged:
		c.keepOption(e.ConfigID, e.Value)
	case agent.Servers:
		c.serversAre(e)
	case agent.Background:
		c.Process.Background = e.Tasks
	case agent.Timers:
		c.timersAre(e)
	case agent.Spent:
		c.spent(e)
	case agent.Windows:
		c.windowsAre(e)
	case agent.Note:
		c.note("%s", e.Text)
	case agent.Notice:
		c.log(record.KindNotice, record.Notice(e))
	case agent.Retracted:
		c.log(record.KindRetracted, record.Retracted(e))
	case agent.Received:
		c.log(record.KindReceived, record.Received(e))
	case agent.Activity:
		if c.Row.Turn != nil && e.Activity != c.Row.Activity {
			c.log(record.KindActivity, record.Activity(e))
		}
	case agent.Retrying:
		c.log(record.KindRetry, record.Retry(e))
	case agent.Noise:
		c.log(record.KindStderr, record.Diagnostic{Text: e.Text})
	case agent.Skipped:
		c.log(record.KindSkipped, record.Diagnostic{Text: fmt.Sprintf("skipped a line of %d bytes from the agent, which is over the limit", e.Bytes)})
	}
}
