package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (a *app) resumeCommand() *cobra.Command {
	var all, now bool
	cmd := a.command("resume NAME... | --all", "Go on with what a limit, a budget, a crash or a shutdown cut off", 0, many,
		func(ctx context.Context, names []string) error {
			if all == (len(names) > 0) {
				return usage("name the chats to resume, or give --all")
			}
			chats, unreachable, err := a.toResume(ctx, names, now)
			if err != nil {
				return err
			}
			return a.resume(ctx, chats, unreachable, now)
		})
	cmd.Long = cmd.Short + `.

The model sees the prompt once, and the held queue follows. While a usage limit
lasts, the chat waits for the reset, and needs nobody to be there. The command
returns at once; follow a chat with wait or attach. --all leaves out the chats
that were stopped. The exit code is 1 if a chat refuses, as over its budget.`
	cmd.Flags().BoolVar(&all, "all", false, "every chat whose last turn was cut off")
	cmd.Flags().BoolVar(&now, "now", false, "try at once though the limit is thought to last, also in a turn that waits")
	cmd.ValidArgsFunction = a.completeChats
	return cmd
}

// toResume finds the chats that are named or, with no names, all that want it.
func (a *app) toResume(ctx context.Context, names []string, now bool) (chats []messages.Summary, unreachable []string, _ error) {
	for _, name := range names {
		chat, err := a.chat(ctx, name)
		if err != nil {
			return nil, nil, err
		}
		chats = append(chats, chat.Summary)
	}
	if len(names) > 0 {
		return chats, nil, nil
	}
	list, err := a.chatList(ctx)
	for i := range list.Sessions {
		if chat := &list.Sessions[i]; chat.Status != messages.StatusClosed && (chat.CutOff != "" || now && chat.WaitsFor != "") {
			chats = append(chats, *chat)
		}
	}
	return chats, list.Unreachable, err
}

// resumption is what became of one chat.
type resumption struct {
	SessionID string          `json:"sessionId"`
	Name      string          `json:"name"`
	Resumed   bool            `json:"resumed"`
	WaitsFor  string          `json:"waitsFor,omitzero"`
	Limit     *messages.Limit `json:"limit,omitzero"`
	Error     *commandError   `json:"error,omitzero"`
}

// resume lets no chat's refusal keep the others from going on.
func (a *app) resume(ctx context.Context, chats []messages.Summary, unreachable []string, now bool) (failed error) {
	results := make([]resumption, len(chats))
	for i := range chats {
		result := &results[i]
		result.SessionID, result.Name = chats[i].SessionID, chats[i].Name
		after, err := call[messages.Resumed](ctx, a, messages.ResumeChat{SessionID: result.SessionID, Now: now})
		if err != nil && ctx.Err() != nil {
			return inChat(result.SessionID, err)
		}
		if err != nil {
			result.Error, failed = explain(inChat(result.SessionID, err)), exitWith(exitRuntime)
			if !a.json {
				a.note(term.Red, "%s: %s", result.Name, result.Error.Message)
			}
			continue
		}
		if result.Resumed = after.Resumed; !result.Resumed || !now { // or the wait ends in a moment
			result.WaitsFor, result.Limit = after.WaitsFor, after.Limit
		}
		if !a.json {
			a.Out.Println(term.Bold.Of(result.Name), term.Plain.Of(": "), resumedWords(after, result.WaitsFor != ""))
		}
	}
	if a.json {
		return cmp.Or(a.printJSON(withUnreachable(jsonx.Object{"chats": results}, unreachable)), failed)
	}
	if len(chats) == 0 {
		a.note(term.Dim, "no chat has been cut off")
	}
	a.warnUnreachable("chats", unreachable)
	return failed
}

func resumedWords(chat *messages.Resumed, waits bool) term.Span {
	switch {
	case waits:
		return term.Yellow.Of(draw.Halt(&chat.Summary, time.Now()) + ", and then goes on")
	case chat.Resumed:
		return term.Green.Of("goes on")
	case chat.Turn != nil:
		return term.Dim.Of("is running already")
	}
	return term.Dim.Of("has nothing to go on with")
}
