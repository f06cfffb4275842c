package acp

import (
	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Probe returns a translator that greets an agent and opens no session. Its [agent.Ready] takes no commands.
func Probe(loginHint string) agent.Translator { return probe{newTranslator(agent.Launch{}, loginHint)} }

type probe struct{ *translator }

func (p probe) Start(out *agent.Output) {
	p.initialize(func(_ jsonx.Raw, err *messages.Error, out *agent.Output) {
		if err != nil {
			out.Emit(agent.StartFailed{Err: err})
		} else {
			out.Emit(agent.Ready{AgentInfo: p.peer.info})
		}
	}, out)
}
