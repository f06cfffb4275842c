package modelserver

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// answer is what the model does for one request.
type answer struct {
	blocks []block
	// lasts spreads the text over that long.
	lasts time.Duration
	// gate holds the text back after its first word.
	gate string
	hang bool
	// status is an HTTP failure, given that many times or, for zero, always.
	status  int
	times   int
	problem string
	// limited marks the failure as a subscription's usage limit.
	limited bool
	// breaks ends the stream with an error after its first word, on the first try. refused ends it as a refusal.
	breaks, refused bool
}

const usageLimit = "mock usage limit"

var (
	directive  = regexp.MustCompile(`(?m)(?:^|\s)(SAY|SLOW|GATE|THINK|HISTORY|BASH|BGBASH|SLEEP|WRITE|ASK|AGENT|BGAGENT|WORKFLOW|MCP|TOOL|HTTP|LIMIT|HANG|BREAK|REFUSE)(?:\s+|$)(.*)`)
	taskStatus = regexp.MustCompile(`(?s)<task-notification>.*?<status>(.*?)<`)
)

func plan(c Conversation) answer {
	if match := taskStatus.FindStringSubmatch(c.Prompt); match != nil {
		return say("Noted: task " + match[1] + ".")
	}
	if strings.Contains(c.Prompt, "<summary>") && strings.Contains(c.Prompt, "summary of the conversation") { // compaction
		summary := say("<summary>Mock summary.</summary>")
		if slices.Contains(c.History, "HOLDSUMMARY") {
			summary.gate = "summary"
		}
		return summary
	}
	if steps := strings.Split(c.Prompt, " THEN "); c.Step < len(steps) {
		if next, ok := planStep(steps[c.Step], c); ok {
			return next
		}
	}
	words := append([]string{"Echo:", clip(c.Prompt, 2000)}, c.Attachments...)
	if c.Results != nil {
		words = []string{"Done. Result:", clip(strings.Join(c.Results, " "), 80)}
	}
	for _, steer := range c.Steers {
		words = append(words, "Steer:", steer)
	}
	return say(strings.Join(words, " "))
}

func planStep(step string, c Conversation) (next answer, found bool) {
	for part := range strings.SplitSeq(step, " ALSO ") {
		match := directive.FindStringSubmatch(part)
		if match == nil {
			continue
		}
		more := obey(match[1], strings.TrimSpace(match[2]), c)
		if found {
			more = answer{blocks: append(next.blocks, more.blocks...), gate: cmp.Or(next.gate, more.gate)}
		}
		next, found = more, true
	}
	return next, found
}

func obey(name, arg string, c Conversation) answer {
	first, rest, _ := strings.Cut(arg, " ")
	switch name {
	case "SAY":
		return say(arg)
	case "BREAK", "REFUSE":
		return answer{blocks: say(arg).blocks, breaks: name == "BREAK", refused: name == "REFUSE"}
	case "SLOW":
		return slow(number(first, 1))
	case "GATE":
		return answer{blocks: say("Waiting. Passed.").blocks, gate: cmp.Or(first, "gate")}
	case "THINK":
		return answer{blocks: []block{{Type: "thinking", Thinking: "Let me think."}, {Type: "text", Text: arg}}}
	case "HISTORY":
		return say("History: " + strings.Join(c.History, " | "))
	case "BASH":
		return call("Bash", jsonx.Object{"command": arg, "description": "Run a command"})
	case "BGBASH":
		return call("Bash", jsonx.Object{"command": arg, "description": "Run in the background", "run_in_background": true})
	case "SLEEP":
		return call("Bash", jsonx.Object{"command": fmt.Sprint("sleep ", number(first, 1)), "description": "Wait"})
	case "WRITE":
		return call("Write", jsonx.Object{"file_path": first, "content": cmp.Or(rest, "hello") + "\n"})
	case "ASK":
		return call("AskUserQuestion", jsonx.Object{"questions": []jsonx.Object{{
			"question": "Which colour?", "header": "Colour", "multiSelect": false,
			"options": []jsonx.Object{{"label": "Red", "description": "Warm"}, {"label": "Blue", "description": "Cool"}},
		}}})
	case "AGENT", "BGAGENT":
		return call("Agent", jsonx.Object{
			"description": "Mock subagent", "subagent_type": "general-purpose",
			"prompt": strings.ReplaceAll(arg, " NEXT ", " THEN "), "run_in_background": name == "BGAGENT",
		})
	case "WORKFLOW":
		return workflow(first, rest)
	case "MCP":
		tool, input, _ := strings.Cut(rest, " ")
		return call("mcp__"+first+"__"+tool, objectIn(strings.ReplaceAll(input, " NEXT ", " THEN ")))
	case "TOOL":
		return call(first, objectIn(rest))
	case "HTTP":
		status := int(number(first, http.StatusInternalServerError))
		return answer{status: status, times: int(number(rest, 0)), problem: fmt.Sprint("mock ", status)}
	case "LIMIT":
		return answer{status: http.StatusTooManyRequests, times: int(number(first, 0)), problem: usageLimit, limited: true}
	default:
		return answer{hang: true}
	}
}

func say(text string) answer { return answer{blocks: []block{{Type: "text", Text: text}}} }

func call(tool string, input any) answer {
	data, err := jsonx.Marshal(input)
	if err != nil {
		return answer{status: http.StatusBadRequest, problem: "mock script error: " + err.Error()}
	}
	return answer{blocks: []block{{Type: "tool_use", Name: tool, Input: data}}}
}

func slow(seconds float64) answer {
	ticks := make([]string, int(math.Ceil(seconds*2)))
	for i := range ticks {
		ticks[i] = fmt.Sprint("tick", i)
	}
	return answer{blocks: say(strings.Join(ticks, " ")).blocks, lasts: time.Duration(seconds * float64(time.Second))}
}

func workflow(name, arg string) answer {
	options := map[string]string{}
	for field := range strings.FieldsSeq(arg) {
		key, value, _ := strings.Cut(field, "=")
		options[key] = value
	}
	prompts := make([]string, int(number(options["agents"], 2)))
	for i := range prompts {
		switch {
		case i < int(number(options["fail"], 0)):
			prompts[i] = "HTTP 400"
		case i >= len(prompts)-int(number(options["quick"], 0)):
			prompts[i] = "SAY at once"
		case options["gate"] != "":
			prompts[i] = "GATE " + options["gate"]
		case number(options["secs"], 0) > 0:
			prompts[i] = "SLOW " + options["secs"]
		default:
			prompts[i] = fmt.Sprint("SAY part ", i+1)
		}
	}
	then := "phase('Sum up')"
	if number(options["throw"], 0) > 0 {
		then = "throw new Error('mock failure')"
	}
	meta := jsonx.Object{"name": name, "description": "Mock workflow", "phases": []jsonx.Object{{"title": "Work"}, {"title": "Sum up"}}}
	input := jsonx.Object{"script": fmt.Sprintf(`export const meta = %s
phase('Work')
const parts = await parallel(%s.map((p, i) => () => agent(p, { label: 'worker-' + (i + 1) })))
%s
return { parts, summary: await agent('SAY summed up', { label: 'summary' }), args }`, jsonx.Must(meta), jsonx.Must(prompts), then)}
	if strings.Contains(arg, "{") {
		input["args"] = objectIn(arg)
	}
	return call("Workflow", input)
}

// objectIn returns the text from the first brace to the last, or an empty object.
func objectIn(text string) jsonx.Raw {
	start := strings.Index(text, "{")
	if start < 0 {
		return jsonx.Raw("{}")
	}
	return jsonx.Raw(text[start : max(start, strings.LastIndex(text, "}"))+1])
}

func number(text string, fallback float64) float64 {
	if n, err := strconv.ParseFloat(text, 64); err == nil && n >= 0 {
		return n
	}
	return fallback
}

func clip(text string, limit int) string {
	runes := []rune(text)
	return string(runes[:min(len(runes), limit)])
}
