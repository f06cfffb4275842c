package demo

import (
	"fmt"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// write sends bytes to stdout. Nothing is written once the agent must exit.
func (a *agent) write(data []byte) {
	select {
	case <-a.done:
		a.exit(statusTerminated)
	default:
	}
	if a.status != nil {
		return
	}
	if _, err := a.stdout.Write(data); err != nil {
		a.exit(1)
	}
}

func (a *agent) warn(format string, args ...any) {
	_, _ = fmt.Fprintf(a.stderr, format+"\n", args...)
}

// send writes a frame as it is.
func (a *agent) send(frame object) { a.write(append(jsonx.Must(frame), '\n')) }

// emit writes a frame of the conversation, with a new uuid unless it has one.
func (a *agent) emit(kind string, frame object) {
	frame["type"], frame["session_id"] = kind, a.conversation.id
	if frame["uuid"] == nil {
		frame["uuid"] = newID()
	}
	a.send(frame)
}

func (a *agent) system(subtype string, frame object) {
	frame["subtype"] = subtype
	a.emit("system", frame)
}

func (a *agent) user(content any, frame object) {
	frame["message"], frame["parent_tool_use_id"] = object{"role": "user", "content": content}, nil
	a.emit("user", frame)
}

func (a *agent) echo(p prompt) {
	if !a.replay {
		return
	}
	frame := object{"isReplay": true}
	if p.uuid != "" {
		frame["uuid"] = p.uuid
	}
	a.user(p.content, frame)
}

func (a *agent) lifecycle(state string, prompts ...prompt) {
	for _, id := range uuidsOf(prompts) {
		a.emit("command_lifecycle", object{"command_uuid": id, "state": state})
	}
}

func (a *agent) setState(state string) {
	if a.stateEvents && state != a.state {
		a.system("session_state_changed", object{"state": state})
	}
	a.state = state
}

func textBlock(text string) object { return object{"type": "text", "text": text} }
