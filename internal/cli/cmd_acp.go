package cli

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/editor"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (a *app) acpCommand() *cobra.Command {
	var shape chatFlags
	cmd := a.command("acp", "Be an ACP agent on stdio, for an editor such as Zed", 0, 0, func(ctx context.Context, _ []string) error {
		// An editor that quits must not take along a prompt that is still on its way.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		options, err := shape.chosen(a.env)
		if err != nil {
			return err
		}
		editor.Serve(ctx, a.stdin, a.stdout, editor.Options{Dial: a.dialForEditor, Chat: options, Log: a.stderr})
		return nil
	})
	cmd.Long = cmd.Short + ".\n\nIts sessions are chats of the daemon, and go on when the editor quits."
	a.registerSettings(cmd, &shape)
	return cmd
}

func (p process) dialForEditor(ctx context.Context, start bool, onEvent func(messages.Event)) (*client.Client, error) {
	if start {
		starter := &app{process: p, Console: term.NewConsole(io.Discard, io.Discard, p.getenv)}
		if err := starter.connect(ctx); err != nil {
			return nil, err
		}
		starter.link.Close()
	}
	return p.dialAs(ctx, "acpmux-editor", onEvent)
}
