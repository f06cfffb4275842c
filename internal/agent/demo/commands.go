package demo

import (
	"slices"
	"strings"
	"time"
)

// command is a slash command, which is the first word of a prompt.
type command struct {
	name, description string
	play              func(a *agent, arg string)
}

func commands() []command {
	return []command{
		{"compact", "Pretend to shorten the conversation", (*agent).compact},
		{"help", "List what the demo agent can show", (*agent).help},
	}
}

func listCommands() (listed []object) {
	for _, c := range commands() {
		listed = append(listed, object{"name": c.name, "description": c.description, "argumentHint": ""})
	}
	return listed
}

func findCommand(prompt string) (c command, ok bool) {
	word, _ := firstWord(prompt)
	name, slashed := strings.CutPrefix(word, "/")
	all := commands()
	if i := slices.IndexFunc(all, func(c command) bool { return c.name == name }); slashed && i >= 0 {
		return all[i], true
	}
	return command{}, false
}

func (a *agent) compact(string) {
	a.system("status", object{"status": "compacting"})
	a.pause(2 * time.Second)
	if a.halted() {
		return
	}
	a.system("status", object{"status": nil, "compact_result": "success"})
	a.system("compact_boundary", object{"compact_metadata": object{"trigger": "manual", "pre_tokens": 148_000, "post_tokens": 9_000}})
	a.say("(Pretended: the demo agent forgets nothing.)")
}
