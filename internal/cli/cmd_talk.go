package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// openedChat is what new and ensure print with --json.
type openedChat struct {
	messages.Summary
	Created  bool   `json:"created"`
	PromptID string `json:"promptId,omitzero"`
	TurnID   string `json:"turnId,omitzero"`
}

func (a *app) runCommand() *cobra.Command {
	return a.oneTurnCommand("run PROMPT", "Create a chat, prompt it and print the reply", &chatFlags{})
}

func (a *app) execCommand() *cobra.Command {
	return a.oneTurnCommand("exec PROMPT", "Like run, but delete the chat afterwards", &chatFlags{options: messages.ChatOptions{Ephemeral: true}})
}

func (a *app) oneTurnCommand(use, short string, shape *chatFlags) *cobra.Command {
	flags := turnFlags{quiet: true}
	cmd := a.command(use, short, 0, many, func(ctx context.Context, args []string) error {
		blocks, err := a.needPrompt(ctx, args, flags.files)
		if err != nil {
			return err
		}
		ctx, cancel := flags.timeout.bound(ctx)
		defer cancel()
		chat, err := a.create(ctx, shape)
		if err != nil {
			return err
		}
		err = a.converse(ctx, chat, blocks, &flags)
		switch {
		case shape.options.Ephemeral:
			a.deleteEphemeral(ctx, &chat)
		case err == nil:
			a.hint("go on with: %s send %s \"…\"", program, chat.Name)
		}
		return err
	})
	a.registerChatFlags(cmd, shape, true)
	flags.register(cmd)
	return cmd
}

func (a *app) newCommand() *cobra.Command {
	var shape chatFlags
	var flags turnFlags
	var detach bool
	cmd := a.command("new [PROMPT]", "Create a chat and attach to it", 0, many, func(ctx context.Context, args []string) error {
		blocks, err := a.readPrompt(ctx, args, flags.files)
		if err != nil {
			return err
		}
		chat, err := a.create(ctx, &shape)
		if err != nil {
			return err
		}
		// A script has no Ctrl-C to leave with, so it stays only as long as the turn.
		stay := !detach && a.Out.IsTerminal() && !a.json
		if blocks != nil && !detach && !stay {
			return a.converse(ctx, chat, blocks, &flags)
		}
		opened := openedChat{Summary: chat, Created: true}
		if blocks != nil {
			accepted, err := a.submit(ctx, chat, blocks, &flags)
			if err != nil {
				return err
			}
			opened.PromptID, opened.TurnID = accepted.PromptID, accepted.TurnID
		}
		if stay {
			return inChat(chat.SessionID, a.attach(ctx, chat.SessionID))
		}
		return a.result(opened, "%s", chat.Name)
	})
	a.registerChatFlags(cmd, &shape, true)
	flags.registerFiles(cmd)
	cmd.Flags().BoolVarP(&detach, "detach", "d", false, "print the chat's name and return once the prompt is accepted")
	return cmd
}

func (a *app) ensureCommand() *cobra.Command {
	var shape chatFlags
	flags := turnFlags{quiet: true}
	cmd := a.command("ensure NAME [PROMPT]", "Get the chat of this name, or create it", 1, many, func(ctx context.Context, args []string) error {
		blocks, err := a.readPrompt(ctx, args[1:], flags.files)
		if err != nil {
			return err
		}
		ctx, cancel := flags.timeout.bound(ctx)
		defer cancel()
		shape.name = args[0]
		opened, err := a.ensure(ctx, &shape)
		if err != nil {
			return err
		}
		if blocks != nil {
			return a.converse(ctx, opened.Summary, blocks, &flags)
		}
		return a.result(opened, "%s", opened.Name)
	})
	a.registerChatFlags(cmd, &shape, false)
	flags.register(cmd)
	return cmd
}

// ensure takes the name exactly: a chat that merely begins with it is another chat.
func (a *app) ensure(ctx context.Context, shape *chatFlags) (openedChat, error) {
	host, name, err := splitName(shape.host, shape.name)
	if err != nil {
		return openedChat{}, err
	}
	ref := strings.TrimPrefix(host+"/"+name, "/")
	// Another command may be making it just now, and may fail to.
	for tries := 1; ; tries++ {
		found, err := a.chat(ctx, ref)
		switch {
		case err == nil && (found.Name == ref || found.Name == name || ref == "@"): // a chat of this very host is listed without it
			if flags := shape.unheeded(found); flags != nil {
				a.note(term.Yellow, "%s exists already, so this is not applied: %s", found.Name, strings.Join(flags, ", "))
			}
			return openedChat{Summary: found.Summary}, nil
		case err != nil && !isNoSession(err) && !hasReason(err, "ambiguous_session"):
			return openedChat{}, err
		}
		const maxTries = 100
		if chat, err := a.create(ctx, shape); !hasReason(err, "name_taken") || tries == maxTries {
			return openedChat{Summary: chat, Created: true}, err
		}
	}
}

func (a *app) sendCommand() *cobra.Command {
	var flags turnFlags
	var noWait, steer, noSteer bool
	cmd := a.command("send NAME PROMPT", "Prompt a chat and stream the reply", 1, many, func(ctx context.Context, args []string) error {
		if steer && noSteer {
			return usage("give --steer or --no-steer, not both")
		}
		if noWait && (flags.timeout.set || flags.onPermission.chosen != nil) {
			return usage("--timeout and --on-permission need a command that waits, so they do not go with --no-wait")
		}
		flags.replyOnly = flags.quiet
		flags.steer = steer || !noSteer && (noWait || a.getenv("ACPMUX_SESSION_ID") != "")
		blocks, err := a.needPrompt(ctx, args[1:], flags.files)
		if err != nil {
			return err
		}
		ctx, cancel := flags.timeout.bound(ctx)
		defer cancel()
		chat, err := a.chat(ctx, args[0])
		if err != nil {
			return err
		}
		if !noWait {
			if caller := a.getenv("ACPMUX_SESSION_ID"); caller == chat.SessionID && chat.Turn != nil {
				return usage("a chat cannot wait for its own next turn; add --no-wait")
			}
			return a.converse(ctx, chat.Summary, blocks, &flags)
		}
		accepted, err := a.submit(ctx, chat.Summary, blocks, &flags)
		if err != nil {
			return err
		}
		if accepted.HeldFor != "" {
			a.note(term.Yellow, "%s", heldNote(accepted.HeldFor, chat.Name))
		}
		state := accepted.State
		if accepted.Duplicate {
			state = "duplicate"
		}
		return a.result(accepted, "%s %s", cmp.Or(state, "accepted"), accepted.PromptID)
	})
	cmd.Long = cmd.Short + `.

If the chat is busy the prompt queues, or steers: it joins the running turn when the agent's
step ends, and the command returns then. A PROMPT of - is read from stdin.
The reply goes to stdout and the rest to stderr. Ctrl-C cancels this prompt.`
	flags.register(cmd)
	cmd.Flags().BoolVarP(&flags.quiet, "quiet", "q", false, "print only the reply")
	cmd.Flags().BoolVar(&noWait, "no-wait", false, "return once the prompt is accepted")
	cmd.Flags().BoolVar(&steer, "steer", false, "join the running turn (the default with --no-wait, or from inside a chat)")
	cmd.Flags().BoolVar(&noSteer, "no-steer", false, "queue behind the running turn")
	cmd.Flags().StringVar(&flags.promptID, "prompt-id", "", "an `id` that runs once, however often it is sent")
	return cmd
}
