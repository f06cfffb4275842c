package growth

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// agentArg makes the test binary an ACP agent, whose prompts are a word and a size.
const agentArg = "oversize-agent"

const ownHarness = "oversize"

// homeWithAgent has that agent as ownHarness.
func homeWithAgent(b testing.TB) string {
	b.Helper()
	home := newHome(b)
	self, err := os.Executable()
	require.NoError(b, err)
	harness := messages.Harness{Kind: messages.KindACP, Argv: []string{self, agentArg}}
	config := jsonx.Object{"cancelTimeoutMs": 1000, "maxAgents": 200, "harnesses": jsonx.Object{ownHarness: harness}}
	require.NoError(b, os.WriteFile(filepath.Join(home, "config.json"), jsonx.Must(config), 0o600))
	return home
}

type agent struct{ out *bufio.Writer }

func serveAgent() {
	a, in := agent{bufio.NewWriter(os.Stdout)}, bufio.NewReader(os.Stdin)
	var prompt jsonx.Raw
	for a.out.Flush() == nil {
		line, err := in.ReadBytes('\n')
		if err != nil {
			return
		}
		request := jsonx.Lenient[struct {
			ID     jsonx.Raw `json:"id"`
			Method string    `json:"method"`
			Params struct {
				Prompt []messages.Block `json:"prompt"`
			} `json:"params"`
		}](line)
		switch request.Method {
		case "initialize":
			a.answer(request.ID, `"result":{"protocolVersion":1}`)
		case "session/new":
			a.answer(request.ID, `"result":{"sessionId":"s"}`)
		case "session/cancel":
			a.answer(prompt, `"result":{"stopReason":"cancelled"}`)
		case "session/prompt":
			blocks := request.Params.Prompt // after a shutdown, the conversation so far comes first
			word, number, _ := strings.Cut(blocks[len(blocks)-1].Text, " ")
			size, _ := strconv.Atoi(number)
			prompt = request.ID
			a.answer(prompt, a.play(word, size))
		}
	}
}

func (a agent) answer(id jsonx.Raw, outcome string) {
	if outcome != "" {
		_, _ = fmt.Fprintf(a.out, `{"jsonrpc":"2.0","id":%s,%s}`+"\n", id, outcome)
	}
}

func (a agent) update(kind, format string, args ...any) {
	_, _ = fmt.Fprintf(a.out, `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":%q,%s}}}`+"\n",
		kind, fmt.Sprintf(format, args...))
}

func (a agent) say(kind, text string) { a.update(kind, `"content":{"type":"text","text":"%s"}`, text) }

// drip sends a chunk so many times, at a fast model's pace.
func (a agent) drip(count int, fields string) {
	for range count {
		<-time.After(5 * time.Millisecond)
		a.update("agent_message_chunk", "%s", fields)
		_ = a.out.Flush()
	}
}

func (a agent) ask(id int, input string) {
	_, _ = fmt.Fprintf(a.out, `{"jsonrpc":"2.0","id":%d,"method":"session/request_permission","params":{"sessionId":"s","toolCall":`+
		`{"toolCallId":"t%[1]d","title":"Write","rawInput":{"text":"%s"}},"options":[{"optionId":"y","name":"Yes","kind":"allow_once"},`+
		`{"optionId":"n","name":"No","kind":"reject_once"}]}}`+"\n", id, input)
}

// play returns how the turn ends, or "" if it stays open.
func (a agent) play(word string, size int) string {
	const reply, call = "agent_message_chunk", `"toolCallId":"t","title":"Tool","status":"completed",`
	text := strings.Repeat("z", size)
	switch word {
	case "markdown":
		a.say(reply, strings.Repeat("- ", 60)+"x"+strings.Repeat(`\n`, size)+"y")
	case "lists":
		for range 10 {
			a.say(reply, strings.Repeat(`- a\n`, size/40))
			a.say("agent_thought_chunk", "hm")
		}
	case "alternate":
		for range size / 2 {
			a.say("agent_thought_chunk", "hm")
			a.say(reply, "z")
		}
	case "clock": // says the time every so many milliseconds, until it is ended
		for ticks := time.Tick(time.Duration(size) * time.Millisecond); ; <-ticks {
			a.say(reply, fmt.Sprint(time.Now().UnixMicro(), " "))
			_ = a.out.Flush()
		}
	case "drip":
		a.drip(size, `"content":{"type":"text","text":"abc "}`)
	case "drip-ids": // as Codex does
		a.drip(size, `"messageId":"msg_0123456789abcdef0123456789abcdef0123456789abcdef","content":{"type":"text","text":"abc "},`+
			`"_meta":{"codex":{"phase":"final_answer"}}`)
	case "chunk":
		a.say(reply, text)
	case "tagged":
		a.update(reply, `"messageId":"m","content":{"type":"text","text":"%s"}`, text)
	case "result":
		a.update("tool_call", call+`"rawOutput":"%s"`, text)
	case "input":
		a.update("tool_call", call+`"rawInput":{"a":"%s"}`, text)
	case "nested":
		a.update("tool_call", call+`"rawOutput":%s0%s`, strings.Repeat("[", 60)+strings.Repeat("0,", size/2), strings.Repeat("]", 60))
	case "diff":
		a.update("tool_call", call+`"content":[{"type":"diff","path":"a","oldText":"b","newText":"%s"}]`, strings.Repeat(`z\n`, size/3))
	case "title":
		a.update("tool_call", `"toolCallId":"t","title":"%s"`, text)
	case "plan":
		a.update("plan", `"entries":[{"content":"%s","status":"pending"}]`, text)
	case "steps":
		a.update("plan", `"entries":[%s{}]`, strings.Repeat("{},", size/3))
	case "options":
		a.update("config_option_update", `"configOptions":[{"id":"o","name":"%s"}]`, text)
	case "mode":
		a.update("current_mode_update", `"currentModeId":"%s"`, text)
	case "workflow":
		_, _ = fmt.Fprintf(a.out, `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"subagent_spawned"},`+
			`"_meta":{"acpmux":{"subagents":[{"id":"w","kind":"workflow","name":"big","args":["%s"]}]}}}}`+"\n", text)
	case "stop":
		return `"result":{"stopReason":"` + text + `"}`
	case "error":
		return `"error":{"code":1,"message":"` + text + `"}`
	case "stray":
		_, _ = a.out.WriteString(strings.Repeat(strings.Repeat("z", 99)+"\n", size/100))
	case "deaf":
		for id := range size / 100 {
			_, _ = fmt.Fprintf(a.out, `{"jsonrpc":"2.0","id":%d,"method":"%060d"}`+"\n", id, 0)
		}
	case "ask":
		a.ask(0, text)
		return ""
	case "choices":
		_, _ = fmt.Fprintf(a.out, `{"jsonrpc":"2.0","method":"session/request_permission","params":{"sessionId":"s","toolCall":{"toolCallId":"t","title":"Write"},`+
			`"options":[{"optionId":"n","name":"No","kind":"reject_once"}%s]},"id":0}`+"\n", strings.Repeat(",{}", size/3))
		return ""
	case "blocks":
		a.update("tool_call", call+`"content":[%s{}]`, strings.Repeat("{},", size/3))
	case "ask3":
		for id := range 3 {
			a.ask(id, text[:size/3])
		}
		return ""
	default:
		a.say(reply, "the end")
	}
	return `"result":{"stopReason":"end_turn"}`
}
