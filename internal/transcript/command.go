package transcript

import (
	"maps"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/visible"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Command is what the person ran in Claude Code itself, or what that printed, or both.
type Command struct {
	// Typed is as at Claude Code's prompt: "/model opus", "!ls" or "# a thing to remember".
	Typed string
	// Output has no colour codes. Printed is set even if it is empty.
	Output          string
	Printed, Failed bool
	// arguments follow Typed.
	arguments string
}

// commandTags says what each element of a command adds to it.
var commandTags = map[string]func(c *Command, content string){
	"command-name":         func(c *Command, name string) { c.Typed = "/" + strings.TrimPrefix(name, "/") },
	"command-args":         func(c *Command, arguments string) { c.arguments = arguments },
	"command-message":      func(*Command, string) {},
	"bash-input":           func(c *Command, line string) { c.Typed = "!" + strings.TrimSpace(line) },
	"user-memory-input":    func(c *Command, memory string) { c.Typed = "# " + strings.TrimSpace(memory) },
	"local-command-stdout": (*Command).print,
	"local-command-stderr": (*Command).print,
	"bash-stdout":          (*Command).printShell,
	"bash-stderr":          (*Command).printShell,
	"bash-exit-code":       func(c *Command, code string) { c.Failed = code != "0" },
}

var commandTagNames = slices.Collect(maps.Keys(commandTags))

// ReadCommand reads a text that holds nothing but the elements of a command.
func ReadCommand(text string) (c Command, ok bool) {
	text = pastReminders(trimStart(text))
	for elements := 0; text != ""; elements++ {
		e, rest, found := cutElement(text, commandTagNames...)
		if !found || elements > len(commandTags) {
			return Command{}, false
		}
		commandTags[e.tag](&c, e.content)
		text = pastReminders(rest)
	}
	c.Typed = strings.TrimSpace(c.Typed + " " + c.arguments)
	return c, c.Typed != "" || c.Printed
}

func (c *Command) print(output string) {
	if output == "(no content)" {
		output = ""
	}
	c.Output, c.Printed = trimEnd(strings.TrimLeft(c.Output+"\n"+visible.Uncoloured(output), "\n")), true
}

// printShell allows for the versions that did not yet escape a shell's output.
func (c *Command) printShell(output string) {
	if !strings.ContainsAny(output, "<>") {
		output = unescaped(output)
	}
	c.print(output)
}

// parts draws a command that was logged in its tags.
func (c Command) parts() (parts []messages.Part) {
	if c.Typed != "" {
		parts = append(parts, messages.Part{Kind: Person, Body: c.Typed})
	}
	if c.Output != "" {
		parts = append(parts, messages.Part{Kind: Notice, Body: c.Output})
	}
	return parts
}
