package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/base/shell"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (a *app) awayCommand() *cobra.Command {
	var since sinceFlag
	cmd := a.command("away", "Sum up what waits for you, what has finished, failed or stalled, and what it cost", 0, 0, func(ctx context.Context, _ []string) error {
		away, err := call[messages.Away](ctx, a, messages.GetAway{Since: since.ms})
		switch {
		case err != nil:
			return err
		case a.json:
			return a.printJSON(away)
		}
		a.printAway(away)
		a.warnMissing("chats and their cost", away.Unreachable, away.Outdated)
		return nil
	})
	since.register(cmd, "how far to look back, if not 24 hours")
	return cmd
}

func (a *app) printAway(away *messages.Away) {
	listed := false
	for _, list := range []struct {
		title term.Span
		chats []messages.AwayChat
	}{
		{term.Yellow.Of("Waiting for you"), away.Waiting},
		{term.Cyan.Of("Paused, and going on by themselves"), away.Paused},
		{term.Yellow.Of("Stalled"), away.Stalled},
		{term.Red.Of("Failed"), away.Failed},
		{term.Green.Of("Finished"), away.Finished},
	} {
		if len(list.chats) > 0 {
			listed = true
			a.Out.Println(list.title)
			a.printAwayChats(list.chats)
			a.Out.Println()
		}
	}
	say := func(applies bool, format string, args ...any) {
		if applies {
			a.Out.Println(term.Plain.Of(fmt.Sprintf(format, args...)))
		}
	}
	say(!listed, "Nothing waits for you, and nothing has finished or failed.")
	say(away.Omitted > 0, "Not listed: %s, which %s ls has.", draw.Count(away.Omitted, "older chat"), program)
	say(away.Working > 0, "Still at work: %s.", draw.Count(away.Working, "chat"))
	say(true, "Estimated cost since %s: %s", time.UnixMilli(away.Since).Format("Mon 2 Jan 15:04"), draw.Cost(away.TotalUSD, away.Partial))
}

// warnMissing is like [app.warnUnreachable], for an answer that each host has a part in.
func (a *app) warnMissing(what string, unreachable, outdated []string) {
	a.warnUnreachable(what, unreachable)
	if len(outdated) > 0 && !a.json {
		a.note(term.Yellow, "%s", draw.Outdated(what, outdated))
	}
}

func (a *app) printAwayChats(chats []messages.AwayChat) {
	var rows [][]term.Span
	var remedies []remedy
	names := map[remedy]string{}
	for _, chat := range chats {
		var cost string
		if chat.CostUSD != nil || chat.CostPartial {
			cost = draw.Cost(chat.CostUSD, chat.CostPartial)
		}
		rows = append(rows, []term.Span{{}, term.Bold.Of(chat.Name), term.Dim.Of(a.when(chat.At)), term.Plain.Of(cost), term.Plain.Of(chat.Text)})
		if r := remedyFor(&chat); slices.Contains(remedies, r) {
			names[r] = "NAME"
		} else {
			remedies, names[r] = append(remedies, r), shell.Word(chat.Name)
		}
	}
	a.Out.Table(nil, rows)
	for _, r := range remedies {
		command := strings.NewReplacer("NAME", names[r], "OWNER", r.owner).Replace(r.command)
		a.Out.Println(term.Dim.Of(term.Line(fmt.Sprintf("  %s: %s %s", r.purpose, program, command))))
	}
}

// remedy is a command that deals with a chat, for which it says NAME. OWNER is the chat whose budget it spends.
type remedy struct{ purpose, command, owner string }

func remedyFor(chat *messages.AwayChat) remedy {
	switch budget := chat.Budget; {
	case chat.Event == messages.AlertPermission:
		return remedy{purpose: "answer", command: "session allow NAME, or session deny NAME"}
	case chat.Event == messages.AlertQuestion:
		return remedy{purpose: "answer", command: "attach NAME, or session allow NAME --answer ANSWER"}
	case chat.Event == messages.AlertStalled:
		return remedy{purpose: "look or stop", command: "attach NAME, or session cancel NAME"}
	case chat.Event == messages.AlertLoop:
		return remedy{purpose: "look, and let them go on", command: "show NAME, then queue NAME resume"}
	case chat.Event == messages.AlertDone:
		return remedy{purpose: "read", command: "last NAME"}
	case budget != nil && budget.Exhausted:
		return remedyForBudget(budget, chat.CutOff != "")
	case chat.CutOff != "":
		return remedy{purpose: "go on", command: "resume NAME"}
	case chat.Event == messages.AwayHeld:
		return remedy{purpose: "run what is held", command: "queue NAME resume"}
	case chat.Event == messages.AlertLimit:
		return remedy{purpose: "try at once, or give up", command: "resume NAME --now, or session cancel NAME"}
	}
	return remedy{purpose: "see why", command: "show NAME"}
}

// remedyForBudget offers a resume only for a turn that was cut off. Work in the background needs a new prompt.
func remedyForBudget(budget *messages.Budget, cutOff bool) remedy {
	next := "send NAME PROMPT"
	if cutOff {
		next = "resume NAME"
	}
	switch {
	case budget.RenewsAt != 0:
		return remedy{purpose: "tomorrow, or with a higher dailyBudgetUsd", command: next}
	case budget.Of != "" && !budget.Deleted:
		return remedy{purpose: "raise the budget", command: "session set OWNER budget=USD, then " + next, owner: shell.Word(budget.Of)}
	}
	return remedy{purpose: "raise the budget", command: "session set NAME budget=USD, then " + next}
}
