// Package agent is the language between a chat and its agent, whatever protocol that speaks.
//
// A chat sends commands and hears events. A [Translator] turns them into the
// agent's own lines and back, and does no I/O.
package agent

import (
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

// Launch is what one agent process is started with.
type Launch struct {
	// Chat is the chat's id.
	Chat string
	// Name is the chat's name at this moment.
	Name string
	Cwd  string
	// PrivateDir is a folder that only this user can read, for [Plan.Files].
	PrivateDir string
	// Resume is the conversation to go on with. Empty starts a new one.
	Resume string
	// Fork goes on with a copy of Resume, cut at the mark ForkAt if that is set.
	Fork   bool
	ForkAt string
	// Settings apply before [Ready].
	record.Settings
	Grants []record.Grant
	// Timers is how many the chat last knew of.
	Timers int
	// MCPServers are ACP McpServer objects.
	MCPServers []jsonx.Raw
}

// Plan is what a translator adds to the harness's command.
type Plan struct {
	Args []string
	// Env holds NAME=value defaults, which the environment overrides.
	Env []string
	// Files are written before the start, by path, so that secrets stay off the command line.
	Files map[string][]byte
}

// A Translator speaks for one process, from its start to its end.
type Translator interface {
	Plan() Plan
	// Start is called once the process runs. [Ready], [ResumeFailed] or [StartFailed] follows, unless it exits.
	Start(out *Output)
	// Send is called only after [Ready].
	Send(command Command, out *Output)
	// Read takes one line of the agent's stdout, without its end. The line is only valid during the call.
	Read(line []byte, out *Output)
}

// Output collects what a translator has to say, in order.
type Output struct {
	// Stdin is written to the agent.
	Stdin []byte
	// Events go to the chat.
	Events []Event
	// ToTools holds JSON-RPC messages for the [ToolServer].
	ToTools []jsonx.Raw
	// Quit ends a process that is of no more use.
	Quit bool
}

// Write adds v to the agent's input as one line of JSON.
func (o *Output) Write(v any) { o.Stdin = append(append(o.Stdin, jsonx.Must(v)...), '\n') }

// Emit adds an event.
func (o *Output) Emit(e Event) { o.Events = append(o.Events, e) }
