package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/base/shell"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func registerLimits(cmd *cobra.Command, onLimit *messages.OnLimit, priority *messages.Priority) {
	registerWord(cmd, onLimit, "on-limit", "what a turn does at a usage limit", messages.OnLimits())
	registerWord(cmd, priority, "priority", "background leaves the config's quotaReserve to other chats", messages.Priorities())
}

// word is a flag whose choice goes straight into a request.
type word[Word ~string] struct {
	choices
	into *Word
}

func (w *word[Word]) Set(text string) error {
	err := w.choices.Set(text)
	*w.into = Word(w.String())
	return err
}

func registerWord[Word ~string](cmd *cobra.Command, into *Word, name, help string, allowed []Word) {
	var words []string
	for _, one := range allowed {
		words = append(words, string(one))
	}
	flag := &word[Word]{into: into}
	flag.register(cmd, name, help, words...)
	cmd.Flags().Lookup(name).Value = flag
}

// limitHint ends the message of a turn that a usage limit has failed, and is empty for any other.
func limitHint(limit *messages.Limit, chatName string) string {
	if limit == nil {
		return ""
	}
	now, resume := time.Now(), program+" resume "+shell.Word(chatName)
	if limit.ResetsAt <= now.UnixMilli() {
		return "; to go on, run: " + resume
	}
	return fmt.Sprintf("; the %s lasts until %s; to have the chat go on then, run: %s", transcript.LimitName(limit.Window), draw.Clock(now)(limit.ResetsAt), resume)
}
