// Package tui is what the terminal's interactive views share: a Bubble Tea program over one following client.
// All of a view's state belongs to the goroutine that runs its Update, where the client's callbacks happen too.
package tui

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// clientName is not that of a shell: what is typed here is the person's own, whatever it looks like.
	clientName = "acpmux-attach"
	// frameGap bounds how often a flood is drawn.
	frameGap = 25 * time.Millisecond
	// lingerTime is what requests that are on their way get to arrive, once the person leaves.
	lingerTime = time.Second
	// ownShape has Bubble Tea leave the cursor as the person has set it.
	ownShape tea.CursorShape = -1
)

// Setup is what a program needs of its command.
type Setup struct {
	// In and Out are a terminal.
	In  *os.File
	Out *term.Stream
	// Home is the daemon's folder, where drafts and their history are kept.
	Home string
	// Dial connects under a client's name. After an error it is tried again, for as long as it takes.
	Dial func(ctx context.Context, name string, onEvent func(messages.Event)) (*client.Client, error)
	// Attachment reads a file for a prompt to a chat.
	Attachment func(ctx context.Context, chatID, path string) (messages.Block, error)
	// NewChat is the request that new would send to a daemon with these features.
	NewChat func(shape Shape, features []string) (messages.NewChat, error)
	// TimeZone says when the person's day begins. It may be empty.
	TimeZone string
}

// Shape is what a person has chosen for a new chat, in the words of new's flags. Each may be empty.
type Shape struct {
	Folder, Agent, Name string
	Worktree            bool
}

// View is what a program shows.
type View interface {
	// Update takes keys, sizes and the outcomes of its commands.
	Update(tea.Msg) tea.Cmd
	// Hear takes the link's events.
	Hear(messages.Event)
	// Draw is called soon after anything has happened, and after again if that is positive.
	Draw() (view tea.View, again time.Duration)
}

// Program runs one view.
type Program struct {
	Setup
	// Link dials once it has something to do.
	Link *follow.Client

	ctx  context.Context //nolint:containedctx // it is the program's life
	view View
	// due are the commands that the current Update will return.
	due []tea.Cmd

	frame   tea.View
	drawnAt time.Time
	// frameAt is when the next frame is drawn, and zero if none is planned.
	frameAt time.Time

	loan

	// held counts what leaving waits for, besides the requests that the link has.
	held    int
	leaving bool
	cause   error
}

// New makes a program, which is left when ctx ends.
func New(ctx context.Context, setup Setup) *Program {
	p := &Program{Setup: setup, ctx: ctx, loan: loan{interrupts: make(chan os.Signal, 1)}}
	p.Link = follow.New(context.WithoutCancel(ctx), follow.Options{
		Dial: func(ctx context.Context, _ bool, onEvent func(messages.Event)) (*client.Client, error) {
			conn, err := p.Dial(ctx, clientName, onEvent)
			if err != nil {
				return nil, errors.Join(follow.ErrAway, err)
			}
			return conn, nil
		},
		OnEvent: func(event messages.Event) { p.view.Hear(event) }, Patience: follow.Forever,
	})
	return p
}

// Context ends with a signal.
func (p *Program) Context() context.Context { return p.ctx }

// Run has the terminal until [Program.Leave], whose error it returns, and gives it back as it was.
// A filter may replace a message just before Bubble Tea acts on it.
func (p *Program) Run(view View, filters ...func(tea.Msg) tea.Msg) error {
	defer p.Link.Close()
	p.Out.KeepTitle()
	defer p.Out.RestoreTitle()
	p.view = view
	stopped, stop := untilHangUp(p.ctx, p.In)
	defer stop()
	defer signal.Stop(p.interrupts)
	program := tea.NewProgram(model{p}, tea.WithInput(&keyboard{File: p.In}), tea.WithOutput(p.Out.Terminal()), tea.WithoutSignalHandler(),
		tea.WithFilter(func(_ tea.Model, msg tea.Msg) tea.Msg {
			p.noteLoan(msg)
			for _, filter := range filters {
				msg = filter(msg)
			}
			return msg
		}))
	ended := make(chan struct{})
	defer close(ended)
	go p.pump(program, stopped.Done(), ended)
	if _, err := program.Run(); err != nil {
		return err
	}
	return p.cause
}

type (
	workMsg  func()
	frameMsg struct{ at time.Time }
)

func (p *Program) pump(program *tea.Program, stopped, ended <-chan struct{}) {
	for {
		select {
		case work := <-p.Link.Work():
			program.Send(workMsg(work))
		case <-p.interrupts:
			program.Send(workMsg(p.interrupted))
		case <-stopped:
			stopped = nil
			program.Send(workMsg(func() { p.Leave(nil) }))
		case <-ended:
			return
		}
	}
}

// Do runs a command from where none can be returned, such as a callback of the link.
func (p *Program) Do(cmd tea.Cmd) { p.due = append(p.due, cmd) }

// After does something later, on the goroutine of Update.
func (p *Program) After(wait time.Duration, do func()) {
	p.Do(tea.Tick(wait, func(time.Time) tea.Msg { return workMsg(do) }))
}

// Hold has leaving wait a moment for something that is not with the link yet.
func (p *Program) Hold() (release func()) {
	p.held++
	return func() { p.held-- }
}

// Leaving reports whether [Program.Leave] has been called.
func (p *Program) Leaving() bool { return p.leaving }

// Leave ends the program, once what is on its way has arrived or a second has passed. The view gets no more keys.
func (p *Program) Leave(cause error) {
	if !p.leaving {
		p.leaving, p.cause = true, cause
		p.Do(tea.Tick(lingerTime, func(time.Time) tea.Msg { return tea.QuitMsg{} }))
	}
}

// model keeps Bubble Tea's methods out of a program's own.
type model struct{ *Program }

func (m model) Init() tea.Cmd { return nil }

func (m model) View() tea.View { return m.frame }

func (m model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch typed := msg.(type) {
	case tea.KeyPressMsg:
		msg = usual(typed)
	case tea.PasteMsg:
		msg = decoded(typed)
	}
	switch msg := msg.(type) {
	case frameMsg:
		if msg.at.Equal(m.frameAt) {
			m.draw()
		}
	case workMsg:
		msg()
		m.drawSoon()
	case tea.WindowSizeMsg:
		m.Do(m.view.Update(msg))
		m.endLoan()
		m.draw() // the last frame no longer fits
	default:
		switch key, pressed := msg.(tea.KeyPressMsg); {
		case m.leaving:
		case pressed && key.String() == "ctrl+z":
			m.suspend()
		default:
			m.Do(m.view.Update(msg))
		}
		m.drawSoon()
	}
	if m.leaving {
		m.frame.Content, m.frame.Cursor = "", nil
		if m.held == 0 && !m.Link.Owes() {
			m.Do(tea.Quit)
		}
	}
	due := m.due
	m.due = nil
	return m, tea.Batch(due...)
}

func (p *Program) drawSoon() {
	if wait := frameGap - time.Since(p.drawnAt); wait <= 0 {
		p.draw()
	} else if p.frameAt.IsZero() || time.Until(p.frameAt) > frameGap {
		p.drawIn(wait)
	}
}

func (p *Program) draw() {
	if p.leaving {
		return
	}
	var again time.Duration
	p.frame, again = p.view.Draw()
	p.frame.KeyboardEnhancements.ReportAlternateKeys = true // for [usual]
	if cursor := p.frame.Cursor; cursor != nil {
		cursor.Shape, cursor.Blink = ownShape, false
	}
	p.drawnAt, p.frameAt = time.Now(), time.Time{}
	if again > 0 {
		p.drawIn(again)
	}
}

func (p *Program) drawIn(wait time.Duration) {
	at := time.Now().Add(wait)
	p.frameAt = at
	p.Do(tea.Tick(wait, func(time.Time) tea.Msg { return frameMsg{at} }))
}
