package cli

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// pastTurn is a turn as the log tells it.
type pastTurn struct {
	TurnID     string  `json:"turnId"`
	PromptID   string  `json:"promptId"`
	TurnSeq    int64   `json:"turnSeq"`
	Client     string  `json:"client"`
	Prompt     string  `json:"prompt"`
	Status     string  `json:"status"`
	StopReason string  `json:"stopReason,omitzero"`
	ErrorText  string  `json:"errorText,omitzero"`
	Detail     string  `json:"detail,omitzero"`
	StartedAt  int64   `json:"startedAt"`
	EndedAt    int64   `json:"endedAt,omitzero"`
	Reply      *string `json:"reply,omitzero"`

	Steers    []*pastSteer   `json:"steers,omitempty"`
	Subagents []*subagent    `json:"subagents,omitempty"`
	Failovers []pastFailover `json:"failovers,omitempty"`
}

func (t *pastTurn) add(rec *messages.Record) {
	switch rec.Kind {
	case record.KindTurnStarted:
		started := jsonx.Lenient[record.TurnStarted](rec.Msg)
		t.TurnID, t.PromptID, t.Client, t.Prompt = started.TurnID, started.PromptID, started.Client, started.Prompt
		t.TurnSeq, t.StartedAt, t.Status = rec.Seq, rec.At, string(messages.StatusRunning)
	case record.KindTurnResult:
		if result := jsonx.Lenient[record.TurnResult](rec.Msg); result.TurnID == t.TurnID {
			t.Status, t.StopReason, t.ErrorText, t.Detail = result.Status, result.StopReason, result.ErrorText, result.Detail
			t.EndedAt = rec.At
		}
	}
}

func (a *app) historyCommand() *cobra.Command {
	return a.command("history NAME", "List a chat's turns, one a line", 1, 1, a.onChat(func(ctx context.Context, chat *messages.Detail, _ []string) error {
		past := history{steers: map[string]*pastSteer{}, subagents: map[string]*subagent{}}
		err := a.records(ctx, chat.SessionID, 0, historyKinds(), past.add)
		turns := past.turns
		switch {
		case err != nil:
			return err
		case a.json:
			return a.printJSON(jsonx.Object{"sessionId": chat.SessionID, "name": chat.Name, "turns": turns})
		case turns == nil:
			a.hint("%s has had no turn yet", chat.Name)
			return nil
		}
		rows := make([][]term.Span, len(turns))
		for i, turn := range turns {
			took := ""
			if turn.EndedAt > 0 {
				took = (time.Duration(turn.EndedAt-turn.StartedAt) * time.Millisecond).Round(100 * time.Millisecond).String()
			}
			prompt := term.Plain.Of(turn.Prompt)
			if turn.PromptID == "" && turn.Prompt == "" {
				prompt = term.Dim.Of("(opened by the agent)")
			}
			rows[i] = []term.Span{
				term.Dim.Of(strconv.Itoa(i + 1)), term.Dim.Of(a.when(turn.StartedAt)), state(turn.Status),
				term.Dim.Of(took), term.Dim.Of(turn.notes()), prompt,
			}
		}
		a.Out.Table([]string{"#", "STARTED", "STATUS", "TOOK", "NOTES", "PROMPT"}, rows)
		return nil
	}))
}

func (a *app) lastCommand() *cobra.Command {
	var n uint
	cmd := a.command("last NAME", "Print a chat's last reply", 1, 1, a.onChat(func(ctx context.Context, chat *messages.Detail, _ []string) error {
		turns, err := a.lastTurns(ctx, chat.Summary, int(min(n, many)))
		switch {
		case err != nil:
			return err
		case a.json:
			return a.printJSON(jsonx.Object{"sessionId": chat.SessionID, "name": chat.Name, "turns": turns})
		case turns == nil:
			a.hint("%s has finished no turn yet", chat.Name)
		}
		for i, turn := range turns {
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

func (a *app) printReply(turn pastTurn) {
	a.Out.Print(term.Plain.Of(*turn.Reply))
	a.Out.EndLine()
	if turn.Status != messages.TurnCompleted {
		a.note(state(turn.Status).Style, "%s", ending(turn.Status, turn.ErrorText, turn.Detail))
	}
}

// lastTurns reads the last n finished turns with their replies, oldest first.
func (a *app) lastTurns(ctx context.Context, chat messages.Summary, n int) ([]pastTurn, error) {
	var turns []pastTurn
	for before, more := chat.LastSeq+1, true; more && len(turns) < n; {
		page, err := call[messages.Page](ctx, a, messages.ReadEvents{SessionID: chat.SessionID, Paging: messages.Paging{
			BeforeSeq: &before, Limit: min(n-len(turns), 1000), Kinds: []string{record.KindTurnResult},
		}})
		if err != nil {
			return nil, err
		}
		more = page.HasMore && len(page.Events) > 0
		for _, end := range slices.Backward(page.Events) {
			before = end.Seq
			var turn pastTurn
			var words reply
			err := a.readTurn(ctx, chat.SessionID, jsonx.Lenient[record.TurnResult](end.Msg).TurnSeq, func(rec *messages.Record) {
				turn.add(rec)
				words.add(rec)
			})
			if err != nil {
				return nil, err
			}
			turn.Reply = new(words.text.String())
			turns = append(turns, turn)
		}
	}
	slices.Reverse(turns)
	return turns, nil
}
