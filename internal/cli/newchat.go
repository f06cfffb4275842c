package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// chatFlags shape a new chat. A flag that needs no reading is bound to its field of options.
type chatFlags struct {
	options                messages.ChatOptions
	agent, name, cwd, host string
	policy                 choices
}

// registerSettings adds the flags that an editor's chats take too.
func (a *app) registerSettings(cmd *cobra.Command, f *chatFlags) {
	cmd.Flags().StringVarP(&f.agent, "model", "m", "", "the agent, as `HARNESS[/MODEL]`, such as claude/opus or demo")
	cmd.Flags().StringVar(&f.options.Effort, "effort", "", "how hard the model thinks, such as low or high")
	f.policy.register(cmd, "policy", "what is allowed without asking", policies()...)
	_ = cmd.RegisterFlagCompletionFunc("model", a.completeHarnesses)
}

func (a *app) registerChatFlags(cmd *cobra.Command, f *chatFlags, named bool) {
	a.registerSettings(cmd, f)
	if named {
		cmd.Flags().StringVarP(&f.name, "name", "n", "", "the chat's name (default: the folder's)")
	}
	cmd.Flags().StringVar(&f.cwd, "cwd", "", "the `folder` the agent works in (default: this one)")
	a.registerHost(cmd, &f.host)
	_ = cmd.MarkFlagDirname("cwd")
}

func (f *chatFlags) chosen() messages.ChatOptions {
	options := f.options
	options.Harness, options.Model, _ = strings.Cut(f.agent, "/")
	options.Policy = messages.Policy(f.policy.String())
	return options
}

func (a *app) create(ctx context.Context, f *chatFlags) (messages.Summary, error) {
	host, name, err := splitName(f.host, f.name)
	if err != nil {
		return messages.Summary{}, err
	}
	cwd, err := folderOn(host, f.cwd)
	if err != nil {
		return messages.Summary{}, err
	}
	options := f.chosen()
	options.Host, options.Name = host, name
	opened, err := call[messages.Opened](ctx, a, messages.NewChat{Cwd: cwd, Options: options})
	if host != "" && hasReason(err, "bad_cwd") {
		e := explain(err)
		e.Message += "; name a folder of " + host + " with --cwd"
		return messages.Summary{}, e
	}
	if err != nil {
		return messages.Summary{}, err
	}
	return opened.Chat.Summary, nil
}
