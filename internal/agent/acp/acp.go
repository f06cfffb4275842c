// Package acp translates between a chat and any agent that speaks version 1 of the Agent Client Protocol.
//
// It relays raw JSON, so what it does not know of an update still reaches the log.
package acp

import (
	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
)

// New returns the translator for one process. loginHint is a sentence on how to log its agent in.
func New(launch agent.Launch, loginHint string) agent.Translator {
	return newTranslator(launch, loginHint)
}

func newTranslator(launch agent.Launch, loginHint string) *translator {
	return &translator{
		launch: launch, loginHint: loginHint,
		calls: map[int]call{}, asked: map[string]jsonx.Raw{}, tools: map[string]toolLabel{},
	}
}

type translator struct {
	// launch follows the changes of settings, so that a session can be opened again as it was.
	launch    agent.Launch
	loginHint string
	peer      peer
	sessionID string
	opening   opening
	// served is set from Ready on.
	served   bool
	settings settings
	turn     *turn
	reported agent.Conversation
	chunks   []chunkShape
	// sessionUSD is what the session was last said to have cost, if it was.
	sessionUSD *float64

	// lastID numbers both our requests and the keys of permissions.
	lastID int
	calls  map[int]call
	// asked holds the JSON-RPC id of each open permission request, by key.
	asked map[string]jsonx.Raw
	tools map[string]toolLabel
}

func (t *translator) Plan() agent.Plan { return agent.Plan{} }

// Send passes over Allow, MeasureContext, ListServers and SetGrants, for which ACP has no request.
func (t *translator) Send(command agent.Command, out *agent.Output) {
	switch c := command.(type) {
	case agent.Prompt:
		t.prompt(c, out)
	case agent.Steer:
		t.steer(c, out)
	case agent.Withdraw:
		if t.turn != nil && t.turn.steers[c.PromptID] {
			out.Emit(agent.SteerFate{PromptID: c.PromptID, Fate: agent.Kept})
		}
	case agent.Cancel:
		t.cancel(out)
	case agent.Decide:
		t.decide(c, out)
	case agent.SetMode:
		t.setMode(c.ModeID, t.answer(c.Key, false), out)
	case agent.SetModel:
		t.setModel(c.ModelID, t.answer(c.Key, false), out)
	case agent.SetConfig:
		t.setConfig(c.ConfigID, c.Value, t.answer(c.Key, true), out)
	case agent.SendNow:
		out.Emit(agent.Answered{Key: c.Key, Err: rpcerr.Refused("steer.unsupported", "an ACP agent cannot be made to read a steer at once")})
	case agent.Reconnect:
		out.Emit(agent.Answered{Key: c.Key, Err: rpcerr.Refused("mcp.unsupported", "an ACP agent cannot reconnect MCP servers")})
	case agent.StopSubagent:
		out.Emit(agent.Answered{Key: c.Key, Err: rpcerr.Refused("workflows.unsupported", "an ACP agent cannot stop one subagent; cancel the turn")})
	}
}

func (t *translator) Read(line []byte, out *agent.Output) {
	if t.opening.phase == open {
		if update, ok := t.scanChunk(line); ok {
			t.emitUpdate(update, out)
			return
		}
	}
	t.decode(line, out)
}
