package panel

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui/composer"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// The rows of the form, from the top.
const (
	rowFolder = iota
	rowAgent
	rowName
	rowWorktree
	rowPrompt
	formRows
)

var rowLabels = [formRows]string{rowFolder: "Folder", rowAgent: "Agent", rowName: "Name", rowWorktree: "Worktree", rowPrompt: "Prompt"}

const (
	labelWidth   = 10
	longestField = 4096
)

type form struct {
	sheet
	fields   [rowWorktree]tui.Field
	worktree bool
	prompt   *composer.Composer
	row      int

	listing   reading[messages.HarnessList]
	harnesses messages.HarnessList
	// making is the request that has no answer yet, if any.
	making *messages.NewChat
	// notice lasts until the next key. warned is set while it says that Esc would lose the prompt.
	notice term.Span
	warned bool
}

// NewChat is the form that makes a chat. What is left empty is as the command new has it.
func NewChat(host Host) Panel {
	f := &form{sheet: sheet{Host: host}, prompt: composer.New(composer.Options{}), row: rowPrompt}
	for i := range f.fields {
		f.fields[i] = tui.NewField("", longestField)
	}
	step := func(by int) func() { return func() { f.row = (f.row + by + formRows) % formRows } }
	at := func(row int) func() bool { return func() bool { return f.making == nil && f.row == row } }
	f.actions = slices.Concat([]action{
		on(f.giveUp, "esc", "ctrl+c").labelled("Esc", "give up").when(func() bool { return f.making != nil && f.making.Options.RequestID != "" }),
		on(f.leave, "esc", "ctrl+c").labelled("Esc", "close"),
	}, only(func() bool { return f.making == nil }, []action{
		on(f.submit, "enter").labelled("Enter", "make the chat"),
		on(step(1), "tab").labelled("Tab", "next field"), on(step(-1), "shift+tab"),
	}), []action{
		on(step(1), "down").when(func() bool { return f.row != rowPrompt }),
		on(step(-1), "up").when(func() bool { return f.row != rowPrompt || f.prompt.Empty() }),
		on(f.nextAgent, "space").labelled("Space", "next agent").when(at(rowAgent)),
		on(func() { f.worktree = !f.worktree }, "space", "x").labelled("Space", "toggle").when(at(rowWorktree)),
		on(func() { f.edit(tea.PasteMsg{Content: "\n"}) }, "ctrl+j").labelled("Ctrl-J", "new line").when(at(rowPrompt)),
	})
	f.listing.ask(&f.sheet, messages.ListHarnesses{}, func(list *messages.HarnessList) { f.harnesses = *list })
	return f
}

func (*form) Title() string { return "New chat" }

func (f *form) Update(msg tea.Msg) {
	warned := f.warned
	f.notice = term.Span{}
	if !f.press(msg) && f.making == nil {
		f.edit(msg)
	}
	f.warned = f.warned && !warned
}

func (f *form) edit(msg tea.Msg) {
	switch {
	case f.row == rowPrompt:
		f.Do(f.prompt.Update(msg))
	case f.row < len(f.fields):
		f.fields[f.row].Edit(msg)
	}
}

func (f *form) value(row int) string { return strings.TrimSpace(f.fields[row].Value()) }

func (f *form) agents() []string { return slices.Sorted(maps.Keys(f.harnesses.Harnesses)) }

func (f *form) agentHint() string {
	usual := f.harnesses.DefaultHarness
	others := slices.DeleteFunc(f.agents(), func(agent string) bool { return agent == usual })
	if usual == "" {
		return "HARNESS[/MODEL]"
	}
	return usual + "; or " + strings.Join(append(others, "HARNESS/MODEL"), ", ")
}

func (f *form) nextAgent() {
	if agents := f.agents(); len(agents) > 0 {
		f.fields[rowAgent] = tui.NewField(following(agents, cmp.Or(f.value(rowAgent), f.harnesses.DefaultHarness)), longestField)
	}
}

func (f *form) leave() {
	if f.warned || f.prompt.Empty() {
		f.close(Outcome{})
		return
	}
	f.warned, f.notice = true, term.Yellow.Of("Esc again closes the form, and its prompt is lost.")
}

func (f *form) submit() {
	daemon := f.Link.Daemon()
	if daemon == nil { // a chat that came much later would be a surprise
		f.notice = term.Red.Of("not made: the daemon is away")
		return
	}
	request, err := f.NewChat(tui.Shape{Folder: f.value(rowFolder), Agent: f.value(rowAgent), Name: f.value(rowName), Worktree: f.worktree}, daemon.Features)
	if err != nil {
		f.notice = term.Red.Of("not made: " + explain(err))
		return
	}
	f.making = &request
	follow.Ask(f.Link, request, func(opened *messages.Opened, err error) {
		if f.closed && err == nil { // it has attached the connection, as if somebody looked
			f.Link.Tell(messages.Detach{SessionID: opened.SessionID})
		}
		if f.making != &request {
			return
		}
		f.making = nil
		if err != nil {
			f.notice = term.Red.Of("not made: " + explain(err))
			return
		}
		made := Outcome{SessionID: opened.SessionID, Made: &opened.Chat.Summary, Notice: strings.Join(opened.Chat.Warnings, "; ")}
		if text := f.prompt.Text(); strings.TrimSpace(text) != "" {
			made.Prompt = text
		}
		f.close(made)
	})
}

// giveUp ends an agent that is slow to start, and leaves no chat behind.
func (f *form) giveUp() {
	f.Link.Tell(messages.CancelNewChat{RequestID: f.making.Options.RequestID})
	f.making, f.notice = nil, term.Yellow.Of("not made: given up")
}

func (f *form) View(width, height int) (lines []term.Spans, cursor *tea.Position) {
	const indent = markWidth + labelWidth
	here, _ := os.Getwd() // Enter reports a folder that is gone
	hints := [len(f.fields)]string{
		rowFolder: tui.Tail(here, width-indent),
		rowAgent:  f.agentHint(),
		rowName:   "the folder's",
	}
	add := func(row int, text ...term.Span) {
		lines = append(lines, beside(row == f.row, append(term.Spans{term.Bold.Of(fmt.Sprintf("%-*s", labelWidth, rowLabels[row]))}, text...)))
	}
	for row := range f.fields {
		text, x := f.fields[row].Draw(width-indent, hints[row])
		add(row, text)
		if row == f.row {
			cursor = &tea.Position{X: indent + x, Y: row}
		}
	}
	add(rowWorktree, term.Plain.Of(map[bool]string{true: "[x]", false: "[ ]"}[f.worktree]), term.Dim.Of(" work on a new branch, in a git worktree of its own"))
	add(rowPrompt, term.Dim.Of("the first, if any"))
	lines = stack(height, lines, func(room int) []term.Spans {
		draft, at := f.prompt.View(width, room)
		if f.row == rowPrompt {
			cursor = &tea.Position{X: at.X, Y: formRows + at.Y}
		}
		return draft
	}, f.remark(width))
	return lines, cursor
}

func (f *form) remark(width int) []term.Spans {
	switch {
	case f.notice.Text != "":
		return say(f.notice.Style, f.notice.Text, width)
	case f.Link.Daemon() == nil:
		return say(term.Yellow, daemonAway, width)
	case f.making != nil:
		return say(term.Cyan, "starting the agent…", width)
	}
	return say(term.Yellow, f.prompt.Notice(), width)
}
