package cli

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/turns"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (a *app) historyCommand() *cobra.Command {
	return a.command("history NAME", "List a chat's turns, one a line", 1, 1, a.onChat(func(ctx context.Context, chat *messages.Detail, _ []string) error {
		past, err := a.log(ctx, chat.SessionID).History()
		for _, turn := range past {
			for _, steer := range turn.Steers {
				steer.Prompt = term.Fit(steer.Prompt, 200)
			}
		}
		switch {
		case err != nil:
			return err
		case a.json:
			return a.printJSON(jsonx.Object{"sessionId": chat.SessionID, "name": chat.Name, "turns": past})
		case past == nil:
			a.hint("%s has had no turn yet", chat.Name)
			return nil
		}
		rows := make([][]term.Span, len(past))
		for i, turn := range past {
			took := ""
			if turn.EndedAt > 0 {
				took = (time.Duration(turn.EndedAt-turn.StartedAt) * time.Millisecond).Round(100 * time.Millisecond).String()
			}
			prompt := term.Plain.Of(turn.Prompt)
			if turn.PromptID == "" && turn.Prompt == "" {
				prompt = term.Dim.Of("(opened by the agent)")
			} else if turn.Resumes != nil {
				prompt = term.Dim.Of("(resumed after " + transcript.Cause(turn.Resumes.After) + ")")
			}
			rows[i] = []term.Span{
				term.Dim.Of(strconv.Itoa(i + 1)), term.Dim.Of(a.when(turn.StartedAt)), draw.State(turn.Status),
				term.Dim.Of(took), term.Dim.Of(notesOn(&turn)), prompt,
			}
		}
		a.Out.Table([]string{"#", "STARTED", "STATUS", "TOOK", "NOTES", "PROMPT"}, rows)
		return nil
	}))
}

func (a *app) lastCommand() *cobra.Command {
	var n uint
	cmd := a.command("last NAME", "Print a chat's last reply", 1, 1, a.onChat(func(ctx context.Context, chat *messages.Detail, _ []string) error {
		past, err := a.log(ctx, chat.SessionID).Last(int(min(n, many)), chat.LastSeq)
		defer a.markRead(ctx, &chat.Summary, idsOfTurns(past)...)
		switch {
		case err != nil:
			return err
		case a.json:
			return a.printJSON(jsonx.Object{"sessionId": chat.SessionID, "name": chat.Name, "turns": past})
		case past == nil:
			a.hint("%s has finished no turn yet", chat.Name)
		}
		for i, turn := range past {
			if i > 0 {
				a.Out.Println()
			}
			if n > 1 && a.Out.IsTerminal() {
				a.Out.Println(term.Green.Of("> "), term.Bold.Of(term.Line(turn.Prompt)))
			}
			a.printReply(turn)
		}
		return nil
	}))
	cmd.Flags().UintVarP(&n, "count", "n", 1, "print this many replies, oldest first")
	return cmd
}

func idsOfTurns(all []turns.Turn) (ids []string) {
	for i := range all {
		ids = append(ids, all[i].TurnID)
	}
	return ids
}

func (a *app) printReply(turn turns.Turn) {
	a.Out.Print(term.Plain.Of(*turn.Reply))
	a.Out.EndLine()
	if turn.Status != messages.TurnCompleted {
		a.note(draw.State(turn.Status).Style, "%s", ending(turn.Status, turn.ErrorText, turn.Detail))
	}
}

// notesOn counts what happened in a turn besides its prompt and reply.
func notesOn(t *turns.Turn) string {
	counts := map[string]int{"result": t.Results}
	for _, steer := range t.Steers {
		counts[steer.Fate+" steer"]++
	}
	for _, s := range t.Subagents {
		counts[s.Kind()]++
	}
	var notes []string
	for _, noun := range []string{"read steer", "unread steer", "withdrawn steer", "queued steer", "result", "subagent", "workflow"} {
		if n := counts[noun]; n > 0 {
			notes = append(notes, draw.Count(n, noun))
		}
	}
	for _, move := range t.Failovers {
		if move.Back {
			notes = append(notes, "back to "+move.To)
		} else {
			notes = append(notes, "failover to "+move.To)
		}
	}
	return strings.Join(notes, ", ")
}
