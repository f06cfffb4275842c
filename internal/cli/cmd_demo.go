package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	acpmux "github.com/acpmux-actors/acpmux-actors"
	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/shell"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tour"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (a *app) demoCommand() *cobra.Command {
	var noOpen bool
	cmd := a.command("demo", "Open the page on scripted chats; needs no account and leaves nothing behind", 0, 0, func(ctx context.Context, _ []string) error {
		ctx, stop := untilHangup(ctx)
		defer stop()
		scratch, err := os.MkdirTemp("", "acpmux-demo-")
		if err != nil {
			return err
		}
		return errors.Join(a.runDemo(ctx, scratch, noOpen), os.RemoveAll(scratch))
	})
	cmd.Flags().BoolVar(&noOpen, "no-open", false, "do not open a browser")
	return cmd
}

func (a *app) runDemo(ctx context.Context, scratch string, noOpen bool) error {
	project := filepath.Join(scratch, "shop")
	if err := os.Mkdir(project, 0o700); err != nil {
		return err
	}
	// Nothing of the person's environment gets in but their git, so no real agent is found.
	programs := filepath.Join(scratch, "bin")
	sealed := process{env: []string{"HOME=" + scratch, "PATH=" + programs, "GIT_CONFIG_NOSYSTEM=1", "ACPMUX_HOME=" + filepath.Join(scratch, "home")}}
	unplanted := cmp.Or(a.lendGit(programs), tour.Plant(ctx, project, sealed.env))
	if unplanted != nil {
		a.note(term.Yellow, "the demo leaves out its team and worktrees: %v", unplanted)
	}
	stage := func(ctx context.Context, c *client.Client) error {
		return tour.Stage(ctx, c, project, unplanted == nil)
	}
	dir, socket, err := home.Resolve(sealed.getenv)
	if err != nil {
		return err
	}
	daemon, err := spawnDaemon(acpmux.Config{
		Home: dir, Socket: socket, Listen: "127.0.0.1:0", Env: sealed.env, DefaultHarness: "demo", AgentIdleTimeout: -1,
		Harnesses: map[string]messages.Harness{tour.SecondAccount: {Kind: messages.KindClaude, Family: config.Demo, Description: "The scripted agent on a second account"}},
	}, zerolog.Nop())
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	err = a.presentDemo(ctx, daemon, dir, stage, noOpen)
	if ctx.Err() != nil {
		err = nil
	} else if err != nil {
		stop()
	}
	return errors.Join(err, runToTheEnd(ctx, daemon, zerolog.Nop()))
}

func (a *app) lendGit(programs string) error {
	found, err := proc.FindProgram(proc.Spec{Argv: []string{"git"}, Env: a.env})
	if err != nil {
		return err
	}
	return cmp.Or(os.Mkdir(programs, 0o700), os.Symlink(found, filepath.Join(programs, "git")))
}

func (a *app) presentDemo(ctx context.Context, daemon *acpmux.Daemon, dir string, stage func(context.Context, *client.Client) error, noOpen bool) error {
	c, err := daemon.Connect(ctx, client.Options{Name: "acpmux-demo"})
	if err != nil {
		return err
	}
	if err := errors.Join(stage(ctx, c), c.Close()); err != nil {
		return err
	}
	url := webAccess(ctx, daemon).AppURL
	opened := !noOpen && a.openPage(ctx, dir, url) == nil
	if a.json {
		return a.printJSON(jsonx.Object{"url": url, "home": dir})
	}
	// The link is always shown: it opens scripted chats and nothing else.
	a.Out.Println(term.Bold.Of("The demo is running."), term.Plain.Of(" Its agents are scripted, and Ctrl-C removes it all."))
	label := "open"
	if opened {
		label = "opened"
	}
	a.Out.Println()
	a.Out.Println(term.Dim.Of(label+" in a browser: "), term.Plain.Of(url))
	a.Out.Println(term.Dim.Of("or in a terminal: "), term.Plain.Of("ACPMUX_HOME="+shell.Word(dir)+" "+program+" attach"))
	return a.Out.WriteError()
}
