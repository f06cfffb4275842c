package claude

import (
	"fmt"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
)

// compacting is both Claude Code's status and the chat's activity.
const compacting = "compacting"

type compactionFields struct {
	CompactResult string `json:"compact_result"`
	CompactError  string `json:"compact_error"`
	Compaction    struct {
		Trigger    string `json:"trigger"`
		PreTokens  int64  `json:"pre_tokens"`
		PostTokens int64  `json:"post_tokens"`
	} `json:"compact_metadata"`
}

func (t *translator) busyWith(activity string, out *agent.Output) {
	if activity != t.turn.activity {
		t.turn.activity = activity
		out.Emit(agent.Activity{Activity: activity})
	}
}

// compactionEnded says nothing of a /compact, which gives its own reply, or of a try with too little to compact.
func (t *translator) compactionEnded(f *compactionFields, out *agent.Output) {
	t.busyWith("", out)
	switch {
	case f.CompactResult != "failed" || f.CompactError == "too_few_groups":
	case t.prompt != nil && t.prompt.slash:
		_, cause, _ := strings.Cut(f.CompactError, ": ")
		t.turn.compactRejected = limitWords().MatchString(cause)
	default:
		t.warn(because("Claude Code could not compact the conversation", f.CompactError), out)
	}
}

func (t *translator) onCompacted(f *systemFrame, out *agent.Output) {
	c := f.Compaction
	t.busyWith("", out)
	t.contextTokens, t.turn.compacted = tokens{Input: c.PostTokens}, true
	out.Emit(compactionMark(c.Trigger, c.PreTokens, c.PostTokens))
}

// compactionMark takes 0 for a size that is not known.
func compactionMark(trigger string, before, after int64) agent.Notice {
	text := "The conversation was compacted"
	if trigger == "auto" {
		text = "Claude Code compacted the conversation by itself"
	}
	if before > 0 {
		text += fmt.Sprintf(", from %d tokens", before)
		if after > 0 {
			text += fmt.Sprintf(" to %d", after)
		}
	}
	return agent.Notice{Text: text}
}

func (t *translator) onReset(_ *struct{}, out *agent.Output) {
	t.mark, t.contextTokens = "", tokens{}
	t.notify("The conversation was cleared: the agent no longer remembers the turns above", out)
}
