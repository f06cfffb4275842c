//go:build linux

package main

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	claudeVersion = "2.1.358"
	model         = "claude-opus-5-6"
)

// claude is the stand-in: Claude Code's stream-json protocol with no model behind it.
type claude struct {
	session                 string
	replay, partial, states bool
	mu                      sync.Mutex
	unfinished              int // prompts queued or running
	interrupted             atomic.Bool
	messageID               string
}

type input struct {
	Type      string
	UUID      string
	RequestID string `json:"request_id"`
	Request   struct{ Subtype string }
	Message   json.RawMessage
}

func standin(args []string) {
	_ = os.WriteFile("/proc/self/comm", []byte(standinName), 0)
	runtime.GOMAXPROCS(1) // hundreds of these share the machine with the host
	has := func(arg string) bool { return slices.Contains(args, arg) }
	switch {
	case has("--version") || has("-v"):
		fmt.Println(claudeVersion, "(Claude Code)")
		return
	case has("auth") && has("status"):
		fmt.Println(`{"loggedIn":true,"authMethod":"api_key","apiProvider":"firstParty","apiKeySource":"ANTHROPIC_API_KEY"}`)
		return
	}
	c := &claude{session: newUUID(), replay: has("--replay-user-messages"), partial: has("--include-partial-messages"),
		states: os.Getenv("CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS") == "1"}
	for _, name := range []string{"--resume", "--session-id"} {
		for i, arg := range args {
			if value, ok := strings.CutPrefix(arg, name+"="); ok {
				c.session = value
			} else if arg == name && i+1 < len(args) {
				c.session = args[i+1]
			}
		}
	}

	prompts := make(chan input, 64)
	go func() {
		defer close(prompts)
		eachLine(os.Stdin, func(line []byte) {
			var in input
			_ = json.Unmarshal(line, &in)
			switch in.Type {
			case "control_request":
				c.control(in)
			case "user":
				c.advance(+1)
				c.lifecycle(in, "queued")
				prompts <- in
				runtime.Gosched() // start the turn before blocking in the next read
			}
		})
	}()
	for in := range prompts {
		c.turn(in)
	}
}

func (c *claude) control(in input) {
	reply := object{"subtype": "success", "request_id": in.RequestID}
	none := []any{}
	switch in.Request.Subtype {
	case "initialize":
		reply["response"] = object{"commands": none, "agents": none, "output_style": "default",
			"available_output_styles": []string{"default"}, "claude_code_version": claudeVersion, "pid": os.Getpid(),
			"models":  []object{{"value": "default", "resolvedModel": model, "displayName": "Default", "description": "Stand-in"}},
			"account": object{"apiKeySource": "ANTHROPIC_API_KEY", "apiProvider": "firstParty"}}
	case "get_context_usage":
		reply["response"] = object{"categories": []object{
			{"id": "messages", "name": "Messages", "tokens": 2000, "color": "claude", "kind": "used"},
			{"id": "free_space", "name": "Free space", "tokens": 198000, "color": "promptBorder", "kind": "free"}},
			"totalTokens": 2000, "maxTokens": 200000, "rawMaxTokens": 200000, "percentage": 1, "model": model,
			"gridRows": none, "memoryFiles": none, "mcpTools": none, "agents": none, "isAutoCompactEnabled": true, "apiUsage": nil}
	case "mcp_status":
		reply["response"] = object{"mcpServers": none}
	case "generate_session_title":
		reply["response"] = object{"title": "Yardstick"}
	case "cancel_async_message":
		reply["response"] = object{"cancelled": false}
	case "interrupt":
		reply["response"] = object{"still_queued": none}
		defer c.interrupted.Store(true)
	}
	_ = writeLine(os.Stdout, object{"type": "control_response", "response": reply})
}

// emit writes one message. As with Claude Code, "type" leads except in a result.
func (c *claude) emit(kind string, fields object) {
	fields["session_id"] = c.session
	if fields["uuid"] == nil {
		fields["uuid"] = newUUID()
	}
	now := time.Now().UTC().Format("2006-01-02T15:04:05.000Z")
	switch kind {
	case "result":
		fields["type"] = kind
		_ = writeLine(os.Stdout, fields)
		return
	case "user", "assistant":
		fields["timestamp"] = now
	case "system", "command_lifecycle":
		fields["written_at"] = now
	}
	body, _ := json.Marshal(fields)
	os.Stdout.Write(fmt.Appendf(nil, "{\"type\":%q,%s\n", kind, body[1:]))
}

// answering marks a message as part of the reply to in.
func answering(in input, fields object) object {
	if in.UUID != "" {
		fields["user_message_uuid"], fields["user_message_uuids"] = in.UUID, []string{in.UUID}
	}
	return fields
}

func (c *claude) lifecycle(in input, state string) {
	if in.UUID != "" {
		c.emit("command_lifecycle", object{"command_uuid": in.UUID, "state": state})
	}
}

func (c *claude) state(state string) {
	if c.states {
		c.emit("system", object{"subtype": "session_state_changed", "state": state})
	}
}

func (c *claude) event(event, fields object) {
	if c.partial {
		fields["event"], fields["parent_tool_use_id"], fields["api_message_id"] = event, nil, c.messageID
		c.emit("stream_event", fields)
	}
}

func (c *claude) turn(in input) {
	begin, none := time.Now(), []any{}
	cwd, _ := os.Getwd()
	c.messageID = "msg_" + rand.Text()[:24]
	c.lifecycle(in, "started")
	c.emit("system", object{"subtype": "init", "cwd": cwd, "tools": none, "mcp_servers": none, "model": model,
		"permissionMode": "default", "slash_commands": none, "apiKeySource": "ANTHROPIC_API_KEY",
		"claude_code_version": claudeVersion, "output_style": "default", "agents": none, "skills": none, "plugins": none,
		"capabilities": []string{"interrupt_receipt_v1", "msg_lifecycle_v1"}})
	c.emit("system", object{"subtype": "status", "status": "requesting"})
	if c.replay {
		echo := object{"message": in.Message, "parent_tool_use_id": nil, "isReplay": true}
		if in.UUID != "" {
			echo["uuid"] = in.UUID
		}
		c.emit("user", echo)
	}

	s := parseScript(promptText(in.Message))
	usage := object{"input_tokens": 2000, "output_tokens": s.n, "cache_creation_input_tokens": 0, "cache_read_input_tokens": 0}
	message := object{"id": c.messageID, "type": "message", "role": "assistant", "model": model,
		"content": none, "stop_reason": nil, "stop_sequence": nil, "usage": usage}
	c.event(object{"type": "message_start", "message": message}, answering(in, object{}))
	c.event(object{"type": "content_block_start", "index": 0, "content_block": object{"type": "text", "text": ""}}, object{})
	text, finished := c.deltas(s)

	message["content"] = []object{{"type": "text", "text": text}}
	assistant := object{"message": message, "parent_tool_use_id": nil}
	result := object{"subtype": "success", "is_error": false, "result": text, "stop_reason": "end_turn", "terminal_reason": "completed"}
	end := "completed"
	if !finished {
		result = object{"subtype": "error_during_execution", "is_error": true, "errors": none, "terminal_reason": "aborted_streaming"}
		assistant["aborted"], result["stop_reason"], end = true, nil, "cancelled"
	}
	c.emit("assistant", answering(in, assistant))
	c.event(object{"type": "content_block_stop", "index": 0}, object{})
	c.event(object{"type": "message_delta", "delta": object{"stop_reason": result["stop_reason"], "stop_sequence": nil}, "usage": usage}, object{})
	c.event(object{"type": "message_stop"}, object{})
	if !finished {
		c.emit("user", object{"parent_tool_use_id": nil, "message": object{"role": "user",
			"content": []object{{"type": "text", "text": "[Request interrupted by user]"}}}})
	}
	took := time.Since(begin).Milliseconds()
	maps.Copy(result, object{"duration_ms": took, "duration_api_ms": took, "num_turns": 1, "total_cost_usd": 0, "usage": usage,
		"permission_denials": none, "modelUsage": object{model: object{"inputTokens": 2000, "outputTokens": s.n,
			"cacheReadInputTokens": 0, "cacheCreationInputTokens": 0, "webSearchRequests": 0, "costUSD": 0,
			"contextWindow": 200000, "maxOutputTokens": 32000}}})
	c.interrupted.Store(false)
	c.emit("result", answering(in, result))
	c.lifecycle(in, end)
	c.advance(-1)
}

// advance counts prompts in and out, and reports going from idle to running and back.
func (c *claude) advance(by int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.unfinished == 0 {
		c.interrupted.Store(false)
		c.state("running")
	}
	if c.unfinished += by; c.unfinished == 0 {
		c.state("idle")
	}
}

// deltas streams the reply, one write per delta. It builds the lines by hand
// so that the stand-in takes little of the machine from the host.
func (c *claude) deltas(s script) (reply string, finished bool) {
	session, _ := json.Marshal(c.session)
	suffix := `"}},"session_id":` + string(session) + `,"parent_tool_use_id":null,"uuid":"` + newUUID()[:24]
	text := make([]byte, 0, s.n*s.size)
	var line []byte
	begin := time.Now()
	for seq := range s.n {
		if s.rate > 0 {
			time.Sleep(time.Until(begin.Add(s.due(seq))))
		}
		if c.interrupted.Load() {
			return string(text), false
		}
		text = s.appendDelta(text, seq, time.Now())
		if c.partial {
			line = append(line[:0], `{"type":"stream_event","event":{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"`...)
			line = append(append(line, text[len(text)-s.size:]...), suffix...)
			line = fmt.Appendf(line, `%012x","api_message_id":"%s"}`+"\n", seq, c.messageID)
			os.Stdout.Write(line)
		}
		if seq+1 == s.die {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		}
	}
	return string(text), true
}

// promptText joins a user message's text, given as a string or as blocks.
func promptText(message json.RawMessage) string {
	var m struct{ Content any }
	_ = json.Unmarshal(message, &m)
	text, _ := m.Content.(string)
	blocks, _ := m.Content.([]any)
	for _, block := range blocks {
		fields, _ := block.(object)
		part, _ := fields["text"].(string)
		text += part + "\n"
	}
	return text
}

func newUUID() string {
	var b [16]byte
	rand.Read(b[:])
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
