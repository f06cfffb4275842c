package rows

import (
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/markdown"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// draw gives the row as it stands, sharing nothing that the fold will change. It reports false if there is nothing to show.
func (e *entry) draw(ctx transcript.Context, whole bool) (messages.Row, bool) {
	row := e.row
	if e.removed {
		return row, false
	}
	switch row.Kind {
	case messages.RowReply, messages.RowThought:
		row.Text = e.spoken()
		row.Markdown = markdown.Parse(row.Text)
		return row, strings.TrimSpace(row.Text) != "" || row.Images != nil
	case messages.RowPrompt:
		row.Prompt = e.drawPrompt(ctx)
		return row, len(row.Prompt.Parts)+len(row.Prompt.Images)+len(row.Prompt.Files) > 0
	case messages.RowTool:
		row.Tool = new(e.call.draw(whole))
	case messages.RowSubagent:
		row.Work = new(*row.Work)
		if e.call.ToolCallID != "" {
			row.Tool = new(e.call.draw(whole))
		}
	case messages.RowPermission:
		row.Permission = new(*row.Permission)
		// Nobody is asked to allow what they cannot see.
		row.Permission.Tool = e.call.draw(whole || e.open)
		if asked := &row.Permission.Request.ToolCall; !whole && len(asked.Content)+len(asked.RawInput) > maxShown {
			asked.Content, asked.RawInput = nil, nil
		}
	}
	return row, true
}

func (e *entry) spoken() string { return strings.TrimLeft(e.text.String(), "\n") }

// plainSpeech is a short cut to the text that a reply or a thought shows. Where it is empty, the row must be drawn.
func (e *entry) plainSpeech() string {
	if e.removed || strings.TrimSpace(e.text.String()) == "" {
		return ""
	}
	return markdown.PlainOf(e.spoken())
}

// size is what a row takes to encode or, if that is more than a page, at least as much.
func size(row *messages.Row) int {
	if weight := jsonx.Weigh(row); weight > pageBytes {
		return weight
	}
	return len(jsonx.Must(row))
}
