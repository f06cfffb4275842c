package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// budgetFlag takes an amount of dollars, such as 5, 5.50 or $5.
type budgetFlag float64

func (b *budgetFlag) Type() string { return "USD" }

func (b *budgetFlag) String() string {
	if *b == 0 {
		return ""
	}
	return strconv.FormatFloat(float64(*b), 'f', -1, 64)
}

func (b *budgetFlag) Set(text string) error {
	digits := strings.TrimPrefix(text, "$")
	usd, err := strconv.ParseFloat(digits, 64)
	if err != nil || strings.Trim(digits, "0123456789.") != "" || usd <= 0 || usd > wire.MaxBudgetUSD {
		return fmt.Errorf("want dollars, such as 5 or 0.50: more than 0 and at most %d", wire.MaxBudgetUSD)
	}
	*b = budgetFlag(usd)
	return nil
}

func registerBudget(cmd *cobra.Command, usd *float64) {
	cmd.Flags().Var((*budgetFlag)(usd), "budget", "stop once the estimated cost, with that of its forks and of the chats it makes, reaches this many dollars")
}

func setBudget(id, value string) (messages.Request, error) {
	var usd budgetFlag
	if value != "none" {
		if err := usd.Set(value); err != nil {
			return nil, fmt.Errorf("%w, or none", err)
		}
	}
	return messages.SetBudget{SessionID: id, BudgetUSD: float64(usd), Remove: usd == 0}, nil
}

// budgetLine tells of the budget that has the least left, and of the chat's own if that is another.
func budgetLine(chat *messages.Summary) string {
	b := chat.Budget
	if b == nil {
		return ""
	}
	line := transcript.Dollars(b.SpentUSD) + " of " + transcript.Dollars(b.LimitUSD)
	switch {
	case b.RenewsAt != 0:
		line += " for all chats today"
	case b.Deleted:
		line += " left by the deleted chat " + b.Of
	case b.Of != "":
		line += " shared with " + b.Of
	}
	if b.Exhausted {
		line += ", exhausted"
	}
	if chat.BudgetUSD > 0 && (b.RenewsAt != 0 || b.Of != "") {
		line += "; its own is " + transcript.Dollars(chat.BudgetUSD)
	}
	return line
}

// adviseOnBudget says what a change of budget leaves to be done. Nothing goes on by itself.
func (a *app) adviseOnBudget(chat *messages.Summary) {
	switch {
	case a.json:
	case chat.Budget != nil && chat.Budget.Exhausted:
		a.note(term.Dim, "%s takes no prompts: its budget is at %s", chat.Name, budgetLine(chat))
	case chat.CutOff == messages.CutOffByBudget:
		a.note(term.Dim, "go on with the turn that was stopped, and then with the queue: %s resume %s", program, chat.Name)
	case chat.QueuePaused:
		a.note(term.Dim, "its queue is still held; release it with: %s queue resume %s", program, chat.Name)
	}
}
