package runner

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/acp"
	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
)

// Probe waits for an ACP agent's greeting, and ends it. It returns what the agent calls itself, if anything.
func Probe(ctx context.Context, process proc.Process, loginHint string) (string, error) {
	defer process.Close()
	defer context.AfterFunc(ctx, process.Stop)()
	var stderr string
	reading := routine.Start(func() { stderr = readStderr(process.Stderr(), func(any) {}) })

	name, err := greet(acp.Probe(loginHint), process)
	late := ctx.Err() != nil
	process.Stop()
	process.Wait()
	if errors.Is(err, errSilent) {
		if late {
			err = context.Cause(ctx)
		}
		routine.Wait(reading)
		if words := strings.Join(strings.Fields(stderr), " "); words != "" {
			err = fmt.Errorf("%w: %.400s", err, words)
		}
	}
	return name, err
}

var errSilent = errors.New("it ended without an answer")

func greet(translator agent.Translator, process proc.Process) (string, error) {
	var out agent.Output
	translator.Start(&out)
	stdout := bufio.NewScanner(process.Stdout())
	stdout.Buffer(nil, maxLine)
	for {
		_, _ = process.Stdin().Write(out.Stdin) // a failure shows as the exit that caused it
		out = agent.Output{}
		if !stdout.Scan() {
			return "", errSilent
		}
		translator.Read(stdout.Bytes(), &out)
		for _, event := range out.Events {
			switch e := event.(type) {
			case agent.StartFailed:
				return "", e.Err
			case agent.Ready:
				if e.AgentInfo == nil {
					return "", nil
				}
				return strings.TrimSpace(e.AgentInfo.Name + " " + e.AgentInfo.Version), nil
			}
		}
	}
}
