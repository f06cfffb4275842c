// Package cast has the agents and the people that play in a run, be it on real processes or in the simulator.
package cast

import (
	"bytes"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// The first argument of each agent's program.
const (
	DemoProgram = "chaos-agent"
	ACPProgram  = "chaos-acp"
)

// PromptID is what each prompt's text starts with.
var PromptID = regexp.MustCompile(`prompt-\d+-\d+-id`)

// TaskOpening begins a script whose prompt id no user has chosen.
const TaskOpening = "task: "

// AnswerID is what a helper's reply consists of. No two are the same.
var AnswerID = regexp.MustCompile(`answer-\d+-\d+-id`)

// Process is what an agent has of the one that it runs in.
type Process struct {
	Args           []string
	Getenv         func(string) string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Exit does not return.
	Exit func(status int)
}

// Notes are what one process has really done, whatever the daemon has heard of it.
type Notes interface {
	Read(prompt string)
	// Called is noted after the call has been written out. The daemon cannot know of one before that.
	Called(prompt, tool string)
	// Heard has a helper's answer.
	Heard(answer string)
	// Says, Spent and Ends are noted before the agent writes a delta, its cost so far, or the end of a prompt's turn.
	Says(text string)
	Spent(usd float64)
	Ends(prompt string)
}

func noteCall(n Notes, prompt, tool string) {
	if prompt != "" {
		n.Called(prompt, tool)
	}
}

// noteAnswers notes the helpers' answers in a line of an agent's input, unless that asks for one.
func noteAnswers(n Notes, line []byte) {
	if !bytes.Contains(line, []byte(TaskOpening)) {
		for _, answer := range AnswerID.FindAll(line, -1) {
			n.Heard(string(answer))
		}
	}
}

// Harnesses fall back in pairs, so that a chat fails over again and again. Only the mixed pair cannot resume each other's conversations.
func Harnesses(self, dir string) map[string]messages.Harness {
	stream := func(fallback string) messages.Harness {
		return messages.Harness{Kind: messages.KindClaude, Argv: []string{self, DemoProgram, dir}, Fallback: fallback}
	}
	acp := func(fallback string) messages.Harness {
		return messages.Harness{Kind: messages.KindACP, Argv: []string{self, ACPProgram, dir}, Fallback: fallback}
	}
	return map[string]messages.Harness{
		"acp":      acp(""),
		"stream-a": stream("stream-b"), "stream-b": stream("stream-a"),
		"acp-a": acp("acp-b"), "acp-b": acp("acp-a"),
		"mixed-a": stream("mixed-b"), "mixed-b": acp("mixed-a"),
	}
}

// scriptOf finds the prompt in a message. Like a model, an agent does not act on one that is only quoted, in a recap
// or where it is told to go on: the id is then empty.
func scriptOf(blocks []messages.Block) (id, script string) {
	goesOn := slices.ContainsFunc(blocks, func(b messages.Block) bool { return strings.HasPrefix(b.Text, agent.GoOnOpening) })
	for _, block := range blocks {
		if at := PromptID.FindStringIndex(block.Text); at != nil && at[0] == 0 && !goesOn {
			return block.Text[:at[1]], block.Text
		}
		if strings.HasPrefix(block.Text, TaskOpening) && !goesOn {
			return "", block.Text
		}
	}
	return "", "SAY going on"
}

// Pick draws one of the items.
func Pick[T any](dice *rand.Rand, items ...T) T { return items[dice.IntN(len(items))] }
