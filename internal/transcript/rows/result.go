package rows

import (
	"github.com/acpmux-actors/acpmux-actors/internal/base/visible"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/markdown"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func readResult(output string, shell bool) *messages.ToolResult {
	result := transcript.ReadToolResult(output, shell)
	result.Text = visible.Uncoloured(result.Text)
	if result.Kind == transcript.Markdown {
		result.Markdown = markdown.ParseIfFaithful(result.Text)
	}
	return &result
}
