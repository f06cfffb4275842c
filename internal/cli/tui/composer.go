package tui

import (
	"cmp"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/google/uuid"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// composer is what the person is typing.
type composer struct {
	editor      term.Editor
	attachments []messages.Block
	// returned are the prompts that came back and still begin the draft, oldest first.
	returned []returned
	// history holds what was entered, and back how far Up has gone into it.
	history []string
	back    int
	// notice is shown until the next key.
	notice string
}

func (c *chat) press(key term.Key) {
	c.notice = ""
	if c.editor.Text() == "" {
		c.aimedAt = c.shownAsk
	}
	switch empty := c.editor.Text() == "" && c.attachments == nil; {
	case empty && (key.Name == "ctrl+c" || key.Name == "ctrl+d"):
		c.leave(nil)
	case key.Name == "ctrl+c":
		c.editor.Set("")
		c.attachments, c.returned = nil, nil
	case key.Name == "enter" && !empty:
		c.enter()
	case key.Name == "esc":
		c.cancel("")
	case key.Name == "ctrl+x":
		c.withdraw("")
	case key.Name == "ctrl+s":
		c.sendNow("")
	case key.Name == "ctrl+z":
		c.suspend()
	case key.Name == "up":
		c.recall(1)
	case key.Name == "down":
		c.recall(-1)
	case key.Name == "tab":
		if matches := completions(c.editor.Text()); len(matches) == 1 {
			c.editor.Set(matches[0].name + " ")
		}
	default:
		c.editor.Press(key)
	}
}

func (c *chat) suspend() {
	c.screen.Close()
	c.restore()
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	_ = syscall.Kill(0, syscall.SIGTSTP)
	select {
	case <-continued:
	case <-time.After(time.Second): // with no shell to return to, the signal is ignored
	}
	if err := c.takeTerminal(); err != nil {
		c.leave(err)
	}
}

// recall steps through the history, but never over a draft.
func (c *chat) recall(step int) {
	entry := func(back int) string {
		if back == 0 {
			return ""
		}
		return c.history[len(c.history)-back]
	}
	if c.editor.Text() == "" {
		c.back = 0
	}
	if to := c.back + step; c.editor.Text() == entry(c.back) && to >= 0 && to <= len(c.history) {
		c.back = to
		c.editor.Set(entry(to))
	}
}

func (c *chat) enter() {
	typed := c.editor.Text()
	text := strings.TrimSpace(typed)
	c.editor.Set("")
	c.history, c.back = append(c.history, typed), 0
	name, arg := text, ""
	if i := strings.IndexAny(text, " \n"); i >= 0 {
		name, arg = text[:i], strings.TrimSpace(text[i:])
	}
	all := commands()
	switch i := slices.IndexFunc(all, func(cmd command) bool { return cmd.name == name }); {
	case i >= 0 && arg == "" && all[i].needsArgument():
		c.editor.Set(name + " ")
		c.notice = "usage: " + all[i].usage()
	case i >= 0:
		all[i].run(c, arg)
	case strings.HasPrefix(text, "//"):
		c.send(text[1:], true)
	case strings.LastIndexByte(name, '/') == 0: // a path has more slashes
		c.editor.Set(typed)
		c.notice = "unknown command " + name + "; /help lists them, and /" + name + " sends it to the agent"
	case !c.shortAnswer(text):
		c.send(typed, true)
	}
}

func (c *chat) send(text string, steer bool) {
	blocks := c.attachments
	if strings.TrimSpace(text) != "" {
		blocks = append(messages.Text(text), blocks...)
	}
	if blocks == nil {
		return
	}
	prompt := messages.Prompt{SessionID: c.SessionID, Blocks: blocks, Options: messages.PromptOptions{PromptID: uuid.NewString(), Steer: steer}}
	if before := c.doubted; before != nil && strings.TrimSpace(textOf(before.Blocks)) == strings.TrimSpace(text) {
		prompt.Options.PromptID, prompt.Options.Resend, c.doubted = before.Options.PromptID, true, nil
	}
	c.attachments, c.returned, c.outbox = nil, nil, append(c.outbox, &unsent{Prompt: prompt, seq: c.rows.newest + 1})
	c.deliver()
}

type returned struct {
	blocks []messages.Block
	seq    int64
}

func (c *composer) returnedBlocks() (all, files []messages.Block) {
	for _, prompt := range c.returned {
		all = append(all, prompt.blocks...)
	}
	return all, slices.DeleteFunc(slices.Clone(all), func(b messages.Block) bool { return b.Type == "text" })
}

// giveBack puts a prompt in the composer: ahead of what was typed, and among those that came back in the order in which they were sent.
func (c *composer) giveBack(blocks []messages.Block, seq int64) {
	all, files := c.returnedBlocks()
	typed, intact := strings.CutPrefix(c.editor.Text(), textOf(all))
	typed, apart := strings.CutPrefix(typed, "\n")
	if intact && (apart || typed == "" || textOf(all) == "") && len(files) <= len(c.attachments) {
		c.editor.Set(typed)
		c.attachments = c.attachments[len(files):]
	} else {
		c.returned = nil
	}
	c.returned = append(c.returned, returned{blocks, seq})
	slices.SortStableFunc(c.returned, func(a, b returned) int { return cmp.Compare(a.seq, b.seq) })
	all, files = c.returnedBlocks()
	c.editor.Set(textOf(append(all, messages.Text(c.editor.Text())...)))
	c.attachments = slices.Concat(files, c.attachments)
}

func textOf(blocks []messages.Block) string {
	var texts []string
	for _, block := range blocks {
		if block.Text != "" {
			texts = append(texts, block.Text)
		}
	}
	return strings.Join(texts, "\n")
}
