// Package inline is the view of one chat. Finished rows go to the terminal's own scrollback;
// what still changes, and the composer, are redrawn below them.
package inline

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui/talk"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// joinTime is what the first connection may take before the person is told to wait for it.
const joinTime = 300 * time.Millisecond

type view struct {
	program *tui.Program
	talk    *talk.Talk
	rows    ledger
	screen  scrollback
	others  others
	// dueAt is when the first frame is drawn, if the chat has not come by then.
	dueAt time.Time
}

// Run shows a chat until the person leaves, which does not stop it.
func Run(ctx context.Context, setup tui.Setup, id string) error {
	program := tui.New(ctx, setup)
	v := &view{
		program: program,
		rows:    ledger{printed: map[int64]string{}},
		screen:  scrollback{program: program, columns: setup.Out.Columns(), height: setup.Out.Height()},
		others:  others{link: program.Link, own: id},
		dueAt:   time.Now().Add(joinTime),
	}
	v.talk = talk.New(program, id, &v.rows)
	v.talk.Keys = talk.Keys{Cancel: "Esc", Leave: "Ctrl-C"}
	v.talk.Follow(true)
	setup.Out.Println() // tmux copies a frame that is redrawn from the screen's first row into its history
	err := program.Run(v, v.screen.filter)
	v.printRest()
	return err
}

// printRest leaves on the screen what has been said, and what was typed but never arrived.
func (v *view) printRest() {
	lines := slices.Concat(v.screen.waiting, v.rows.flush(v.pen(), func(int) bool { return true }))
	for _, note := range v.talk.Close() {
		lines = append(lines, term.Wrap(v.pen().Width, term.Yellow.Of(note))...)
	}
	for _, line := range lines {
		v.program.Out.Println(line...)
	}
}

func (v *view) Hear(event messages.Event) {
	v.talk.Hear(event)
	v.others.hear(event)
}

func (v *view) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		v.screen.resize(msg.Width, msg.Height)
	case tea.FocusMsg:
		v.look(true)
	case tea.BlurMsg:
		v.look(false)
	case tea.PasteMsg:
		v.look(true)
		return v.talk.Update(msg)
	case tea.KeyPressMsg:
		v.look(true)
		return v.press(msg)
	}
	return nil
}

func (v *view) look(visible bool) {
	if v.talk.Err() == nil {
		v.talk.Follow(visible)
	}
}

func (v *view) press(key tea.KeyPressMsg) tea.Cmd {
	v.talk.Notify("")
	switch name := key.String(); {
	case v.talk.Takes(key):
		return v.talk.Update(key)
	case v.talk.Empty() && (name == "ctrl+c" || name == "ctrl+d"):
		v.program.Leave(nil)
	case name == "ctrl+c":
		v.talk.Clear()
	case name == "esc":
		v.talk.Cancel()
	default:
		return v.talk.Update(key)
	}
	return nil
}

// pen leaves the last column free, in which terminals disagree.
func (v *view) pen() draw.Pen { return draw.Pen{Width: max(v.screen.columns-1, 1)} }

func (v *view) Draw() (frame tea.View, again time.Duration) {
	if err := v.talk.Err(); err != nil {
		v.program.Leave(err)
	}
	if wait := time.Until(v.dueAt); wait > 0 && !v.rows.loaded {
		return frame, wait
	}
	v.others.setOnline(v.talk.Online())
	pen, idle := v.pen(), v.talk.Idle()
	v.screen.add(v.rows.flush(pen, func(i int) bool { return v.rows.settled(i, idle) }))
	if len(v.screen.waiting) == 0 {
		v.talk.Shown()
	}
	if v.talk.Calls() {
		v.program.Ring()
	}
	live, cursor := v.layOut(pen)
	v.screen.live, v.screen.cursor = live, cursor
	frame = tea.NewView(v.program.Paint(live, pen.Width))
	frame.Cursor, frame.WindowTitle, frame.ReportFocus = &tea.Cursor{Position: cursor}, v.talk.Title(), true
	return frame, v.talk.Pace()
}

// layOut leaves a row of the screen free, through which finished lines go.
func (v *view) layOut(pen draw.Pen) (live []term.Spans, cursor tea.Position) {
	room := max(v.screen.height-1, 1)
	if len(v.screen.waiting) < room { // a longer backlog gets the whole screen
		live = v.rows.live(pen)
	}
	above := slices.Concat(live[max(len(live)-room, 0):], v.talk.Waiting(), []term.Spans{nil, v.talk.Rule(pen.Width)})
	draft, cursor := v.talk.Draft(pen.Width, max(room/2, 1))
	cursor.Y += len(above)
	live = slices.Concat(above, draft, v.footer(pen.Width))
	// What does not fit is cut at the top. It is printed whole once it is finished.
	over := min(max(len(live)-room, 0), cursor.Y)
	live, cursor.Y = live[over:], cursor.Y-over
	return live[:min(len(live), room)], cursor
}

func (v *view) footer(width int) []term.Spans {
	lines, sign := v.talk.Footer(width), term.Yellow.Of(v.others.sign())
	if sign.Text == "" {
		return lines
	}
	last := &lines[len(lines)-1]
	if joined := append(*last, term.Dim.Of(" · "), sign); joined.Width() <= width {
		*last = joined
		return lines
	}
	return append(lines, term.Spans{sign})
}
