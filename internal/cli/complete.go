package cli

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// completionLimit keeps a stuck daemon from freezing the shell.
const completionLimit = 2 * time.Second

// completeFromDaemon offers what only a running daemon knows. It never starts one.
func (a *app) completeFromDaemon(cmd *cobra.Command, offers func(context.Context) []cobra.Completion) ([]cobra.Completion, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), completionLimit)
	defer cancel()
	a.MakePlain()
	if a.dial(ctx) != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return offers(ctx), cobra.ShellCompDirectiveNoFileComp
}

func (a *app) completeFirstChat(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return a.completeChats(cmd, args, prefix)
}

// completeChats offers the chats not yet named, and archived ones only if no other fits.
func (a *app) completeChats(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return a.completeFromDaemon(cmd, func(ctx context.Context) []cobra.Completion {
		if names := a.namesToOffer(ctx, "", args, prefix); names != nil {
			return names
		}
		return a.namesToOffer(ctx, messages.ArchivedOnly, args, prefix)
	})
}

func (a *app) namesToOffer(ctx context.Context, archived string, named []string, prefix string) (names []cobra.Completion) {
	list, _ := a.listChats(ctx, messages.ListChats{Archived: archived})
	for _, chat := range list.Sessions {
		if strings.HasPrefix(chat.Name, prefix) && !slices.Contains(named, chat.Name) {
			names = append(names, offer(chat.Name, string(chat.Status)))
		}
	}
	return names
}

// completeThen completes a chat's name, and after it some fixed words.
func (a *app) completeThen(directive cobra.ShellCompDirective, words ...string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) == 0 {
			return a.completeChats(cmd, args, prefix)
		}
		return words, directive | cobra.ShellCompDirectiveNoFileComp
	}
}

func offer(word, description string) cobra.Completion {
	return cobra.CompletionWithDesc(term.Line(word), term.Line(description))
}

// chatOffers lists the words that can follow a chat's name.
type chatOffers func(context.Context, *messages.Detail) []cobra.Completion

// completeSecond completes a chat's name, and then one thing in that chat.
func (a *app) completeSecond(offers chatOffers) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) != 1 {
			return a.completeFirstChat(cmd, args, prefix)
		}
		return a.completeInChat(cmd, args[0], offers)
	}
}

func (a *app) completeInChat(cmd *cobra.Command, name string, offers chatOffers) ([]cobra.Completion, cobra.ShellCompDirective) {
	return a.completeFromDaemon(cmd, func(ctx context.Context) []cobra.Completion {
		chat, err := a.chat(ctx, name)
		if err != nil {
			return nil
		}
		return offers(ctx, chat)
	})
}

func (a *app) completeHarnesses(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var ids []cobra.Completion
	if dir, _, err := home.Resolve(a.getenv); err == nil {
		settings, _, _ := config.Source{Home: dir, Env: a.env}.Load()
		for _, id := range slices.Sorted(maps.Keys(settings.Harnesses)) {
			ids = append(ids, term.Line(id))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}
