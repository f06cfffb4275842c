package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// seconds is a flag that takes a number of seconds, or a duration such as 5m.
type seconds struct {
	time.Duration
	set bool
}

func (s *seconds) Type() string { return "seconds" }

func (s *seconds) String() string {
	if !s.set {
		return ""
	}
	return s.Duration.String()
}

func (s *seconds) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return errors.New("want a number of seconds, or a duration such as 5m")
	}
	s.Duration, s.set = d, true
	return nil
}

// bound limits a context, unless the flag is absent or 0.
func (s *seconds) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	if s.Duration == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, s.Duration)
}

// choices is a flag that takes some of a fixed set of words.
type choices struct {
	allowed, chosen []string
	several         bool
}

func (c *choices) Type() string { return "string" }

// String is the choice of a flag that takes one.
func (c *choices) String() string { return strings.Join(c.chosen, ",") }

func (c *choices) Set(text string) error {
	words := strings.Split(text, ",")
	if !c.several {
		c.chosen, words = nil, []string{text}
	}
	for _, word := range words {
		if !slices.Contains(c.allowed, word) {
			return fmt.Errorf("want one of %s", strings.Join(c.allowed, ", "))
		}
	}
	c.chosen = append(c.chosen, words...)
	return nil
}

func (c *choices) register(cmd *cobra.Command, name, help string, allowed ...string) {
	c.allowed = allowed
	cmd.Flags().Var(c, name, help+": "+strings.Join(allowed, ", "))
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
}

func policies() []string {
	var names []string
	for _, policy := range messages.Policies() {
		names = append(names, string(policy))
	}
	return names
}
