package rows

import (
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/markdown"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func readResult(output string, shell bool) *messages.ToolResult {
	result := transcript.ReadToolResult(output, shell)
	if result.Kind == transcript.Markdown {
		result.Markdown = markdown.Parse(result.Text)
	}
	return &result
}
