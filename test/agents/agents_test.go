// Package agents runs one table of behaviours through the daemon, on every real agent.
// Each agent is found on PATH, with no harness in the config.
package agents

import (
	"os"
	"slices"
	"testing"

	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestMain(m *testing.M) { os.Exit(rig.Main(m)) }

// harness is a real agent, and what it can do.
type harness struct {
	id                            string
	steers, withdraws, reconnects bool
	// own are the behaviours that only this agent has.
	own []behaviour
}

var claude = harness{id: "claude", steers: true, withdraws: true, reconnects: true, own: []behaviour{
	{"fork", forksAConversation},
	{"workflow", runsAWorkflow},
}}

var harnesses = []harness{
	claude,
	{id: "codex", steers: true},
	{id: "gemini"},
	{id: "opencode"},
}

// scene is one chat on one harness.
type scene struct {
	harness
	rig    *rig.Rig
	client *rig.Client
	chat   *rig.Chat
}

type behaviour struct {
	name  string
	check func(*testing.T, scene)
}

// The behaviours of a harness share a chat, since an agent takes seconds to start. Each also runs alone.
var behaviours = []behaviour{
	{"prompt", answersAPrompt},
	{"attachment", getsAFileByItsPath},
	{"commands", hasItsCommandsCompleted},
	{"allowed tool", runsAnAllowedTool},
	{"rejected tool", skipsARejectedTool},
	{"cancel", cancelsATurn},
	{"cancel while asking", cancelsWhileAsking},
	{"model error", failsOnAModelError},
	{"queue", runsQueuedPromptsInOrder},
	{"steer", steersOrQueues},
	{"withdraw", withdrawsOrSaysNo},
	{"mcp reconnect", reconnectsOrSaysNo},
	{"lead", leadsAHelper},
	{"agent killed", resumesAfterItsAgentIsKilled},
	{"agent killed in a turn", failsTheTurnOfAKilledAgent},
	{"daemon restarted in a turn", goesOnThroughARestart},
	{"daemon and keeper killed", resumesAfterTheHostIsKilled},
	{"spend", countsATurnsOwnTokens},
}

func TestBehaviour(t *testing.T) {
	for _, h := range harnesses {
		t.Run(h.id, func(t *testing.T) { behaves(t, h, rig.Agent(t, h.id)) })
	}
	t.Run("old claude", func(t *testing.T) { behaves(t, claude, rig.OldClaude(t)) })
}

func behaves(t *testing.T, h harness, r *rig.Rig) {
	r.Up().Create(messages.ChatOptions{Name: "a", Lead: true}, r.MCPServer("db", rig.Healthy))
	for _, b := range slices.Concat(behaviours, h.own) {
		passed := t.Run(b.name, func(t *testing.T) {
			r.ReportTo(t)
			client := r.Dial()
			b.check(t, scene{h, r, client, client.Follow("a")})
		})
		if !passed {
			return
		}
	}
}
