package rig

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/test/internal/journal"
)

// Keys, as a terminal sends them.
const (
	Enter     = "\r"
	Tab       = "\t"
	ShiftTab  = "\x1b[Z"
	Backspace = "\x7f"
	Up        = "\x1b[A"
	Down      = "\x1b[B"
	Right     = "\x1b[C"
	Left      = "\x1b[D"
	PageUp    = "\x1b[5~"
	PageDown  = "\x1b[6~"
	Home      = "\x1b[H"
	End       = "\x1b[F"
	// Esc is in the kitty protocol's form, since a lone ESC that another key follows at once reads as Alt.
	Esc = "\x1b[27u"
)

// Ctrl is a lower-case letter with Ctrl held.
func Ctrl(letter rune) string { return string(letter - 'a' + 1) }

// Terminal is a run of the binary on a pseudo-terminal, whose other end is an emulator that also answers queries.
type Terminal struct {
	rig     *Rig
	cmd     *exec.Cmd
	pty     *os.File
	raw     output
	screens journal.Journal[*Screen]
	sizes   chan pty.Winsize
	done    chan struct{}
	// passed is how much of the raw output the waits for it have used up.
	passed int
}

// Screen is what a terminal shows at one moment, between frames. Lines have no spaces at their ends.
type Screen struct {
	Lines, Scrollback []string
	// Alternate is set while a program has the full screen.
	Alternate        bool
	Title            string
	Bells            int
	CursorX, CursorY int
}

// String is the screen alone.
func (s *Screen) String() string { return strings.Join(s.Lines, "\n") }

// Text is all that a person can see or scroll back to.
func (s *Screen) Text() string {
	if s.Alternate {
		return s.String()
	}
	return strings.Join(slices.Concat(s.Scrollback, s.Lines), "\n")
}

// Terminal starts a command on a terminal of a size. TERM is xterm-256color unless Env has it.
func (r *Rig) Terminal(columns, rows int, args ...string) *Terminal {
	r.t.Helper()
	cmd := r.command(args...)
	cmd.Env = append([]string{"TERM=xterm-256color"}, cmd.Env...)
	master, err := pty.StartWithSize(cmd, winsize(columns, rows))
	require.NoError(r.t, err)
	t := &Terminal{rig: r, cmd: cmd, pty: master, sizes: make(chan pty.Winsize), done: make(chan struct{})}
	r.t.Cleanup(func() { _ = master.Close() })
	t.screens.Add(&Screen{})
	pieces := make(chan []byte, 64)
	go t.read(pieces)
	go t.emulate(vt.NewEmulator(columns, rows), pieces)
	return t
}

func winsize(columns, rows int) *pty.Winsize {
	return &pty.Winsize{Cols: uint16(columns), Rows: uint16(rows)}
}

func (t *Terminal) read(pieces chan<- []byte) {
	defer close(pieces)
	for buf := make([]byte, 64<<10); ; {
		n, err := t.pty.Read(buf)
		if err != nil {
			return
		}
		pieces <- slices.Clone(buf[:n])
	}
}

// emulate owns the emulator, and notes a screen whenever it has caught up between two frames.
func (t *Terminal) emulate(emulator *vt.Emulator, pieces <-chan []byte) {
	defer close(t.done)
	var (
		screen  Screen
		inFrame bool
	)
	emulator.SetCallbacks(vt.Callbacks{
		Bell:        func() { screen.Bells++ },
		Title:       func(title string) { screen.Title = title },
		EnableMode:  func(mode ansi.Mode) { inFrame = inFrame || mode == ansi.ModeSynchronizedOutput },
		DisableMode: func(mode ansi.Mode) { inFrame = inFrame && mode != ansi.ModeSynchronizedOutput },
	})
	_, _ = emulator.WriteString(ansi.ResetModeSynchronizedOutput) // it reports only the modes that it has heard of
	go func() {
		_, _ = io.Copy(t.pty, emulator)
		_, _ = io.Copy(io.Discard, emulator)
	}()
	defer emulator.InputPipe().(io.Closer).Close() // the emulator's own Close races with its Read
	for {
		select {
		case size := <-t.sizes:
			emulator.Resize(int(size.Cols), int(size.Rows))
		case piece, open := <-pieces:
			if !open {
				t.screens.Add(screen.update(emulator))
				_ = t.cmd.Wait() // the exit code tells
				return
			}
			_, _ = t.raw.Write(piece)
			_, _ = emulator.Write(piece)
			if !inFrame && len(pieces) == 0 {
				t.screens.Add(screen.update(emulator))
			}
		}
	}
}

// update returns a copy. The emulator's scrollback is moved here, so that each of its lines is read once.
func (s *Screen) update(emulator *vt.Emulator) *Screen {
	for _, line := range emulator.Scrollback().Lines() {
		s.Scrollback = append(s.Scrollback, strings.TrimRight(line.String(), " "))
	}
	emulator.ClearScrollback()
	s.Lines, s.Alternate = strings.Split(emulator.String(), "\n"), emulator.IsAltScreen()
	s.CursorX, s.CursorY = emulator.CursorPosition().X, emulator.CursorPosition().Y
	copied := *s
	return &copied
}

// Screen is the latest.
func (t *Terminal) Screen() *Screen {
	screens := t.screens.All()
	return screens[len(screens)-1]
}

// Await waits until the latest screen, or one after it, is as wanted. It returns that screen.
func (t *Terminal) Await(what string, wanted func(*Screen) bool) *Screen {
	t.rig.t.Helper()
	ctx, cancel := t.rig.until(t.done)
	defer cancel()
	from, reached := t.Screen(), false
	screen, ok := t.screens.Await(ctx, func(s *Screen) bool {
		reached = reached || s == from
		return reached && wanted(s)
	})
	if !ok {
		t.rig.t.Fatalf("%q never came to %s; it shows:\n%s", t.cmd.Args[1:], what, t.Screen().Text())
	}
	return screen
}

// Shows waits until [Screen.Text] has all the texts at once.
func (t *Terminal) Shows(texts ...string) *Screen {
	t.rig.t.Helper()
	return t.Await("show "+strings.Join(texts, " and "), func(s *Screen) bool {
		shown := s.Text()
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(shown, text) })
	})
}

// Lacks waits until [Screen.Text] no longer has a text.
func (t *Terminal) Lacks(text string) *Screen {
	t.rig.t.Helper()
	return t.Await("lack "+text, func(s *Screen) bool { return !strings.Contains(s.Text(), text) })
}

// Writes waits for text in the raw output, after the text that it last waited for.
func (t *Terminal) Writes(text string) {
	t.rig.t.Helper()
	ctx, cancel := t.rig.until(t.done)
	defer cancel()
	var seen strings.Builder
	_, ok := t.raw.Await(ctx, func(piece string) bool {
		seen.WriteString(piece)
		return seen.Len() > t.passed && strings.Contains(seen.String()[t.passed:], text)
	})
	require.True(t.rig.t, ok, "never wrote %q in %q", text, seen.String())
	t.passed += strings.Index(seen.String()[t.passed:], text) + len(text)
}

// Type sends keys, all at once.
func (t *Terminal) Type(keys ...string) {
	t.rig.t.Helper()
	_, err := t.pty.WriteString(strings.Join(keys, ""))
	require.NoError(t.rig.t, err)
}

// Paste sends text as a bracketed paste, with the carriage returns that a terminal makes of its newlines.
func (t *Terminal) Paste(text string) {
	t.rig.t.Helper()
	require.Contains(t.rig.t, t.Raw(), ansi.SetModeBracketedPaste, "the program has not asked for bracketed pastes")
	t.Type(ansi.BracketedPasteStart, strings.ReplaceAll(text, "\n", "\r"), ansi.BracketedPasteEnd)
}

// Resize changes the window's size. The emulator cuts its lines, and does not wrap them anew.
func (t *Terminal) Resize(columns, rows int) {
	t.rig.t.Helper()
	select {
	case t.sizes <- *winsize(columns, rows):
	case <-t.done:
	}
	require.NoError(t.rig.t, pty.Setsize(t.pty, winsize(columns, rows)))
}

// PID is the command's process id.
func (t *Terminal) PID() int { return t.cmd.Process.Pid }

// Raw is every byte that the terminal has got so far.
func (t *Terminal) Raw() string { return t.raw.String() }

// Exits waits for the command's end, which must have this code, and returns what is left on the screen.
func (t *Terminal) Exits(code int) *Screen {
	t.rig.t.Helper()
	select {
	case <-t.done:
	case <-t.rig.Context().Done():
		t.rig.t.Fatalf("%q did not end; it shows:\n%s", t.cmd.Args[1:], t.Screen().Text())
	}
	require.Equal(t.rig.t, code, t.cmd.ProcessState.ExitCode(), "%q shows:\n%s", t.cmd.Args[1:], t.Screen().Text())
	return t.Screen()
}
