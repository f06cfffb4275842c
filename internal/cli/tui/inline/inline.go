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

type view struct {
	program *tui.Program
	talk    *talk.Talk
	rows    ledger
	// finished are the lines that wait to be printed.
	finished []term.Spans
	printing bool
}

type printedMsg struct{}

// Run shows a chat until the person leaves, which does not stop it.
func Run(ctx context.Context, setup tui.Setup, id string) error {
	v := &view{program: tui.New(ctx, setup), rows: ledger{printed: map[int64]string{}}}
	v.talk = talk.New(v.program, id, &v.rows)
	v.talk.Keys = talk.Keys{Cancel: "Esc", Leave: "Ctrl-C"}
	v.talk.Follow(true)
	err := v.program.Run(v)
	v.finished = append(v.finished, v.rows.flush(v.pen(), func(int) bool { return true })...)
	for _, note := range v.talk.Close() {
		v.finished = append(v.finished, term.Wrap(v.pen().Width, term.Yellow.Of(note))...)
	}
	for _, line := range v.finished {
		setup.Out.Println(line...)
	}
	return err
}

func (v *view) Hear(event messages.Event) { v.talk.Hear(event) }

func (v *view) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case printedMsg:
		v.printing = false
	case tea.FocusMsg:
		v.talk.Follow(true)
	case tea.BlurMsg:
		v.talk.Follow(false)
	case tea.PasteMsg:
		v.talk.Follow(true)
		return v.talk.Update(msg)
	case tea.KeyPressMsg:
		v.talk.Follow(true)
		return v.press(msg)
	}
	return nil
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
	case name == "ctrl+z":
		v.program.Suspend()
	default:
		return v.talk.Update(key)
	}
	return nil
}

func (v *view) pen() draw.Pen { return draw.Pen{Width: max(v.program.Out.Columns()-1, 1)} }

func (v *view) Draw() (frame tea.View, again time.Duration) {
	if err := v.talk.Err(); err != nil {
		v.program.Leave(err)
	}
	pen, height, idle := v.pen(), v.program.Out.Height(), v.talk.Idle()
	room := max(height-1, 1)
	v.finished = append(v.finished, v.rows.flush(pen, func(i int) bool { return v.rows.settled(i, idle) })...)

	v.talk.Shown()
	above := slices.Concat(v.rows.live(pen), v.talk.Waiting(), []term.Spans{nil, v.talk.Rule(pen.Width)})
	draft, cursor := v.talk.Draft(pen.Width, max(room/2, 1))
	cursor.Y += len(above)
	live := slices.Concat(above, draft, v.talk.Footer(pen.Width))
	// What does not fit is cut at the top. It is printed whole once it is finished.
	over := min(max(len(live)-room, 0), cursor.Y)
	live, cursor.Y = live[over:], cursor.Y-over
	live = live[:min(len(live), room)]
	if n := min(len(v.finished), max(height-len(live), 1)); n > 0 && !v.printing {
		text := v.program.Paint(v.finished[:n], pen.Width+1) + "\x1b[m"
		v.finished, v.printing = v.finished[n:], true
		v.program.Do(tea.Sequence(tea.Println(text), func() tea.Msg { return printedMsg{} }))
	}
	if v.talk.Calls() {
		v.program.Ring()
	}
	frame = tea.NewView(v.program.Paint(live, pen.Width))
	frame.Cursor, frame.WindowTitle, frame.ReportFocus = tea.NewCursor(cursor.X, cursor.Y), v.talk.Title(), true
	return frame, v.talk.Pace()
}
