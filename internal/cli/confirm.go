package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
)

// canAsk reports whether a person is there who sees all of the output too.
func (a *app) canAsk() bool { return a.interactive() && a.Err.IsTerminal() }

// confirm asks a question whose default is no.
func (a *app) confirm(ctx context.Context, question string) (bool, error) {
	typed, stop := term.NewKeyboard(a.stdin).Listen()
	defer stop()
	a.Err.Print(term.Yellow.Of(term.Line(question) + " [y/N] "))
	select {
	case answer, entered := <-typed:
		if entered {
			a.Err.Entered()
		}
		return slices.Contains([]string{"y", "yes"}, strings.ToLower(answer)), nil
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

// warnFirst gives a warning, and lets a person at a terminal think again. declined is the error if they do.
func (a *app) warnFirst(ctx context.Context, warning string, yes bool, declined error) error {
	if yes || !a.canAsk() {
		a.note(term.Yellow, "%s", warning)
		return nil
	}
	if agreed, err := a.confirm(ctx, warning+". Go on?"); agreed || err != nil {
		return err
	}
	return declined
}
