package cast

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"regexp"
	"sync"

	"github.com/acpmux-actors/acpmux-actors/internal/agent/demo"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// totalCost is in each frame by which the demo agent tells what its process has spent.
var totalCost = regexp.MustCompile(`"total_cost_usd":([0-9.e-]+)`)

// PlayDemo runs the demo agent, and takes its notes for it.
func PlayDemo(ctx context.Context, n Notes, p Process) int {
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
		_, _ = io.Copy(&LineTap{Each: func(line []byte) {
			noteAnswers(n, line)
			_, _ = feed.Write(plainPrompt(line, &prompts))
		}}, bufio.NewReader(p.Stdin))
		_ = feed.Close()
	}()
	saying := &LineTap{Each: func(line []byte) {
		if cost := totalCost.FindSubmatch(line); cost != nil {
			n.Spent(jsonx.Lenient[float64](cost[1]))
		}
		switch f := jsonx.Lenient[frame](line); {
		case f.Command != "" && f.State == "started":
			n.Read(promptOf(f.Command))
		case f.Event.Delta.Text != "" && f.Parent == "":
			n.Says(f.Event.Delta.Text)
		case f.Type == "result":
			for _, uuid := range f.Openers {
				n.Ends(promptOf(uuid))
			}
		}
	}}
	said := &LineTap{Each: func(line []byte) {
		if !bytes.Contains(line, []byte(`"tool_use"`)) {
			return
		}
		// Each script has one call, in its turn's first response, which names the prompts that opened the turn.
		if f := jsonx.Lenient[frame](line); f.Type == "assistant" && f.Parent == "" && len(f.Openers) > 0 {
			noteCall(n, promptOf(f.Openers[0]), f.Message.Content[0].Name)
		}
	}}
	return demo.Run(ctx, p.Args, p.Getenv, input, io.MultiWriter(saying, p.Stdout, said), p.Stderr)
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
