package git

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"github.com/acpmux-actors/acpmux-actors/internal/proc"
)

// WithScratch names the folder for temporary files, in place of the system's.
func (r Repo) WithScratch(folder string) Repo {
	r.aside = folder
	return r
}

// WithoutHooks runs none. Those that a recent git reads from its config are turned off by event.
func (r Repo) WithoutHooks() Repo {
	for _, event := range []string{"post-index-change", "reference-transaction", "post-checkout", "post-merge"} {
		r = r.WithConfig("hook." + event + ".enabled=false")
	}
	return r.WithConfig("core.hooksPath=" + os.DevNull)
}

// Unredirected is an environment in which git finds its repository by the folder that it runs in.
func Unredirected(env []string) []string { return slices.DeleteFunc(slices.Clone(env), redirects) }

// Script is [Repo.Finishing] for several commands: it runs a shell script in which "$@" is git, and descriptor 3 is held.
func (r Repo) Script(ctx context.Context, name, script string, held *os.File) error {
	program, err := proc.FindProgram(proc.Spec{Argv: []string{"git"}, Env: r.env})
	if err != nil {
		return err
	}
	said, err := os.CreateTemp(r.aside, "acpmux-errors-") // a pipe would break with this process, and git with it
	if err != nil {
		return err
	}
	defer said.Close()
	_ = os.Remove(said.Name())

	// The script is in the environment to keep it out of process listings.
	shell := exec.CommandContext(context.WithoutCancel(ctx), "/bin/sh", slices.Concat([]string{"-c", `eval "$script"`, "acpmux-" + name, program}, r.options)...)
	shell.Dir, shell.Env, shell.Stderr = r.dir, r.WithEnv("script="+script).env, said
	shell.ExtraFiles, shell.SysProcAttr = []*os.File{held}, &syscall.SysProcAttr{Setsid: true}
	err = shell.Run()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		words, _ := io.ReadAll(io.NewSectionReader(said, 0, maxComplaint))
		return &Error{Command: name, Code: exit.ExitCode(), Said: strings.TrimSpace(string(words))}
	}
	return err
}
