package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// envFlags choose the environment of a new chat.
type envFlags struct {
	entries []string
	inherit bool
}

func (f *envFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.entries, "env", nil, "give the agent a variable, as `NAME[=VALUE]`; a NAME alone takes this shell's value (repeatable)")
	cmd.Flags().BoolVar(&f.inherit, "inherit-env", false, "give the agent this shell's environment, even under a daemon that has its own")
}

// apply always offers the command's own environment. The daemon decides whether the chat takes it.
func (f *envFlags) apply(options *messages.ChatOptions, own []string) error {
	options.MakerEnv, options.InheritEnv, options.Env = own, f.inherit, map[string]string{}
	for _, entry := range f.entries {
		name, value, given := strings.Cut(entry, "=")
		switch {
		case name == "":
			return usage("--env needs a NAME, or NAME=VALUE")
		case given:
		case slices.ContainsFunc(own, func(set string) bool { return strings.HasPrefix(set, name+"=") }):
			value = config.Getenv(own, name)
		default:
			return usage("--env %s: this shell has no such variable; export it, or write %[1]s=VALUE", name)
		}
		options.Env[name] = value
	}
	return nil
}

// open makes a chat, and passes on what the daemon warns of.
func (a *app) open(ctx context.Context, req messages.NewChat) (*messages.Opened, error) {
	if err := a.connect(ctx); err != nil {
		return nil, err
	}
	if err := suit(&req, a.link.first.Info().Daemon.Features); err != nil {
		return nil, err
	}
	opened, err := call[messages.Opened](ctx, a, req)
	if err == nil {
		for _, warning := range opened.Chat.Warnings {
			a.note(term.Yellow, "%s", warning)
		}
	}
	return opened, err
}

// suit refuses what a daemon with these features would pass over, and makes the request safe to repeat if it can.
func suit(req *messages.NewChat, features []string) error {
	o := &req.Options
	switch {
	case (o.InheritEnv || len(o.Env) > 0) && !slices.Contains(features, "chatEnv"):
		return tooOldFor("--env and --inherit-env")
	case o.Worktree && !slices.Contains(features, "worktrees"):
		return tooOldFor("--worktree")
	case o.Host == "" && slices.Contains(features, "requestIds"): // another host may be older
		o.RequestID = uuid.NewString()
	}
	return nil
}

func tooOldFor(flags string) error {
	return fail(exitRuntime, "daemon_outdated", "the running daemon is too old for %s; run: %s daemon shutdown", flags, program)
}
