package chaos

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/demo"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// The files in which a host's agents take notes, one a line.
const (
	readsFile = "reads"
	toolsFile = "tools"
	heardFile = "heard"
)

// promptID is what each prompt's text starts with.
var promptID = regexp.MustCompile(`prompt-\d+-\d+-id`)

// taskOpening begins a script whose prompt id no user has chosen.
const taskOpening = "task: "

// totalCost is in each frame by which the demo agent tells what its process has spent.
var totalCost = regexp.MustCompile(`"total_cost_usd":([0-9.e-]+)`)

// harnesses fall back in pairs, so that a chat fails over again and again. Only the mixed pair cannot resume each other's conversations.
func harnesses(self, dir string) map[string]messages.Harness {
	stream := func(fallback string) messages.Harness {
		return messages.Harness{Kind: messages.KindClaude, Argv: []string{self, roleAgent, dir}, Fallback: fallback}
	}
	acp := func(fallback string) messages.Harness {
		return messages.Harness{Kind: messages.KindACP, Argv: []string{self, roleACP, dir}, Fallback: fallback}
	}
	return map[string]messages.Harness{
		"acp":      acp(""),
		"stream-a": stream("stream-b"), "stream-b": stream("stream-a"),
		"acp-a": acp("acp-b"), "acp-b": acp("acp-a"),
		"mixed-a": stream("mixed-b"), "mixed-b": acp("mixed-a"),
	}
}

// notes are what an agent has really done, whatever the daemon has heard of it.
type notes struct{ dir string }

func (n notes) read(prompt string) { n.add(readsFile, prompt) }

// called is noted after the call has been written out. The daemon cannot know of one before that.
func (n notes) called(prompt, tool string) {
	if prompt != "" {
		n.add(toolsFile, prompt+" "+tool)
	}
}

// heard notes the helpers' answers in a line of an agent's input, unless that asks for one.
func (n notes) heard(line []byte) {
	if !bytes.Contains(line, []byte(taskOpening)) {
		for _, answer := range answerID.FindAll(line, -1) {
			n.add(heardFile, string(answer))
		}
	}
}

func (n notes) add(name, line string) {
	file, err := os.OpenFile(filepath.Join(n.dir, name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		panic(err)
	}
	defer file.Close()
	fmt.Fprintln(file, line)
}

// scriptOf finds the prompt in a message. Like a model, an agent does not act on one that is only quoted, in a recap
// or where it is told to go on: the id is then empty.
func scriptOf(blocks []messages.Block) (id, script string) {
	goesOn := slices.ContainsFunc(blocks, func(b messages.Block) bool { return strings.HasPrefix(b.Text, agent.GoOnOpening) })
	for _, block := range blocks {
		if at := promptID.FindStringIndex(block.Text); at != nil && at[0] == 0 && !goesOn {
			return block.Text[:at[1]], block.Text
		}
		if strings.HasPrefix(block.Text, taskOpening) && !goesOn {
			return "", block.Text
		}
	}
	return "", "SAY going on"
}

// playAgent runs the demo agent, and takes its notes for it.
func playAgent(n notes, args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	type frame struct {
		Type    string   `json:"type"`
		Command string   `json:"command_uuid"`
		State   string   `json:"state"`
		Openers []string `json:"user_message_uuids"`
		Parent  string   `json:"parent_tool_use_id"`
		Event   struct {
			Delta struct {
				Text string `json:"text"`
			} `json:"delta"`
		} `json:"event"`
		Message struct {
			Content []struct {
				Name string `json:"name"`
			} `json:"content"`
		} `json:"message"`
	}
	var prompts sync.Map
	promptOf := func(uuid string) string {
		id, _ := prompts.Load(uuid)
		return id.(string)
	}
	input, feed := io.Pipe()
	go func() {
		_, _ = io.Copy(&lineTap{each: func(line []byte) {
			n.heard(line)
			_, _ = feed.Write(plainPrompt(line, &prompts))
		}}, bufio.NewReader(os.Stdin))
		_ = feed.Close()
	}()
	speech := n.beginSpeech()
	saying := &lineTap{each: func(line []byte) {
		if cost := totalCost.FindSubmatch(line); cost != nil {
			speech.spent(jsonx.Lenient[float64](cost[1]))
		}
		switch f := jsonx.Lenient[frame](line); {
		case f.Command != "" && f.State == "started":
			n.read(promptOf(f.Command))
		case f.Event.Delta.Text != "" && f.Parent == "":
			speech.say(f.Event.Delta.Text)
		case f.Type == "result":
			for _, uuid := range f.Openers {
				speech.end(promptOf(uuid))
			}
		}
	}}
	said := &lineTap{each: func(line []byte) {
		if !bytes.Contains(line, []byte(`"tool_use"`)) {
			return
		}
		// Each script has one call, in its turn's first response, which names the prompts that opened the turn.
		if f := jsonx.Lenient[frame](line); f.Type == "assistant" && f.Parent == "" && len(f.Openers) > 0 {
			n.called(promptOf(f.Openers[0]), f.Message.Content[0].Name)
		}
	}}
	return demo.Run(ctx, args, os.Getenv, input, io.MultiWriter(saying, os.Stdout, said), os.Stderr)
}

// plainPrompt leaves only the script in a message, since the demo agent would play a recap too. It keeps the prompt's id under the message's.
func plainPrompt(line []byte, prompts *sync.Map) []byte {
	frame := jsonx.Lenient[map[string]jsonx.Raw](line)
	if jsonx.Lenient[string](frame["type"]) != "user" {
		return line
	}
	content := jsonx.Lenient[map[string]jsonx.Raw](frame["message"])["content"]
	id, script := scriptOf(append(jsonx.Lenient[[]messages.Block](content), messages.Block{Text: jsonx.Lenient[string](content)}))
	prompts.Store(jsonx.Lenient[string](frame["uuid"]), id)
	frame["message"] = jsonx.Must(jsonx.Object{"role": "user", "content": script})
	return append(jsonx.Must(frame), '\n')
}
