package runner

import (
	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/tools"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
)

// fromTools is a message of a lead's tools for its agent.
type fromTools struct {
	mail.Quiet
	message jsonx.Raw
}

// hostTools serves a lead's tools beside its translator, so that a call lasts as long as the agent and not as the daemon.
func (r *Runner) hostTools(caller *tools.Caller, report func(any)) {
	if _, hosts := r.translator.(agent.ToolHost); hosts && caller != nil {
		r.tools = tools.Host(*caller, func(message jsonx.Raw) { report(&fromTools{message: message}) }, report)
	}
}

func (r *Runner) passToTools() {
	for _, message := range r.out.ToTools {
		if !r.tools.Give(message) {
			r.out.Emit(agent.Noise{Text: "The agent sent its tools more messages than they could read, and one was dropped"})
		}
	}
}

func (r *Runner) closeTools() {
	if r.tools != nil {
		r.tools.Close()
	}
}
