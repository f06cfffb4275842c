package demo

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// directive is an upper-case word anywhere in a step of a prompt. The rest of its line is its argument.
type directive struct {
	word, arguments, help string
	play                  func(a *agent, arg string)
}

func directives() []directive {
	return []directive{
		{"HELP", "", "shows this list", (*agent).help},
		{"SAY", "text", "streams exactly that text", (*agent).say},
		{"SLOW", "seconds", "streams tick0 tick1 ... for that long", (*agent).slow},
		{"THINK", "text", "thinks, then says the text", (*agent).think},
		{"HISTORY", "", "lists the prompts of the conversation", (*agent).history},
		{"SETTINGS", "", "replies mode=MODE model=MODEL", (*agent).settings},
		{"BASH", "command", "asks to run a command", (*agent).bash},
		{"SLEEP", "seconds", "makes a tool call that takes that long, in which to try a steer", (*agent).sleep},
		{"BGBASH", "command", "starts a background command and reports its end in a new turn", (*agent).backgroundBash},
		{"WRITE", "path [text]", "asks to write a file", (*agent).writeFile},
		{"EDIT", "[path [old [new]]]", "asks to edit a file", (*agent).editFile},
		{"SAVE", "path [text]", `asks to write a file in its folder, and really does; \n ends a line`, (*agent).save},
		{"TEAM", "tool [{arguments}]", "really calls a tool of a chat made with --lead, such as spawn_chat; NEXT in it joins the helper's steps", (*agent).team},
		{"TODO", "[item, item]", "makes a to-do list", (*agent).todo},
		{"ASK", "", "asks a question: Which colour?", (*agent).ask},
		{"PLAN", "", "asks to approve a plan", (*agent).plan},
		{"PICTURE", "", "reads a picture", (*agent).readPicture},
		{"AGENT", "[seconds] [task]", "runs a subagent", (*agent).subagent},
		{"WORKFLOW", "name [secs=20] [agents=3] [fail=0] [throw=1] [cost=0.05] [{args}]", "starts a workflow in the background", (*agent).startWorkflow},
		{"MCP", "server refuse|hang [seconds]", "makes the next reconnect of docs or tracker fail", (*agent).breakServer},
		{"COST", "usd [calls] [seconds]", "makes model calls that each cost that much, so many seconds apart", (*agent).cost},
		{"QUOTA", "share [five_hour|seven_day] [seconds|@time]", "says how much of a window has gone, and when it resets", (*agent).quota},
		{
			"LIMIT", "[five_hour|seven_day] [seconds|@time] [once]",
			"meets a usage limit until then, unless the harness sets ACPMUX_DEMO_SPARE=1", (*agent).usageLimit,
		},
		{"LATER", "text", "ends the turn, then says the text in a turn of its own", (*agent).later},
		{"COUNT", "n", "streams n numbered chunks: 1 2 3 ...", (*agent).count},
		{"FLOOD", "bytes", "streams that much text", (*agent).flood},
		{"BIG", "bytes", "returns a tool result of that size", (*agent).big},
		{"LONGLINE", "bytes", "writes one raw line of that size", (*agent).longLine},
		{"NOISE", "", "writes log lines, and text with a cut emoji", (*agent).noise},
		{"STDERR", "bytes [text]", "writes that much to stderr, then the text", (*agent).spill},
		{"HTTP", "status [times]", "fails with that API error, or recovers after so many", (*agent).apiError},
		{"HANG", "", "says nothing until it is cancelled", (*agent).hang},
		{"STALL", "", "streams one chunk, then ignores everything, even a cancel", (*agent).stall},
		{"EXIT", "code", "exits in the middle of the turn", (*agent).exitNow},
	}
}

func (a *agent) playScript(script string) {
	if a.meetLimit(script) {
		return
	}
	if scene, ok := scenes()[script]; ok {
		scene(a)
		return
	}
	if c, ok := findCommand(script); ok {
		c.play(a, "")
		return
	}
	if !a.playSteps(strings.Split(script, " THEN ")) {
		a.greet()
	}
}

// playSteps plays up to the first step that has no directive, and reports whether it played any.
func (a *agent) playSteps(steps []string) (played bool) {
	t := a.turn
	for i, step := range steps {
		d, arg, ok := findDirective(step)
		if !ok {
			break
		}
		played, t.answered, t.steps = true, false, steps[i+1:]
		d.play(a, arg)
		if t.answered && len(t.steps) > 0 { // a step that only speaks is followed by a model call too
			a.callHook("PostToolBatch")
		}
		if a.halted() || t.apiStatus != 0 {
			return true
		}
	}
	switch {
	case !played, t.answered:
	case t.toolResult != "":
		a.sumUp()
	default:
		a.say("Done.")
	}
	return played
}

func findDirective(step string) (d directive, arg string, ok bool) {
	all := directives()
	for step != "" {
		var word string
		word, step = firstWord(step)
		if i := slices.IndexFunc(all, func(d directive) bool { return d.word == word }); i >= 0 {
			arg, _, _ = strings.Cut(step, "\n")
			return all[i], strings.TrimSpace(arg), true
		}
	}
	return directive{}, "", false
}

func (a *agent) greet() {
	p := a.turn.prompt
	a.say("This is the scripted demo agent, not a model. Send HELP to see what it can show.\n\n" +
		strings.Join(append([]string{"Echo:", cut(p.text, 2000)}, p.attachments...), " "))
}

func (a *agent) sumUp() {
	parts := []string{"Done. Result:", cut(a.turn.toolResult, 80)}
	for _, steer := range a.turn.steers {
		parts = append(parts, "Steer:", steer.text)
	}
	text := strings.Join(parts, " ")
	if a.turn.pretended {
		text += "\n\n" + pretendNote
	}
	a.say(text)
}

func (a *agent) help(string) {
	lines := []string{"This is the scripted demo agent. It calls no model, runs no command and changes no file unless it says so below. " +
		"Put one of these words in a prompt, and join steps with THEN:", ""}
	for _, d := range directives() {
		lines = append(lines, fmt.Sprintf("- `%s` %s", strings.TrimSpace(d.word+" "+d.arguments), d.help))
	}
	a.say(strings.Join(lines, "\n"))
}

func (a *agent) slow(arg string) {
	total := seconds(arg)
	ticks := int(math.Ceil(total.Seconds() * 2))
	a.stream(numbered(ticks, func(i int) string {
		if i == ticks-1 {
			return fmt.Sprintf("tick%d", i)
		}
		return fmt.Sprintf("tick%d ", i)
	}), total/time.Duration(ticks))
}

func (a *agent) think(text string) { a.reason("Let me think.", text) }

func (a *agent) reason(thought, text string) {
	const signature = "ZGVtbw=="
	r := a.respond()
	r.startBlock(object{"type": "thinking", "thinking": "", "signature": ""})
	r.delta("thinking_delta", "thinking", thought)
	r.delta("signature_delta", "signature", signature)
	r.stopBlock(object{"type": "thinking", "thinking": thought, "signature": signature})
	r.text(chunks(text), 0)
	r.end("end_turn")
}

func (a *agent) history(string) { a.say("History: " + strings.Join(a.conversation.prompts(), " | ")) }

func (a *agent) settings(string) { a.say("mode=" + a.mode + " model=" + a.model) }

func (a *agent) count(arg string) {
	const most = 10_000_000 // the block is held whole
	a.stream(numbered(min(number(arg, 10), most), func(i int) string { return strconv.Itoa(i+1) + " " }), 0)
}

func firstWord(s string) (word, rest string) {
	s = strings.TrimSpace(s)
	if i := strings.IndexFunc(s, unicode.IsSpace); i >= 0 {
		return s[:i], strings.TrimSpace(s[i:])
	}
	return s, ""
}

// number reads the first word of arg as a count.
func number(arg string, fallback int) int {
	word, _ := firstWord(arg)
	if n, err := strconv.Atoi(word); err == nil && n >= 0 {
		return n
	}
	return fallback
}

// seconds reads the first word of arg as a positive time, by default one second.
func seconds(arg string) time.Duration {
	word, _ := firstWord(arg)
	if d, err := time.ParseDuration(strings.TrimSuffix(word, "s") + "s"); err == nil && d > 0 {
		return d
	}
	return time.Second
}

// cut returns at most n runes of s.
func cut(s string, n int) string {
	for i := range s {
		n--
		if n < 0 {
			return s[:i]
		}
	}
	return s
}
