package rows

import (
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/markdown"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (f *fold) prompt(m *record.Message) {
	row := &messages.PromptRow{PromptID: m.PromptID, Images: m.Images}
	for i := range m.Prompt {
		if b := &m.Prompt[i]; b.Type != "text" && b.Type != "image" {
			row.Files = append(row.Files, transcript.AttachmentName(b))
		}
	}
	m.Prompt = nil
	if m.Steer {
		row.Steer = "unread"
	} else {
		f.pause()
		f.abandon(func(row *messages.Row) bool { return row.Prompt != nil && row.Prompt.Steer == "" })
	}
	f.begin(m.PromptID, &entry{row: messages.Row{Kind: messages.RowPrompt, Prompt: row}, message: m})
}

// settlePrompt marks a steer as read, or removes a prompt that never reached the agent.
func (f *fold) settlePrompt(id string, read bool) {
	if k := (key{messages.RowPrompt, id}); f.open[k] != nil {
		f.open[k].row.Prompt.Steer, f.open[k].removed = "read", !read
		f.close(k)
	}
}

func (e *entry) drawPrompt(ctx transcript.Context) *messages.PromptRow {
	row := *e.row.Prompt
	row.Parts, _ = transcript.ReadPrompt(transcript.PromptOf(e.message), ctx)
	for i := range row.Parts {
		if part := &row.Parts[i]; part.Kind == transcript.Agent {
			part.Markdown = markdown.Parse(part.Body)
		}
	}
	return &row
}
