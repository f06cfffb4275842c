// Package bridge tests `acpmux-actors acp` as editors meet it, and holds all it sends to the official schema.
package bridge

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/test/internal/journal"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestMain(m *testing.M) { os.Exit(rig.Main(m)) }

// installed returns the path of a pinned tool, or skips the test.
func installed(t *testing.T, path string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("..", "..", ".tools", path))
	require.NoError(t, err)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("needs %s, which `make test` installs", path)
	}
	return path
}

const sdk = "acp/node_modules/@agentclientprotocol/sdk"

// assertStandard holds an agent's messages to the schema, each to the definition for its own method.
func assertStandard(t *testing.T, sent, received []rig.Value) {
	t.Helper()
	path, compiler := installed(t, sdk+"/schema/v1/schema.json"), jsonschema.NewCompiler()
	results := map[string]string{
		"initialize": "Initialize", "session/new": "NewSession", "session/load": "LoadSession", "session/resume": "ResumeSession",
		"session/list": "ListSessions", "session/close": "CloseSession", "session/delete": "DeleteSession", "session/prompt": "Prompt",
		"session/set_mode": "SetSessionMode", "session/set_config_option": "SetSessionConfigOption",
	}
	params := map[string]string{
		"session/update": "SessionNotification", "session/request_permission": "RequestPermissionRequest", "$/cancel_request": "CancelRequestNotification",
	}
	unanswered := map[string]string{}
	for _, request := range sent {
		if request.Has("method") && request.Has("id") {
			unanswered[request.At("id").String()] = request.Str("method")
		}
	}
	check := func(pointer string, value rig.Value) {
		schema, err := compiler.Compile(path + pointer)
		require.NoError(t, err, "%.300s", value)
		instance, err := jsonschema.UnmarshalJSON(strings.NewReader(value.String()))
		require.NoError(t, err)
		assert.NoError(t, schema.Validate(instance), "%.500s", value)
	}
	for _, message := range received {
		check("", message)
		id := message.At("id").String()
		switch {
		case message.Has("method"):
			check("#/$defs/"+params[message.Str("method")], message.At("params"))
			continue
		case message.Has("error"):
			check("#/$defs/Error", message.At("error"))
		default:
			check("#/$defs/"+results[unanswered[id]]+"Response", message.At("result"))
		}
		delete(unanswered, id)
	}
}

// editor drives one bridge.
type editor struct {
	t        *testing.T
	rig      *rig.Rig
	cmd      *exec.Cmd
	in       io.WriteCloser
	sent     []rig.Value
	received journal.Journal[rig.Value]
	// stall stops the reading of the bridge's output until the channel sent is closed.
	stall chan chan struct{}
	// running ends with that output.
	running context.Context
}

func startEditor(t *testing.T, r *rig.Rig, args ...string) *editor {
	t.Helper()
	installed(t, sdk)
	e := &editor{t: t, rig: r, stall: make(chan chan struct{}, 1)}
	e.cmd = exec.CommandContext(context.WithoutCancel(t.Context()), rig.Binary(), append([]string{"acp", "-m", r.Harness}, args...)...)
	e.cmd.Env, e.cmd.Dir, e.cmd.Stderr = r.Env, r.Work, t.Output()
	out, err := e.cmd.StdoutPipe()
	require.NoError(t, err)
	e.in, err = e.cmd.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, e.cmd.Start())
	running, ended := context.WithTimeout(context.WithoutCancel(t.Context()), rig.Patience)
	e.running = running
	go func() {
		defer ended()
		e.read(out)
	}()
	t.Cleanup(func() {
		e.quit()
		assertStandard(t, e.sent, e.received.All())
	})
	e.call("initialize", `{"protocolVersion":1}`)
	return e
}

func (e *editor) read(out io.Reader) {
	for lines := bufio.NewReader(out); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			assert.Empty(e.t, line)
			return
		}
		var message rig.Value
		assert.NoError(e.t, message.UnmarshalJSON(line))
		e.received.Add(message)
		select {
		case resume := <-e.stall:
			<-resume
		default:
		}
	}
}

func (e *editor) quit() {
	if e.cmd.ProcessState == nil {
		_ = e.in.Close()
		<-e.running.Done()
		if !assert.ErrorIs(e.t, e.running.Err(), context.Canceled, "the bridge outlived its editor") {
			_ = e.cmd.Process.Kill()
		}
		assert.NoError(e.t, e.cmd.Wait())
	}
}

func (e *editor) write(format string, args ...any) {
	line := fmt.Appendf(nil, `{"jsonrpc":"2.0",`+format+"}\n", args...)
	e.sent = append(e.sent, rig.Decode[rig.Value](e.t, line))
	_, err := e.in.Write(line)
	require.NoError(e.t, err)
}

func (e *editor) send(method, params string, args ...any) int {
	id := len(e.sent)
	e.write(`"id":%d,"method":%q,"params":%s`, id, method, fmt.Sprintf(params, args...))
	return id
}

// await returns the first message that holds the JSON given.
func (e *editor) await(format string, args ...any) rig.Value {
	e.t.Helper()
	want := rig.Decode[rig.Value](e.t, fmt.Appendf(nil, format, args...))
	message, ok := e.received.Await(e.running, func(m rig.Value) bool { return m.Contains(want) })
	all := e.received.All()
	require.True(e.t, ok, "no %s came; the last were %.400s", want, all[max(0, len(all)-8):])
	return message
}

func (e *editor) reply(id int) rig.Value {
	e.t.Helper()
	message, ok := e.received.Await(e.running, func(m rig.Value) bool { return !m.Has("method") && m.Is("id", id) })
	require.True(e.t, ok, "no reply to %s", e.sent[id])
	return message
}

func (e *editor) call(method, params string, args ...any) rig.Value {
	e.t.Helper()
	reply := e.reply(e.send(method, params, args...))
	require.True(e.t, reply.Has("result"), "%s", reply)
	return reply.At("result")
}

func (e *editor) create() string {
	e.t.Helper()
	return e.call("session/new", `{"cwd":%q,"mcpServers":[]}`, e.rig.Work).Str("sessionId")
}

func (e *editor) load(id string) rig.Value {
	e.t.Helper()
	return e.call("session/load", `{"sessionId":%q,"cwd":%q,"mcpServers":[]}`, id, e.rig.Work)
}

func (e *editor) prompt(id, text string) int {
	return e.send("session/prompt", `{"sessionId":%q,"prompt":[{"type":"text","text":%q}]}`, id, text)
}

func (e *editor) stopReason(prompt int) string {
	e.t.Helper()
	return e.reply(prompt).Str("result.stopReason")
}

func (e *editor) cancel(id string) {
	e.write(`"method":"session/cancel","params":{"sessionId":%q}`, id)
}

func (e *editor) permission() rig.Value {
	e.t.Helper()
	return e.await(`{"method":"session/request_permission"}`)
}

func (e *editor) choose(request rig.Value, option string) {
	e.write(`"id":%s,"result":{"outcome":{"outcome":"selected","optionId":%q}}`, request.At("id"), option)
}

func (e *editor) sees(text string) {
	e.t.Helper()
	var reply strings.Builder
	_, ok := e.received.Await(e.running, func(m rig.Value) bool {
		reply.WriteString(strings.Join(chunks([]rig.Value{m}, agentChunk), ""))
		return strings.Contains(reply.String(), text)
	})
	require.True(e.t, ok, "no %q in %q", text, &reply)
}

const agentChunk = "agent_message_chunk"

func (e *editor) text() string { return strings.Join(chunks(e.received.All(), agentChunk), "") }

func (e *editor) prompts() []string { return chunks(e.received.All(), "user_message_chunk") }

func (e *editor) count(method string) (n int) {
	for _, m := range e.received.All() {
		if m.Is("method", method) {
			n++
		}
	}
	return n
}

func chunks(messages []rig.Value, kind string) (texts []string) {
	for _, m := range messages {
		if m.Is("params.update.sessionUpdate", kind) {
			texts = append(texts, m.Str("params.update.content.text"))
		}
	}
	return texts
}
