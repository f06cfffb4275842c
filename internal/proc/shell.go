package proc

import (
	"context"
	"io"
	"strings"
)

// RunShell runs a shell command with no input, and returns the last bytes of its output and its errors together.
// It returns once the command and all that it started have ended, which the end of ctx brings about.
func RunShell(ctx context.Context, launcher Launcher, command, dir string, env []string, keep int) (Exit, string, error) {
	process, err := launcher.Launch(Spec{Argv: []string{"/bin/sh", "-c", `exec /bin/sh -c -- "$0" </dev/null 2>&1`, command}, Dir: dir, Env: env})
	if err != nil {
		return Exit{}, "", err
	}
	defer process.Close()
	defer context.AfterFunc(ctx, process.Stop)()
	output := tail{keep: keep}
	_, _ = io.Copy(&output, process.Stdout()) // the exit says how it went
	return process.Wait(), strings.ToValidUTF8(string(output.last), ""), nil
}

// tail keeps the end of what is written to it.
type tail struct {
	keep int
	last []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.last = append(t.last, p...)
	t.last = t.last[:copy(t.last, t.last[max(len(t.last)-t.keep, 0):])]
	return len(p), nil
}
