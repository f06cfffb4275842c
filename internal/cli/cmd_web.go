package cli

import (
	"context"
	"fmt"
	"html"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/base/atomicfile"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// openerPatience is how long an opener gets to fail. One that runs on is the browser itself.
const openerPatience = 2 * time.Second

func (a *app) webCommand() *cobra.Command {
	var noOpen, remote, rotate, showToken bool
	cmd := a.command("web", "Open the page in a browser", 0, 0, func(ctx context.Context, _ []string) error {
		access, err := call[messages.WebAccess](ctx, a, messages.GetWebAccess{Rotate: rotate})
		if err != nil {
			return err
		}
		if rotate {
			a.note(term.Dim, "both tokens were replaced, and pages that used the old ones are disconnected")
		}
		url, opened := access.AppURL, false
		if remote {
			url = access.URL
		} else if !noOpen {
			status, err := call[messages.DaemonStatus](ctx, a, messages.GetStatus{})
			if err != nil {
				return err
			}
			err = a.openPage(ctx, status.Home, url)
			if opened = err == nil; !opened {
				a.note(term.Yellow, "no browser opened: %v", err)
			}
		}
		address, _, _ := strings.Cut(url, "#")
		switch {
		case a.json, showToken, !opened && a.Out.IsTerminal():
			return a.result(jsonx.Object{"url": url}, "%s", url)
		case opened:
			return a.result(nil, "opened %s", address)
		}
		a.note(term.Dim, "the link needs its token, which --show-token prints")
		return a.result(nil, "%s", address)
	})
	cmd.Flags().BoolVar(&noOpen, "no-open", false, "do not open a browser")
	cmd.Flags().BoolVar(&remote, "remote", false, "give a link with web rights only, for another device, and open nothing")
	cmd.Flags().BoolVar(&rotate, "rotate-token", false, "first replace both tokens, and disconnect the pages that use them")
	cmd.Flags().BoolVar(&showToken, "show-token", false, "print the link with its tokens, even to a pipe")
	return cmd
}

// openPage hands the browser a private file that leads to url, since anyone on the machine can read a command line.
func (a *app) openPage(ctx context.Context, dir, url string) error {
	path := filepath.Join(dir, "run", "open.html")
	if err := writeRedirect(path, url); err != nil {
		return err
	}
	name := "xdg-open"
	if runtime.GOOS == "darwin" {
		name = "open"
	}
	opener := exec.Command(name, path)
	opener.Env, opener.SysProcAttr = outsideChat(a.env), &syscall.SysProcAttr{Setsid: true} // Ctrl-C here must not close the browser
	closeInheritedOnExec()
	if err := opener.Start(); err != nil {
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- opener.Wait() }()
	select {
	case err := <-exited:
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	case <-time.After(openerPatience):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// writeRedirect makes a new file, so that it is private whatever was there before.
func writeRedirect(path, url string) error {
	page := fmt.Appendf(nil, `<!doctype html><meta charset="utf-8"><title>%s</title><meta http-equiv="refresh" content="0;url=%s"><a href="%[2]s">Open %[1]s</a>`,
		program, html.EscapeString(url))
	return atomicfile.Replace(path, atomicfile.Cached, page)
}
