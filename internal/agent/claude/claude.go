// Package claude translates between a chat and Claude Code's stream-json protocol.
//
// It does no I/O and reads no clock, so recordings of the real program can be
// replayed through it. Only the ids it makes up are random.
package claude

import (
	"bytes"

	"github.com/google/uuid"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

type translator struct {
	launch agent.Launch
	// sessionID is the conversation that the process is told to keep.
	sessionID string
	startup   startup
	settings  settings
	reported  reported
	limits    limits
	requests  requests

	// prompt is the one that awaits its ending, if any.
	prompt    *prompt
	turn      turn
	steers    steers
	release   release
	gauge     gauge
	meter     meter
	allowance ceiling
	// lifecycle is set once this Claude Code has shown that it reports on each message.
	lifecycle bool
	// mark is the conversation's latest assistant frame.
	mark   string
	stream stream
	// contextTokens is the size of the conversation, as of the latest model call.
	contextTokens tokens

	calls map[string]openCall
	asks  map[string]ask
	// forms are the questions of MCP servers that wait for the person.
	forms map[string]*form
	// toolCalls maps the id of each request that a lead's tools have yet to answer to that of its frame.
	toolCalls map[string]string
	// traced are the unknown kinds that have been seen, and failedHooks the hooks that have been said to fail.
	traced, failedHooks once
	// subagents are in the order of their calls.
	subagents []*subagent
}

// New returns the translator for one Claude Code process.
func New(launch agent.Launch) agent.Translator {
	t := &translator{
		launch:    launch,
		sessionID: launch.Resume,
		settings:  launchSettings(launch),
		requests:  requests{waiting: map[string]func(reply, *agent.Output){}},
		meter:     meter{counted: totals{}},
		calls:     map[string]openCall{},
		asks:      map[string]ask{},
		forms:     map[string]*form{},
		toolCalls: map[string]string{},
	}
	// Never an id tried before: a process killed early leaves one that can be neither resumed nor used again.
	if launch.Resume == "" || launch.Fork {
		t.sessionID = uuid.NewString()
	}
	return t
}

func (t *translator) Send(command agent.Command, out *agent.Output) {
	switch c := command.(type) {
	case agent.Prompt:
		t.sendPrompt(c, out)
	case agent.Allow:
		t.allow(c, out)
	case agent.Steer:
		t.sendSteer(c, out)
	case agent.Withdraw:
		t.withdraw(c, out)
	case agent.SendNow:
		t.sendNow(c, out)
	case agent.MeasureContext:
		t.measureContext(out)
		t.countTimers(out)
	case agent.Reconnect:
		t.reconnect(c, out)
	case agent.ListServers:
		t.listServers(out)
	case agent.StopSubagent:
		t.stopSubagent(c, out)
	case agent.Cancel:
		t.cancel(out)
	case agent.Decide:
		t.decide(c, out)
		t.fillIn(c, out)
	case agent.SetGrants:
		t.setGrants(c.Grants, out)
	case agent.SetMode:
		t.setMode(c, out)
	case agent.SetModel:
		t.setModel(c, out)
	case agent.SetConfig:
		t.setConfig(c, out)
	}
}

func (t *translator) Read(line []byte, out *agent.Output) {
	if t.startup.phase != serving {
		t.readWhileStarting(line, out)
	} else if kind, text, ok := scanDelta(line); ok {
		t.streamed(kind, text, out)
	} else {
		t.decode(line, out)
	}
}

func noise(line []byte, out *agent.Output) {
	switch {
	case bytes.Contains(line, []byte(`"control_response"`)): // replies hold servers' settings and the raw context
		out.Emit(agent.Noise{Text: "Claude Code sent a reply that could not be read"})
	case len(bytes.TrimSpace(line)) > 0:
		out.Emit(agent.Noise{Text: string(line)})
	}
}

// lenient decodes a part whose shape varies. What has another shape reads as absent, and the frame around it still counts.
func lenient[T any](data []byte) T {
	var v, absent T
	if len(data) == 0 || jsonx.Unmarshal(data, &v) != nil {
		return absent
	}
	return v
}

// update emits an ACP session update: the chat's own, or that of the subagent which the call parent started.
func (t *translator) update(kind string, body jsonx.Object, parent string, out *agent.Output) {
	body["sessionUpdate"] = kind
	out.Emit(t.tagged(agent.Update{Kind: kind, Body: jsonx.Must(body)}, parent))
}

func (t *translator) tagged(u agent.Update, parent string) agent.Update {
	if parent != "" {
		u.Subagent = t.subagentID(parent)
		u.Meta = jsonx.Must(jsonx.Object{"acpmux": jsonx.Object{"subagent": u.Subagent}})
	}
	return u
}
