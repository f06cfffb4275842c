package demo

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	language "github.com/acpmux-actors/acpmux-actors/internal/agent"
)

func TestCosts(t *testing.T) {
	bubble(t, "add up as the calls end", func(t *testing.T) {
		h := start(t, "")
		h.prompt("COST 0.25 4 1")
		advance(time.Second)
		usage := h.control(object{"subtype": "get_usage"})["response"].(object)["session"].(object)
		assert.InDelta(t, 0.5, usage["total_cost_usd"], 0)
		advance(time.Minute)
		h.reply("hello")
		assert.InDelta(t, 1+callCost, h.last("result")["total_cost_usd"], 0)
	})
}

func TestLimits(t *testing.T) {
	known := recordedShapes(t)
	bubble(t, "last until the reset, even in the next process, and then the script goes on", func(t *testing.T) {
		home, id := t.TempDir(), newID()
		h := start(t, home, "--session-id", id)
		assert.Contains(t, h.reply("QUOTA 0.5 THEN LIMIT five_hour THEN SAY the rest"), "5-hour limit")
		assert.Equal(t, limitReached, h.last("result")["api_error"])
		assertShapes(t, known, h.frames())

		h = start(t, home, "--resume", id)
		assert.Contains(t, h.reply("anything"), "5-hour limit")
		advance(5 * time.Hour)
		assert.Equal(t, "the rest", h.reply(language.GoOn))
		assert.Equal(t, "allowed", text(h.last("rate_limit_event"), "rate_limit_info.status"))
	})
	bubble(t, "once", func(t *testing.T) {
		h := start(t, "")
		const script = "LIMIT seven_day once THEN SAY through"
		assert.Contains(t, h.reply(script), "weekly limit")
		assert.Equal(t, "through", h.reply(script))
	})
}
