package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// tagsFlag can be repeated, and takes several tags between commas.
type tagsFlag []string

func (t *tagsFlag) Type() string   { return "tag" }
func (t *tagsFlag) String() string { return strings.Join(*t, ",") }

func (t *tagsFlag) Set(text string) error {
	for tag := range strings.SplitSeq(text, ",") {
		if tag = strings.TrimSpace(tag); tag == "" {
			return errors.New("a tag cannot be empty")
		}
		if !slices.Contains(*t, tag) {
			*t = append(*t, tag)
		}
	}
	return nil
}

func (a *app) registerTags(cmd *cobra.Command, tags *[]string) {
	a.registerTagFlag(cmd, tags, "tag", "give the chat a tag, by which ls finds it")
}

func (a *app) registerTagFlag(cmd *cobra.Command, tags *[]string, name, help string) {
	cmd.Flags().Var((*tagsFlag)(tags), name, help+" (repeatable)")
	_ = cmd.RegisterFlagCompletionFunc(name, a.completeTags)
}

func (a *app) completeTags(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return a.completeFromDaemon(cmd, func(ctx context.Context) (tags []cobra.Completion) {
		chats, _ := a.chats(ctx)
		for _, chat := range chats {
			for _, tag := range chat.Tags {
				tags = append(tags, term.Line(tag))
			}
		}
		slices.Sort(tags)
		return slices.Compact(tags)
	})
}

func addTags(id, value string) (messages.Request, error) {
	var tags tagsFlag
	err := tags.Set(value)
	return messages.SetTags{SessionID: id, Add: tags}, err
}

func removeTags(id, value string) (messages.Request, error) {
	var tags tagsFlag
	err := tags.Set(value)
	return messages.SetTags{SessionID: id, Remove: tags}, err
}

func replaceTags(id, value string) (_ messages.Request, err error) {
	var tags tagsFlag
	if value != "" {
		err = tags.Set(value)
	}
	return messages.SetTags{SessionID: id, Add: tags, Clear: true}, err
}
