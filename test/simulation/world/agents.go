package main

import (
	"bytes"
	"io"
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/test/chaos"
	"github.com/acpmux-actors/acpmux-actors/test/chaos/cast"
	"github.com/acpmux-actors/acpmux-actors/test/simulation/machine"
)

// agent takes the notes of one process, and meddles with its answers.
type agent struct {
	*world
	process *machine.Process
	speech  chaos.Speech
	text    []byte
	// held is an answer that the next line is to overtake.
	held []byte
}

func chatOf(p *machine.Process) string { return config.Getenv(p.Env, "ACPMUX_SESSION_ID") }

func (w *world) runDemo(p *machine.Process) int {
	a := w.newAgent(p)
	return cast.PlayDemo(p.Terminated(), a, a.surroundings())
}

func (w *world) runACP(p *machine.Process) int {
	a := w.newAgent(p)
	cast.PlayACP(a, a.surroundings())
	return 0
}

func (w *world) newAgent(p *machine.Process) *agent {
	w.story.tell("chat %s gets the agent %d", chatOf(p), p.PID)
	for _, other := range running(cast.DemoProgram, cast.ACPProgram) {
		if other != p && chatOf(other) == chatOf(p) {
			w.abort(oneAgent, "chat %s has the agents %d and %d", chatOf(p), other.PID, p.PID)
		}
	}
	a := &agent{world: w, process: p, speech: chaos.Speech{PID: p.PID, Ends: map[string]int{}, SpentBy: map[string]float64{}}}
	w.agents = append(w.agents, a)
	return a
}

func (a *agent) surroundings() cast.Process {
	p := a.process
	return cast.Process{
		Args: p.Argv[3:], Getenv: func(name string) string { return config.Getenv(p.Env, name) },
		Stdin: p.Stdin, Stdout: &cast.LineTap{Each: a.write}, Stderr: struct{ io.Writer }{p.Stderr}, Exit: machine.Exit,
	}
}

// isAnswer knows the reply to a request of the daemon in either protocol.
func isAnswer(line []byte) bool {
	return bytes.Contains(line, []byte(`"type":"control_response"`)) || bytes.Contains(line, []byte(`"jsonrpc"`)) && !bytes.Contains(line, []byte(`"method"`))
}

func (a *agent) write(line []byte) {
	switch chat := chatOf(a.process); {
	case !isAnswer(line):
	case a.goesOff(repeatedAnswer, chat):
		again := slices.Clone(line)
		time.AfterFunc(upTo(time.Second), func() { _, _ = a.process.Stdout.Write(again) })
	case a.held == nil && a.goesOff(reorderedAnswer, chat):
		a.held = slices.Clone(line)
		time.AfterFunc(upTo(time.Second), a.letGo)
		return
	}
	_, _ = a.process.Stdout.Write(line) // a keeper that has gone ends the agent
	a.letGo()
}

func (a *agent) letGo() {
	if held := a.held; held != nil {
		a.held = nil
		_, _ = a.process.Stdout.Write(held)
	}
}

// Read and the methods after it implement [cast.Notes].
func (a *agent) Read(prompt string) {
	if prompt != "" {
		a.story.tell("the agent %d reads %s", a.process.PID, prompt)
		a.seen.Reads[prompt]++
	}
}

func (a *agent) Called(prompt, tool string) {
	a.story.tell("the agent %d calls %s for %s", a.process.PID, tool, prompt)
	a.seen.Calls[chaos.Call{PromptID: prompt, Tool: tool}]++
}

func (a *agent) Heard(answer string) { a.seen.Heard[answer]++ }
func (a *agent) Says(text string)    { a.text = append(a.text, chaos.Unbroken(text)...) }
func (a *agent) Spent(usd float64)   { a.speech.SpentUSD = usd }

func (a *agent) Ends(prompt string) {
	if prompt != "" {
		a.speech.Ends[prompt], a.speech.SpentBy[prompt] = len(a.text), a.speech.SpentUSD
	}
}
