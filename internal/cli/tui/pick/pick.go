// Package pick lets a person choose one of Claude Code's conversations, by typing to narrow a list.
package pick

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	filterLabel   = "Filter: "
	longestFilter = 200
	// frameLines are those that show no conversation, and itemLines what one takes.
	frameLines, itemLines = 4, 2
	shortID               = 8
)

// State says whether a conversation is a chat already, and whether it runs now. It is empty if neither.
func State(c *messages.Conversation) string {
	var states []string
	if c.Name != "" {
		states = append(states, "chat "+c.Name)
	}
	if c.LivePID != 0 {
		states = append(states, "running")
	}
	return strings.Join(states, ", ")
}

// Run returns the conversation that was picked, or nil. shorten readies a folder for the screen.
func Run(ctx context.Context, setup tui.Setup, list []messages.Conversation, shorten func(string) string) (*messages.Conversation, error) {
	p := &picker{program: tui.New(ctx, setup), filter: tui.NewField("", longestFilter)}
	for i := range list {
		it := item{Conversation: &list[i], folder: shorten(list[i].Cwd)}
		it.searched = strings.ToLower(strings.Join([]string{it.FirstWords, it.folder, it.AgentSessionID, State(it.Conversation)}, " "))
		p.all = append(p.all, it)
	}
	p.shown = p.all
	err := p.program.Run(p)
	return p.picked, err
}

type item struct {
	*messages.Conversation
	folder, searched string
}

type picker struct {
	program    *tui.Program
	filter     tui.Field
	all, shown []item
	// top is the first of shown on the screen.
	selected, top int
	width, height int
	picked        *messages.Conversation
}

// room is how many conversations fit.
func (p *picker) room() int { return max((p.height-frameLines)/itemLines, 1) }

func (p *picker) Hear(messages.Event) {}

func (p *picker) Update(msg tea.Msg) tea.Cmd {
	if size, resized := msg.(tea.WindowSizeMsg); resized {
		p.width, p.height = size.Width, size.Height
	}
	if key, pressed := msg.(tea.KeyPressMsg); pressed && p.press(key.String()) {
		return nil
	}
	before := p.filter.Value()
	p.filter.Edit(msg)
	if p.filter.Value() != before {
		p.narrow(strings.Fields(strings.ToLower(p.filter.Value())))
	}
	return nil
}

// press reports whether the key is one of the list's.
func (p *picker) press(key string) bool {
	switch key {
	case "up", "ctrl+p":
		p.selected--
	case "down", "ctrl+n":
		p.selected++
	case "pgup":
		p.selected -= p.room()
	case "pgdown":
		p.selected += p.room()
	case "enter":
		if len(p.shown) > 0 {
			p.picked = p.shown[p.selected].Conversation
			p.program.Leave(nil)
		}
	case "esc", "ctrl+c":
		p.program.Leave(nil)
	default:
		return false
	}
	p.selected = max(min(p.selected, len(p.shown)-1), 0)
	return true
}

// narrow keeps those that have all the words, in the order of the list.
func (p *picker) narrow(words []string) {
	p.selected, p.shown = 0, slices.DeleteFunc(slices.Clone(p.all), func(it item) bool {
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(it.searched, word) })
	})
}

func (p *picker) Draw() (tea.View, time.Duration) {
	p.top = min(max(p.top, p.selected-p.room()+1), p.selected)
	typed, cursor := p.filter.Draw(p.width-len(filterLabel), "")
	lines := []term.Spans{
		{term.Bold.Of("Adopt a Claude Code conversation"), term.Dim.Of(fmt.Sprintf("  %d of %d", len(p.shown), len(p.all)))},
		{term.Dim.Of(filterLabel), typed},
		nil,
	}
	for i := p.top; i < min(p.top+p.room(), len(p.shown)); i++ {
		lines = append(lines, p.shown[i].lines(i == p.selected)...)
	}
	if len(p.shown) == 0 {
		lines = append(lines, term.Spans{term.Dim.Of("  None has these words.")})
	}
	for len(lines) < p.height-1 {
		lines = append(lines, nil)
	}
	lines = append(lines, term.Spans{term.Dim.Of("type to filter · ↑↓ select · Enter adopt · Esc leave")})
	view := tea.NewView(p.program.Paint(lines, p.width))
	view.AltScreen, view.Cursor = true, tea.NewCursor(min(len(filterLabel)+cursor, max(p.width-1, 0)), 1)
	return view, 0
}

func (it item) lines(selected bool) []term.Spans {
	mark, style := "  ", term.Plain
	if selected {
		mark, style = "> ", term.Bold
	}
	about := term.Spans{term.Dim.Of(fmt.Sprintf("  %.*s · %s · ", shortID, it.AgentSessionID, draw.Ago(it.UpdatedAt)))}
	if state := State(it.Conversation); state != "" {
		about = append(about, term.Yellow.Of(state), term.Dim.Of(" · "))
	}
	if it.Here {
		about = append(about, term.Green.Of("this folder"))
	} else {
		about = append(about, term.Dim.Of(it.folder))
	}
	return []term.Spans{{term.Cyan.Of(mark), style.Of(cmp.Or(it.FirstWords, "(no first words)"))}, about}
}
