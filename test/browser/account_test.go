package browser

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

const (
	notices  = rows + `[data-kind=notice]`
	warnings = rows + `[data-kind=warning]`
	failures = rows + `[data-kind=failure]`
	question = `[data-testid=permission][aria-label=Question]`
)

func TestClaudeIsAccountedForInThePage(t *testing.T) {
	s := serve(t, rig.Claude)
	s.SetHooks()
	chat := s.trusted("a", s.MCPServer("forms", rig.Healthy))
	p := s.open(chat)

	p.send("BREAK some long reply")
	p.await(notices, "The reply broke off")
	p.shows(replies, "some long reply")
	p.idle()

	p.send("REFUSE x THEN REFUSE y")
	p.await(warnings, "safeguards stopped the response")
	p.await(failures, "safeguards")
	p.idle()

	p.send("BASH echo halting")
	p.await(failures, "stopped the turn: tools down")
	p.idle()
	p.send("SAY blocking")
	p.await(failures, "A hook blocked the prompt: no secrets")
	p.idle()

	p.send("/effort low")
	p.await(notices, "Effort set to low")
	p.holds(`draft => document.querySelector(draft).value === ""`, draft)
	p.shows(`select[aria-label=Effort] option:checked`, "low")
	p.idle()

	p.send(`MCP forms ask {"message":"Order what?","requestedSchema":{"type":"object","required":["size","count"],` +
		`"properties":{"size":{"type":"string","enum":["s","l"],"enumNames":["Small","Large"]},"count":{"type":"integer"}}}}`)
	p.await(question, "The MCP server forms asks: Order what?", "count (a whole number)")
	p.press(question, "Large")
	p.write(question+` fieldset:last-of-type > input`, "many")
	p.press(question, "Answer")
	p.await(question, "count (it must be a whole number)")
	p.write(question+` fieldset > input`, "3")
	p.press(question, "Answer")
	p.await(replies, `"action":"accept"`, `"count":3`, `"size":"l"`)
	p.idle()

	s.trusted("builder").Say(rig.ToolCall("SendMessage", jsonx.Object{"to": "a", "message": "the build is green", "summary": "news"}))
	p.await(cards, "builder sent a message", "the build is green")
	p.idle()
}

func TestClaudeCompactsByItselfInSight(t *testing.T) {
	s := serve(t, func(t *testing.T) *rig.Rig {
		t.Helper()
		r := rig.Claude(t)
		r.Env = append(r.Env, "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE=1")
		return r
	})
	chat := s.trusted("a")
	chat.Say("HOLDSUMMARY")
	chat.Say("two")
	p := s.open(chat)
	p.send("three")
	p.await(working, "Compacting")
	assert.Equal(t, "compacting", rig.JSON[struct {
		Sessions []messages.Summary `json:"sessions"`
	}](s.Rig, "ls").Sessions[0].Activity)

	s.Model.Open("summary")
	p.await(notices, "Claude Code compacted the conversation by itself")
	p.idle()
	assert.Empty(t, chat.Info().Activity)
}
