package composer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	xterm "golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// notFound is the shell's exit code for a program that is not there.
const notFound = 127

var errTooLarge = fmt.Errorf("a draft holds at most %d MiB", maxDraft>>20)

// editing hands the draft to the person's editor. Bubble Tea runs it on Update's goroutine, with the terminal released.
type editing struct {
	composer       *Composer
	stdout, stderr io.Writer
}

// edited only has the program draw again.
type edited struct{}

// SetStdin passes over the program's reader, which may wrap the terminal: an editor would then get a pipe.
func (*editing) SetStdin(io.Reader) {}

func (e *editing) SetStdout(w io.Writer) { e.stdout = w }

func (e *editing) SetStderr(w io.Writer) { e.stderr = w }

// Run leaves any failure in the composer's notice.
func (e *editing) Run() error {
	if err := e.edit(); err != nil {
		e.composer.notice = "the draft is as it was: " + err.Error()
	}
	return nil
}

func (e *editing) edit() error {
	c, draft := e.composer, e.composer.Text()
	dir, err := os.MkdirTemp("", "acpmux-draft-") // a folder, so that swap and backup files are private too, and go with it
	if err != nil {
		return err
	}
	path := filepath.Join(dir, "prompt.md")
	if err := os.WriteFile(path, []byte(draft+"\n"), 0o600); err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	failure := e.runEditor(path)
	saved, err := readSaved(path)
	if errors.Is(err, errTooLarge) {
		return fmt.Errorf("%w; what you saved is in %s", err, path)
	}
	_ = os.RemoveAll(dir)
	switch {
	case failure != nil && saved != "" && saved != draft:
		c.cleared.push(saved)
		return fmt.Errorf("%w; Ctrl-Y adds what it had saved", failure)
	case failure != nil || err != nil:
		return cmp.Or(failure, err)
	case saved == draft:
		return errors.New("the editor saved no change (one with a window of its own needs a flag such as --wait)")
	case saved == "":
		c.Clear()
	default:
		c.field.set(saved)
		if strings.Count(saved, "\uFFFD") > strings.Count(draft, "\uFFFD") {
			c.notice = "some of the file was not UTF-8, and shows as \uFFFD"
		}
	}
	return nil
}

// runEditor has the shell read the variable, as git does, so that it may have arguments and quotes.
func (e *editing) runEditor(path string) error {
	editor := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), "vi")
	// The trap has the shell wait for an editor that outlives Ctrl-C.
	cmd := exec.Command("/bin/sh", "-c", "trap : INT; "+editor+` "$@"`, "sh", path) //nolint:noctx // killing an editor would lose what it has not saved
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, e.stdout, e.stderr
	if modes, err := xterm.GetState(syscall.Stdin); err == nil { // an editor that is killed leaves its own
		defer func() { _ = xterm.Restore(syscall.Stdin, modes) }()
	}
	fmt.Fprint(e.stdout, "waiting for your editor… ") // which may be in another window
	defer fmt.Fprint(e.stdout, "\r\x1b[K")
	switch err := cmd.Run(); {
	case err == nil:
		return nil
	case cmd.ProcessState.ExitCode() == notFound:
		return fmt.Errorf("the editor %s was not found; set VISUAL or EDITOR", editor)
	default:
		return fmt.Errorf("the editor %s failed (%w)", editor, err)
	}
}

// readSaved reads a file without what editors add: a byte order mark, carriage returns, and the last line's end.
func readSaved(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	const limit = 2*maxDraft + 3 // each line end may be a CRLF
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), limit))
	if err != nil {
		return "", err
	}
	text := strings.TrimSuffix(normal(string(data)), "\n")
	if len(text) > maxDraft || len(data) == limit {
		return "", errTooLarge
	}
	return text, nil
}
