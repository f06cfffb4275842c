package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// feed prints a whole chat as it happens: everyone's prompts, and what came of them.
type feed struct {
	follower
	id      string
	lastSeq int64
}

func (t *feed) event(_ context.Context, event messages.Event) error {
	if lagged, ok := event.(*messages.Lagged); ok {
		t.view.warnLagged(lagged)
	}
	rec, ok := event.(*messages.Record)
	if !ok || rec.SessionID != t.id || rec.Seq <= t.lastSeq {
		return purged(event, t.id)
	}
	switch fact := t.draw(rec).(type) {
	case transcript.Asked:
		t.asker.add(messages.PendingPermission(fact))
	case transcript.Decided:
		t.asker.decided(fact)
	case transcript.Renamed:
		t.asker.chat.Name = string(fact)
	}
	return nil
}

// draw returns the record's fact.
func (t *feed) draw(rec *messages.Record) any {
	t.lastSeq = rec.Seq
	if rec.Cut > 0 {
		t.view.lastCut = rec.Seq
	}
	m := transcript.Read(rec)
	if t.json {
		_ = t.printJSON(rec) // the loop sees a failed write
		return m.Fact
	}
	v := t.view
	v.work(m)
	switch fact := m.Fact.(type) {
	case transcript.Said:
		if !fact.Thought && m.Subagent == "" {
			v.say(fact.Text)
		}
	case transcript.Retracted:
		t.retracted(fact)
	case transcript.Prompted:
		if !fact.Steer {
			t.prompt(record.Message(fact))
		}
	case transcript.TurnBegan:
		if fact.PromptID == "" { // no prompt sets it apart from the turn before
			t.Out.Println()
		}
	case transcript.Queued:
		how := "queued"
		if fact.Held {
			how = "held"
		}
		what := promptLine(record.Message(fact), 200)
		if fact.Result != nil { // its words come with its card
			what = sender(record.Message(fact)) + "result"
		}
		v.line(term.Dim, "%s: %s", how, what)
	case transcript.Rewritten:
		v.line(term.Dim, "a queued prompt now reads: %s", promptLine(record.Message(fact), 200))
	case transcript.Held:
		v.line(term.Yellow, "%s held", draw.Count(len(fact), "queued prompt"))
	case transcript.TurnEnded:
		t.Out.EndLine()
		if fact.Status != messages.TurnCompleted {
			v.line(draw.State(fact.Status).Style, "%s", ending(fact.Status, fact.ErrorText, fact.Detail))
		} else if m.Remark.Text != "" {
			v.line(term.Yellow, "%s", m.Remark.Text)
		}
	}
	switch remark := m.Remark; {
	case remark.Line == "", remark.Tone == transcript.Urgent: // the view has said what is urgent
	case remark.Tone == transcript.Alarming:
		v.line(term.Red, "%s", remark.Line)
	default:
		v.line(term.Dim, "%s", remark.Line)
	}
	return m.Fact
}

// prompt gives each part of a prompt to whoever said it.
func (t *feed) prompt(message record.Message) {
	parts, _ := transcript.ReadPrompt(transcript.PromptOf(&message), transcript.Context{Names: []string{t.asker.chat.Name}})
	t.Out.Println()
	for _, part := range parts {
		message.Text = part.Body
		if part.Kind == transcript.Notice {
			t.view.line(term.Dim, "%s", part.Body)
		} else {
			t.Out.Println(term.Green.Of(strings.TrimLeft(term.Line(transcript.Byline(part))+" > ", " ")), term.Bold.Of(promptText(message)))
		}
	}
}

// sender names the agent that a prompt is from, if it is not the person's.
func sender(message record.Message) string {
	if p := message.Meta.Provenance; p != nil {
		return term.Line(cmp.Or(p.FromName, p.From)) + " "
	}
	return ""
}

func promptText(message record.Message) string {
	parts := []string{strings.ReplaceAll(message.Text, "\n", "\n  ")}
	for _, block := range message.Prompt {
		if block.Type != "text" {
			parts = append(parts, "["+transcript.AttachmentName(&block)+"]")
		}
	}
	return strings.Join(parts, " ")
}

// promptLine is a prompt in so many columns.
func promptLine(message record.Message, columns int) string {
	return term.Fit(term.Line(strings.TrimSpace(promptText(message))), columns)
}

// ending says how a turn ended, and why if it failed.
func ending(status, errorText, detail string) string {
	return strings.TrimSuffix("turn "+status+": "+cmp.Or(errorText, detail), ": ")
}
