package tui

import (
	"io"
	"os"
	"os/signal"
	"reflect"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
)

// signalTime is how long after a loan's end a signal may be heard of that came during it.
const signalTime = time.Second

// loan is the terminal's time with a shell or an editor.
type loan struct {
	lent       bool
	returnedAt time.Time
	// interrupts has SIGINT from the first loan on, in place of the command's context, which could not pass over one.
	interrupts chan os.Signal
}

// Lent reports whether the terminal has been another program's since the view was last told its size.
func (l *loan) Lent() bool { return l.lent }

func (l *loan) noteLoan(msg tea.Msg) {
	if reflect.TypeOf(msg) == reflect.TypeOf(tea.Exec(nil, nil)()) {
		l.lent = true
		signal.Reset(os.Interrupt)
		signal.Notify(l.interrupts, os.Interrupt)
	}
}

func (l *loan) endLoan() {
	if l.lent {
		l.lent, l.returnedAt = false, time.Now()
	}
}

// interrupted passes over a Ctrl-C that was meant for the editor.
func (p *Program) interrupted() {
	if !p.lent && time.Since(p.returnedAt) > signalTime {
		p.Leave(nil)
	}
}

// suspend gives the terminal to the shell, until that brings the job back.
func (p *Program) suspend() {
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
