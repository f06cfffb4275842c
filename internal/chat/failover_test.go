package chat_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

func played(t *testing.T, script string) *world { return playOn(t, newWorld(t), script) }

func playOn(t *testing.T, w *world, script string) *world {
	for in := range strings.SplitSeq(script, ";") {
		require.True(t, w.do(in), in)
	}
	return w
}

// told is the text of the last prompt that an agent was given.
func (w *world) told() string {
	var texts []string
	for _, block := range w.prompted.Blocks {
		texts = append(texts, block.Text)
	}
	return strings.Join(texts, "|")
}

const forgets = "agent exits; agent cannot-resume; agent exits; agent ready"

func TestRecapTellsWhatTheAgentHadRead(t *testing.T) {
	w := played(t, `create; agent ready; prompt a; agent conversation c1; agent says one; prompt s steer; prompt t steer; withdraw t; agent gives-back;
		agent says two; agent reads; agent tool ls; agent says three; agent ends; kill; prompt b; `+forgets)
	assert.Equal(t, agent.RecapOpening+"\n\nUser: do a\n\nAssistant: onetwo\n\nUser: do s\n\nTool call: ls\n\nAssistant: three\n\nThe new message follows.|do b", w.told())

	w = playOn(t, w, "agent conversation c2; agent ends; prompt c")
	assert.Equal(t, "do c", w.told(), "it is told once")
}

func TestRecapOutlastsARestartAndWaitsForAPrompt(t *testing.T) {
	w := played(t, "create; agent ready; prompt a; agent conversation c1; agent ends; kill; mode plan; "+forgets+"; restart; prompt b; agent ready")
	assert.Contains(t, w.told(), "User: do a")
}

func TestRecapLeavesOutWhatWasCleared(t *testing.T) {
	w := played(t, "create; agent ready; prompt a; agent ends; prompt b text=/clear; agent ends; prompt c; agent conversation c1; agent ends; kill; prompt d; "+forgets)
	assert.Equal(t, agent.RecapOpening+"\n\nUser: do c\n\nThe new message follows.|do d", w.told())
}

func TestAFallbackGoesOnFromWhatWasDone(t *testing.T) {
	const cutOff = "create fallback; agent ready; prompt a; agent conversation c1; agent tool make; prompt s steer; agent reads; agent ends limit; "
	assert.Equal(t, agent.GoOn, played(t, cutOff+"agent exits; agent ready").told())
	assert.Equal(t, "do a|This has been done for that message so far:\n\nTool call: make\n\nUser: do s|"+agent.GoOn, played(t, cutOff+forgets).told())
}

func TestRecapKeepsTheEndOfALongConversation(t *testing.T) {
	text := played(t, "create; agent ready; prompt a; agent conversation c1; agent says "+strings.Repeat("é", 20_000)+" end; agent ends; kill; prompt b; "+forgets).told()
	assert.Less(t, len(text), 25<<10)
	assert.Contains(t, text, "éend")
	assert.True(t, utf8.ValidString(text))
}

func TestAFallbackKeepsItsOwnEffort(t *testing.T) {
	set := record.Settings{Effort: "low", Config: map[string]jsonx.Raw{"effort": jsonx.Must("max"), "colour": jsonx.Must("red")}}
	assert.Equal(t, record.Settings{Effort: "high", Config: map[string]jsonx.Raw{"colour": jsonx.Must("red")}}, set.MovedTo(record.Settings{Effort: "high"}, true))
	assert.Equal(t, set, set.MovedTo(record.Settings{}, true))
}
