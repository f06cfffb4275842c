package chat_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

func TestAnOptionThatATurnChangesIsKept(t *testing.T) {
	options := func(model, effort, sandbox string) agent.Event {
		return agent.Update{Kind: record.KindConfigOptions, Body: jsonx.Must(jsonx.Object{"configOptions": []jsonx.Object{
			{"id": "model", "currentValue": model}, {"id": "reasoning_effort", "currentValue": effort}, {"id": "sandbox", "currentValue": sandbox},
		}})}
	}
	c := inTurn(t).chat
	c.Hear([]agent.Event{options("small", "high", "on")})
	assert.Zero(t, c.Settings, "the agent's defaults are nobody's choice")

	step := c.Hear([]agent.Event{options("large", "low", "off"), agent.ConfigChanged{ConfigID: "reasoning_effort", Value: jsonx.Raw(`"low"`)}})
	assert.Len(t, step.Records, 3, "the update, and each change once")
	assert.Equal(t, record.Settings{Model: "large", Config: map[string]jsonx.Raw{"reasoning_effort": jsonx.Raw(`"low"`)}}, c.Settings)
}

func TestThePreviewLosesWhatIsTakenBack(t *testing.T) {
	said := func(text string) agent.Event { return agent.Update{Kind: record.KindMessageChunk, Text: text} }
	c := inTurn(t).chat
	c.Hear([]agent.Event{said("Kept. Dropped"), agent.Retracted{ReplyBytes: len("Dropped")}})
	assert.Equal(t, "Kept. ", c.Row.Preview)
	c.Hear([]agent.Event{said(strings.Repeat("x", 5000)), agent.Retracted{ReplyBytes: 5000}, said("Anew")})
	assert.Equal(t, "Anew", c.Row.Preview)
}

func TestAnActivityEndsWithItsProcess(t *testing.T) {
	c := inTurn(t).chat
	c.Hear([]agent.Event{agent.Activity{Activity: "compacting"}})
	assert.Equal(t, "compacting", c.Summary().Activity)
	c.Hear([]agent.Event{agent.Exited{Exit: record.Exit{Signal: "SIGKILL"}}})
	assert.Empty(t, c.Summary().Activity)
}
