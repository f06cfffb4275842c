package harness

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/runner"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// local is the custody of an agent that ends with the daemon.
type local struct {
	runner runner.Runner
	// name, unless empty, stands for the one that the agent does not give.
	name string
}

func (l *local) receive(_ actor.Context, message any) *mail.AgentSaid {
	switch msg := message.(type) {
	case *mail.Tell:
		l.runner.Tell(msg.Command)
	case *mail.Credit:
		l.runner.Credit(msg.Bytes)
	case *mail.Drain:
		l.runner.Stop()
	default:
		l.runner.Handle(msg)
	}
	return l.flush()
}

func (l *local) flush() *mail.AgentSaid {
	events, credit := l.runner.Flush()
	if len(events) == 0 && credit == 0 {
		return nil
	}
	for i, event := range events {
		if ready, ok := event.(agent.Ready); ok && l.name != "" {
			ready.AgentInfo = &messages.Implementation{Name: l.name}
			events[i] = ready
		}
	}
	said := &mail.AgentSaid{Events: events}
	if credit > 0 {
		said.Credit = &mail.Credit{Bytes: credit}
	}
	return said
}

func (l *local) release() { l.runner.Reap() }
