package claude

import (
	"cmp"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const maxContextRows = 50

type contextUsage struct {
	Categories []struct {
		messages.ContextCategory
		Deferred bool `json:"isDeferred"`
	} `json:"categories"`
	TotalTokens int64     `json:"totalTokens"`
	MaxTokens   int64     `json:"maxTokens"`
	MemoryFiles jsonx.Raw `json:"memoryFiles"`
	MCPTools    jsonx.Raw `json:"mcpTools"`
	Skills      jsonx.Raw `json:"skills"`
}

// gauge is what is known of measuring the context.
type gauge struct {
	unsupported bool
	// measuredAt is the size of the conversation at the latest measurement.
	measuredAt int64
}

// worthMeasuring spares an old Claude Code, which counts through the API whatever it is asked, until the size has moved by a fifth.
func (t *translator) worthMeasuring() bool {
	moved := t.contextTokens.total() - t.gauge.measuredAt
	return !t.gauge.unsupported && (!t.release.old || 5*max(moved, -moved) > t.gauge.measuredAt)
}

func (t *translator) measureContext(out *agent.Output) {
	if !t.worthMeasuring() {
		return
	}
	size := t.contextTokens.total()
	// The default detail counts tokens through the API, call by call.
	t.request(jsonx.Object{"subtype": "get_context_usage", "detail": "summary"}, func(r reply, out *agent.Output) {
		if r.failed() {
			t.gauge.unsupported = t.gauge.unsupported || r.unsupported()
			return
		}
		t.gauge.measuredAt = size
		if usage := lenient[contextUsage](r.Response); usage.Categories != nil {
			meta := jsonx.Object{"acpmux": jsonx.Object{"contextBreakdown": usage.trimmed()}}
			t.update(record.KindSessionInfo, jsonx.Object{"_meta": meta}, "", out)
		}
	}, out)
}

func (u *contextUsage) trimmed() messages.ContextBreakdown {
	skills := lenient[struct {
		Rows []messages.Skill `json:"skillFrontmatter"`
	}](u.Skills).Rows
	if !slices.ContainsFunc(skills, func(s messages.Skill) bool { return s.Tokens > 0 }) {
		skills = nil
	}
	return messages.ContextBreakdown{
		Categories:  u.categories(),
		TotalTokens: u.TotalTokens,
		MaxTokens:   u.MaxTokens,
		MemoryFiles: largest(lenient[[]messages.MemoryFile](u.MemoryFiles), func(f messages.MemoryFile) int64 { return f.Tokens }),
		MCPTools:    largest(lenient[[]messages.MCPTool](u.MCPTools), func(t messages.MCPTool) int64 { return t.Tokens }),
		Skills:      largest(skills, func(s messages.Skill) int64 { return s.Tokens }),
	}
}

// categories keeps Claude Code's order.
func (u *contextUsage) categories() []messages.ContextCategory {
	places := make([]int, len(u.Categories))
	for i := range places {
		places[i] = i
	}
	places = largest(places, func(i int) int64 { return u.Categories[i].Tokens })
	slices.Sort(places)

	var rows []messages.ContextCategory
	for _, i := range places {
		row := u.Categories[i]
		switch {
		case slices.Contains([]string{"used", "free", "buffer", "deferred"}, row.Kind):
		case row.Deferred:
			row.Kind = "deferred"
		default:
			row.Kind = "used"
		}
		rows = append(rows, row.ContextCategory)
	}
	return rows
}

// largest sorts rows, largest first, and cuts them to the limit.
func largest[Row any](rows []Row, size func(Row) int64) []Row {
	slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Compare(size(b), size(a)) })
	return rows[:min(len(rows), maxContextRows)]
}
