package tui

import (
	"context"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
)

// untilHangUp also ends with SIGHUP, which would otherwise end the process with the terminal raw and the draft lost.
func untilHangUp(ctx context.Context) (context.Context, context.CancelFunc) {
	if signal.Ignored(syscall.SIGHUP) {
		return context.WithCancel(ctx)
	}
	return signal.NotifyContext(ctx, syscall.SIGHUP)
}

// keyboard tells of the end of its input, after which Bubble Tea would run on for ever.
type keyboard struct {
	*os.File
	closed func()
}

func (k keyboard) Read(into []byte) (int, error) {
	n, err := k.File.Read(into)
	if err != nil {
		k.closed()
	}
	return n, err
}

// Paint cleans lines, cuts them to a width and gives them their styles.
func (p *Program) Paint(lines []term.Spans, width int) string {
	painted := make([]string, len(lines))
	for i, line := range lines {
		painted[i] = p.Out.Paint(line.Fit(width))
	}
	return strings.Join(painted, "\n")
}

// Ring sounds the bell.
func (p *Program) Ring() { p.Do(tea.Raw("\a")) }

// Suspend gives the terminal to the shell, until that brings the job back.
func (p *Program) Suspend() {
	p.Do(tea.Exec(suspension{p.Out}, func(error) tea.Msg { return tea.ResumeMsg{} }))
}

// suspension stands in for [tea.Suspend], which leaves the view on the screen, and never returns where there is no job control.
type suspension struct{ out *term.Stream }

func (s suspension) Run() error {
	s.out.RestoreTitle()
	defer s.out.KeepTitle()
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	_ = syscall.Kill(0, syscall.SIGTSTP)
	select {
	case <-continued:
	case <-time.After(time.Second): // with no shell to return to, the signal is ignored
	}
	return nil
}

func (suspension) SetStdin(io.Reader)  {}
func (suspension) SetStdout(io.Writer) {}
func (suspension) SetStderr(io.Writer) {}
