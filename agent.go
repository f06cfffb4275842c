package acpmux

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Agent is an agent that runs in the host's process, in place of a program. See [Config.Agents].
type Agent struct {
	// Kind is the protocol that it speaks: [messages.KindACP] (the default), or [messages.KindClaude] for stream-json.
	Kind string
	// Run is one life of the agent, in a goroutine of its own. It reads one JSON message a line from in, and writes the
	// same to out. It must return when ctx or in ends. An error or a panic counts as a program's exit with that message.
	Run func(ctx context.Context, launch Launch, in io.Reader, out io.Writer) error
}

// Launch is what a program would have been started with.
type Launch struct {
	// Chat is the chat's id, and Cwd its folder.
	Chat, Cwd string
	// Args are Claude Code's flags, such as --resume, for an agent that speaks stream-json.
	Args []string
	// Env holds NAME=value, and the last entry for a name wins.
	Env []string
}

// withAgents gives each of the host's agents a harness. Its family is its own, so that it passes for no other agent.
func (c *Config) withAgents() (map[string]messages.Harness, map[string]mail.Agent) {
	harnesses, agents := map[string]messages.Harness{}, map[string]mail.Agent{}
	maps.Copy(harnesses, c.Harnesses)
	for id, agent := range c.Agents {
		h := harnesses[id]
		h.Kind, h.Family, h.Argv = cmp.Or(agent.Kind, h.Kind), cmp.Or(h.Family, id), nil
		harnesses[id] = h
		agents[id] = func(ctx context.Context, chatID string, spec proc.Spec, in io.Reader, out io.Writer) error {
			if agent.Run == nil {
				return fmt.Errorf("Config.Agents[%q] has no Run", id)
			}
			return agent.Run(ctx, Launch{Chat: chatID, Cwd: spec.Dir, Args: spec.Argv, Env: spec.Env}, in, out)
		}
	}
	return harnesses, agents
}
