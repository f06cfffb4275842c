package config

import (
	"cmp"
	"fmt"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// knownAgent is an ACP agent that needs no configuration. Its id is also its family.
type knownAgent struct {
	id, name, program string
	args              []string
	npm, login        string
}

func knownAgents() []knownAgent {
	return []knownAgent{
		{"codex", "Codex", "codex-acp", nil, "@agentclientprotocol/codex-acp", "Run `codex login` in a terminal, or set OPENAI_API_KEY in the harness's env."},
		{"gemini", "Gemini CLI", "gemini", []string{"--acp"}, "@google/gemini-cli", "Run `gemini` in a terminal and sign in, or set GEMINI_API_KEY in the harness's env."},
		{"opencode", "OpenCode", "opencode", []string{"acp"}, "opencode-ai", "Run `opencode auth login` in a terminal."},
	}
}

func knownAs(id string) knownAgent {
	for _, known := range knownAgents() {
		if known.id == id {
			return known
		}
	}
	return knownAgent{}
}

func programOf(id string) string { return cmp.Or(knownAs(id).program, id) }

// installHintFor is empty for an id that is not built in.
func installHintFor(id string) string {
	if id == claude {
		return installClaude
	}
	if known := knownAs(id); known.id != "" {
		return fmt.Sprintf("Install %s with `npm install -g %s`.", known.name, known.npm)
	}
	return ""
}

// LoginHint is a sentence on how to log an ACP agent in.
func LoginHint(h messages.Harness) string {
	return cmp.Or(knownAs(complete(h).Family).login, "Run the agent in a terminal and log in there, or set its API key in the harness's env.")
}
