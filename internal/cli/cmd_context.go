package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	barWidth = 24
	// largestShown is how many memory files, MCP tools and skills a terminal gets of each.
	largestShown = 5
)

func (a *app) contextCommand() *cobra.Command {
	return a.command("context NAME", "Show what fills a chat's context", 1, 1, a.onChat(func(_ context.Context, chat *messages.Detail, _ []string) error {
		switch {
		case a.json:
			return a.printJSON(jsonx.Object{"sessionId": chat.SessionID, "name": chat.Name, "contextBreakdown": chat.ContextBreakdown})
		case chat.ContextBreakdown == nil:
			a.note(term.Dim, "%s has no breakdown: Claude Code gives one after each turn, and other agents give none", chat.Name)
		default:
			a.drawContext(chat.ContextBreakdown)
		}
		return nil
	}))
}

func (a *app) drawContext(c *messages.ContextBreakdown) {
	share := func(tokens int64) float64 { return float64(tokens) / float64(max(c.MaxTokens, 1)) }
	row := func(name term.Span, tokens int64, bar term.Span) []term.Span {
		return []term.Span{name, term.Plain.Of(a.amount(tokens)), term.Dim.Of(fmt.Sprintf("%.1f%%", 100*share(tokens))), bar}
	}
	rows := [][]term.Span{row(term.Bold.Of("Used of "+a.amount(c.MaxTokens)), c.TotalTokens, term.Bold.Of(bar(share(c.TotalTokens))))}
	for _, category := range c.Categories {
		drawn := term.Dim.Of(bar(share(category.Tokens)))
		switch category.Kind {
		case "used":
			drawn.Style = term.Cyan
		case "deferred":
			drawn.Text = "not loaded"
		}
		rows = append(rows, row(term.Plain.Of(category.Name), category.Tokens, drawn))
	}
	a.Out.Table([]string{"CONTEXT", "TOKENS", "SHARE", ""}, rows)
	if !a.Out.IsTerminal() {
		return
	}
	drawLargest(a, "MEMORY FILE", c.MemoryFiles, func(f messages.MemoryFile) (string, int64) { return a.path(f.Path), f.Tokens })
	drawLargest(a, "MCP TOOL", c.MCPTools, func(t messages.MCPTool) (string, int64) { return t.Name, t.Tokens })
	drawLargest(a, "SKILL", c.Skills, func(s messages.Skill) (string, int64) { return s.Name, s.Tokens })
}

func drawLargest[T any](a *app, title string, parts []T, read func(T) (string, int64)) {
	if len(parts) == 0 {
		return
	}
	size := func(part T) int64 {
		_, tokens := read(part)
		return tokens
	}
	slices.SortStableFunc(parts, func(x, y T) int { return cmp.Compare(size(y), size(x)) })
	var rows [][]term.Span
	for _, part := range parts[:min(len(parts), largestShown)] {
		name, tokens := read(part)
		rows = append(rows, []term.Span{term.Plain.Of(a.amount(tokens)), term.Plain.Of(name)})
	}
	if more := len(parts) - len(rows); more > 0 {
		rows = append(rows, []term.Span{{}, term.Dim.Of(fmt.Sprintf("and %d more, in --json", more))})
	}
	a.Out.Println()
	a.Out.Table([]string{"TOKENS", title}, rows)
}

// bar draws a share in eighths of a cell. Any share above 0 shows.
func bar(share float64) string {
	if share <= 0 {
		return ""
	}
	eighths := max(int(min(share, 1)*barWidth*8+0.5), 1)
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}
