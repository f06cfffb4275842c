package claude

import (
	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

type tokens struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
}

func (n tokens) total() int64 { return n.Input + n.Output + n.CacheRead + n.CacheWrite }

// turnUsage is the sum over a turn's model calls, as ACP names it.
func turnUsage(r *result) jsonx.Raw {
	n := lenient[*tokens](r.Usage)
	if n == nil {
		return nil
	}
	return jsonx.Must(jsonx.Object{
		"totalTokens": n.total(), "inputTokens": n.Input, "outputTokens": n.Output,
		"cachedReadTokens": n.CacheRead, "cachedWriteTokens": n.CacheWrite,
	})
}

// reportUsage tells how full the context is, and what the conversation has cost.
func (t *translator) reportUsage(r *result, out *agent.Output) {
	models := lenient[map[string]struct {
		Window int64 `json:"contextWindow"`
	}](r.ModelUsage)
	size := models[t.reported.conversation.Model].Window
	if size == 0 { // listed under another name
		for _, model := range models {
			size = max(size, model.Window)
		}
	}
	if size == 0 {
		return
	}
	t.update(record.KindUsage, jsonx.Object{
		"used": t.contextTokens.total(), "size": size,
		"cost": jsonx.Object{"amount": lenient[float64](r.Cost), "currency": "USD"},
	}, "", out)
}
