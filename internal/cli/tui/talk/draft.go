package talk

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui/composer"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// draft is what the person is typing.
type draft struct {
	composer    *composer.Composer
	attachments []messages.Block
	// returned are the prompts that came back and still begin the draft, oldest first.
	returned []returned
	// notice is shown until the next key.
	notice string
}

// Empty reports whether nothing is typed or attached.
func (d *draft) Empty() bool { return d.composer.Empty() && len(d.attachments) == 0 }

// Clear empties the draft, whose words the composer can bring back.
func (d *draft) Clear() {
	d.composer.Clear()
	d.attachments, d.returned, d.notice = nil, nil, ""
}

// Takes reports whether the list of completions wants a key that is otherwise the view's, such as Esc or Tab.
func (d *draft) Takes(key tea.KeyPressMsg) bool { return d.composer.Takes(key) }

// Notify shows a text until the next key.
func (d *draft) Notify(text string) { d.notice = text }

// Notice is what the last key or request has called for, or "".
func (d *draft) Notice() string { return cmp.Or(d.notice, d.composer.Notice()) }

// Update takes a paste, or a key that the view has no use for. Other messages do nothing.
func (t *Talk) Update(msg tea.Msg) tea.Cmd {
	key, pressed := msg.(tea.KeyPressMsg)
	if _, pasted := msg.(tea.PasteMsg); !pressed && !pasted {
		return nil
	}
	t.notice = ""
	if t.composer.Empty() {
		t.aimedAt = t.shownAsk
	}
	switch name := key.String(); {
	case !pressed || t.Takes(key):
	case name == "enter":
		t.enter()
		return nil
	case name == "ctrl+x":
		t.Withdraw()
		return nil
	case name == "ctrl+s":
		t.SendNow()
		return nil
	}
	return t.composer.Update(msg)
}

func (t *Talk) enter() {
	typed := t.composer.Text()
	text := strings.TrimSpace(typed)
	t.composer.Set("")
	if t.shortAnswer(text) {
		return
	}
	t.composer.Remember(typed)
	name, arg := text, ""
	if i := strings.IndexAny(text, " \n"); i >= 0 {
		name, arg = text[:i], strings.TrimSpace(text[i:])
	}
	all := Commands()
	switch i := slices.IndexFunc(all, func(cmd Command) bool { return cmd.Name == name }); {
	case i >= 0 && arg == "" && all[i].needsArgument():
		t.composer.Set(name + " ")
		t.notice = "usage: " + all[i].Usage()
	case i >= 0:
		all[i].run(t, arg)
	case strings.HasPrefix(text, "//"):
		t.send(text[1:], true, "")
	case strings.LastIndexByte(name, '/') == 0: // a path has more slashes
		t.send(text, true, name)
	default:
		t.send(typed, true, "")
	}
}

type returned struct {
	blocks []messages.Block
	seq    int64
}

func (d *draft) returnedBlocks() (all, files []messages.Block) {
	for _, prompt := range d.returned {
		all = append(all, prompt.blocks...)
	}
	return all, slices.DeleteFunc(slices.Clone(all), func(b messages.Block) bool { return b.Type == "text" })
}

// giveBack puts a prompt in the composer: ahead of what was typed, and among those that came back in the order in which they were sent.
func (d *draft) giveBack(blocks []messages.Block, seq int64) {
	all, files := d.returnedBlocks()
	typed, intact := strings.CutPrefix(d.composer.Text(), textOf(all))
	typed, apart := strings.CutPrefix(typed, "\n")
	if intact && (apart || typed == "" || textOf(all) == "") && len(files) <= len(d.attachments) {
		d.composer.Set(typed)
		d.attachments = d.attachments[len(files):]
	} else {
		d.returned = nil
	}
	d.returned = append(d.returned, returned{blocks, seq})
	slices.SortStableFunc(d.returned, func(a, b returned) int { return cmp.Compare(a.seq, b.seq) })
	all, files = d.returnedBlocks()
	d.composer.Set(textOf(append(all, messages.Text(d.composer.Text())...)))
	d.attachments = slices.Concat(files, d.attachments)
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
