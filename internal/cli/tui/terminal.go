package tui

import (
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
)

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
