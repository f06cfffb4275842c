package demo

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestSendNow(t *testing.T) {
	sendNow := func(h *host, id string) string {
		return text(h.control(object{"subtype": "interrupt", "send_now": true, "message_uuid": id}), "response.send_now")
	}
	bubble(t, "moves a command to the background", func(t *testing.T) {
		h := start(t, "")
		h.prompt("SLEEP 60")
		steer := h.prompt("hurry")
		assert.Equal(t, "delivering", sendNow(h, steer))
		assert.Contains(t, h.last("result")["result"], "Steer: hurry")
		assert.Equal(t, "nothing_waiting", sendNow(h, steer))
		advance(time.Minute)
		assert.Equal(t, "Noted: task completed.", h.last("result")["result"])
	})
}

func TestWorkflowProgress(t *testing.T) {
	bubble(t, "takes its time", func(t *testing.T) {
		h := start(t, "")
		h.prompt("WORKFLOW audit secs=8 throw=1")
		advance(7 * time.Second)
		assert.Len(t, h.frames("result"), 1)
		advance(time.Second)
		assert.Equal(t, "Noted: task failed.", h.last("result")["result"])
		var actions []string
		for _, frame := range h.frames("system") {
			if frame["subtype"] == "task_progress" {
				actions = append(actions, text(frame, "description"))
			}
		}
		assert.Equal(t, []string{"Work: worker-2", "Work: worker-3", "Work: worker-3", "Sum up: summary", "Sum up: summary"}, actions)
	})
}

func TestHungReconnect(t *testing.T) {
	bubble(t, "blocks input until it fails", func(t *testing.T) {
		h := start(t, "")
		h.reply("MCP docs hang")
		h.send(object{"type": "control_request", "request_id": "r", "request": object{"subtype": "mcp_reconnect", "serverName": "docs"}})
		h.prompt("SAY late")
		advance(connectTimeout - time.Second)
		assert.Len(t, h.frames("result", "control_response"), 1)
		advance(time.Second)
		assert.Equal(t, "error", text(h.last("control_response"), "response.subtype"))
		assert.Equal(t, "late", h.last("result")["result"])
		assert.Equal(t, "failed", text(h.control(object{"subtype": "mcp_status"}), "response.mcpServers.status"))
	})
}

func TestSlashCommands(t *testing.T) {
	bubble(t, "are listed, and play only at the start of a prompt", func(t *testing.T) {
		h := start(t, "")
		assert.Equal(t, "compact", text(h.control(object{"subtype": "initialize"}), "response.commands.name"))
		assert.Contains(t, h.reply("/help"), "`PICTURE` reads a picture")
		assert.Contains(t, h.reply("see /help"), "Echo: see /help")
		h.prompt("/compact")
		assert.Equal(t, "compacting", h.last("system")["status"])
		advance(2 * time.Second)
		assert.True(t, slices.ContainsFunc(h.frames("system"), func(frame object) bool { return frame["subtype"] == "compact_boundary" }))
	})
}
