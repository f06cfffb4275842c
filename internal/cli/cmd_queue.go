package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/shell"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// queueVerb is one thing that can be done to a queue. Its usage tells what it takes.
type queueVerb struct {
	name, usage, help string
	least, most       int
	do                chatAction
}

func (a *app) queueVerbs() []queueVerb {
	return []queueVerb{
		{"edit", "ITEM TEXT", "replace its words and keep its files; a TEXT of - is read from stdin", 2, many, a.editQueued},
		{"move", "ITEM PLACE", "move it; place 1 runs next", 2, 2, a.moveQueued},
		{"now", "ITEM", "have the agent read it at once", 1, 1, a.sendNow},
		{"interrupt", "ITEM", "cancel the turn and run it next", 1, 1, a.interruptWith},
		{"rm", "ITEM", "remove it", 1, 1, a.removeQueued},
		{"restore", "[ID]", "bring back one of the last five that were removed; by default the last", 0, 1, a.restoreQueued},
		{"resume", "", "release the prompts held after a failed turn or a shutdown", 0, 0, a.resumeQueue},
	}
}

func (a *app) queueCommand() *cobra.Command {
	verbs := a.queueVerbs()
	var names []string
	var help strings.Builder
	for _, verb := range verbs {
		names = append(names, verb.name)
		fmt.Fprintf(&help, "\n  %-17s%s", verb.name+" "+verb.usage, verb.help)
	}
	cmd := a.command("queue NAME ["+strings.Join(names, "|")+" …]", "List or change the prompts and steers that wait", 1, many,
		func(ctx context.Context, args []string) error {
			if len(args) == 1 {
				return a.onChat(a.listQueue)(ctx, args)
			}
			i := slices.Index(names, args[1])
			if i < 0 {
				return usage("cannot %q a queue: want queue NAME and one of %s", args[1], strings.Join(names, ", "))
			}
			if n := len(args) - 2; n < verbs[i].least || n > verbs[i].most {
				return usage("want %s", strings.TrimSpace("queue NAME "+verbs[i].name+" "+verbs[i].usage))
			}
			return a.onChat(verbs[i].do)(ctx, slices.Delete(args, 1, 2))
		})
	cmd.Long = cmd.Short + ".\n" + help.String() + "\n\nITEM is an id, or a place in the list: 1 for the next prompt, s1 for the oldest unread steer."
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		switch {
		case len(args) < 2:
			return a.completeThen(cobra.ShellCompDirectiveDefault, names...)(cmd, args, prefix)
		case len(args) > 2 || args[1] == "resume" || args[1] == "restore":
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return a.completeInChat(cmd, args[0], func(_ context.Context, chat *messages.Detail) []cobra.Completion {
			if args[1] == "now" || args[1] == "rm" {
				return offerItems(waitingItems(chat))
			}
			return offerItems(waitingItems(chat)[len(chat.Steers):])
		})
	}
	return cmd
}

// item is a line of a queue's list.
type item struct {
	place, id, prompt string
	state             term.Span
	sentAt            int64
}

// waitingItems lists in the order in which the agent gets them: the unread steers, then the queue.
func waitingItems(chat *messages.Detail) []item {
	var items []item
	for i, steer := range chat.Steers {
		items = append(items, item{"s" + strconv.Itoa(i+1), steer.PromptID, draw.Waiting(steer.Prompt, steer.Attachments), term.Cyan.Of("unread"), 0})
	}
	for i, queued := range chat.Queue {
		status := term.Plain.Of(draw.QueueState(&queued))
		if queued.Held || queued.Editing {
			status.Style = term.Yellow
		}
		items = append(items, item{strconv.Itoa(i + 1), queued.PromptID, draw.Waiting(queued.Prompt, queued.Attachments), status, queued.QueuedAt})
	}
	return items
}

// offerItems offers ids, since a place may be another prompt's by the time the command runs.
func offerItems(items []item) (offers []cobra.Completion) {
	for _, it := range items {
		offers = append(offers, offer(it.id, it.prompt))
	}
	return offers
}

// itemID finds what waits by its id or its place. What matches neither is left to the daemon.
func itemID(chat *messages.Detail, given string) string {
	items := waitingItems(chat)
	if found, ok := pickByID(items, func(it item) string { return it.id }, given); ok {
		return found.id
	}
	if i := slices.IndexFunc(items, func(it item) bool { return it.place == given }); i >= 0 {
		return items[i].id
	}
	return given
}

func isUnread(chat *messages.Detail, id string) bool {
	return slices.ContainsFunc(chat.Steers, func(s messages.UnreadSteer) bool { return s.PromptID == id })
}

func isQueued(chat *messages.Detail, id string) bool {
	return slices.ContainsFunc(chat.Queue, func(q messages.QueuedPrompt) bool { return q.PromptID == id })
}

func (a *app) listQueue(_ context.Context, chat *messages.Detail, _ []string) error {
	if a.json {
		return a.printJSON(jsonx.Object{
			"sessionId": chat.SessionID, "name": chat.Name, "steers": chat.Steers, "queue": chat.Queue, "queuePaused": chat.QueuePaused,
		})
	}
	var rows [][]term.Span
	for _, it := range waitingItems(chat) {
		sent := ""
		if it.sentAt > 0 {
			sent = a.when(it.sentAt)
		}
		rows = append(rows, []term.Span{term.Dim.Of(it.place), term.Dim.Of(a.shortID(it.id)), it.state, term.Dim.Of(sent), term.Plain.Of(it.prompt)})
	}
	if rows == nil {
		a.hint("nothing is queued in %s", chat.Name)
		return nil
	}
	a.Out.Table([]string{"#", "ID", "STATE", "SENT", "PROMPT"}, rows)
	if len(chat.Steers) > 0 && chat.Withdraws {
		a.hint("take the latest steer back with: %s withdraw %s", program, chat.Name)
	}
	if chat.QueuePaused {
		a.hint("release the held prompts with: %s queue %s resume", program, chat.Name)
	}
	return nil
}

func notQueued(chat *messages.Detail, given string) error {
	return fail(exitRuntime, "not_queued", "no prompt %q waits in %s; it may have started", given, chat.Name)
}

// edit applies an op to an item, and fails if that no longer waits.
func (a *app) edit(ctx context.Context, chat *messages.Detail, given string, req messages.EditQueue) (*messages.QueueEdited, error) {
	req.SessionID, req.PromptID = chat.SessionID, itemID(chat, given)
	if req.Op != messages.OpSendNow && isUnread(chat, req.PromptID) {
		return nil, fail(exitRuntime, "not_queued", "%q is a steer, which the agent already holds; take it back with: %s withdraw %s %s",
			given, program, chat.Name, shell.Word(given))
	}
	edited, err := call[messages.QueueEdited](ctx, a, req)
	switch {
	case err != nil || edited.OK:
		return edited, err
	case edited.Reason != "":
		return nil, fail(exitRuntime, "not_sent", "%s", edited.Reason)
	}
	return nil, notQueued(chat, given)
}

func (a *app) editQueued(ctx context.Context, chat *messages.Detail, args []string) error {
	blocks, err := a.needPrompt(ctx, args[1:], nil)
	if err != nil {
		return err
	}
	edited, err := a.edit(ctx, chat, args[0], messages.EditQueue{Op: messages.OpUpdate, Text: &blocks[0].Text})
	if err != nil {
		return err
	}
	return a.result(edited, "edited %s", edited.PromptID)
}

func (a *app) moveQueued(ctx context.Context, chat *messages.Detail, args []string) error {
	place, err := strconv.Atoi(args[1])
	if err != nil || place < 1 {
		return usage("%q is no place in a queue: want a number, where 1 runs next", args[1])
	}
	edited, err := a.edit(ctx, chat, args[0], messages.EditQueue{Op: messages.OpMove, Index: new(place - 1)})
	if err != nil {
		return err
	}
	return a.result(edited, "moved %s to place %d", edited.PromptID, min(place, len(chat.Queue)))
}

func (a *app) sendNow(ctx context.Context, chat *messages.Detail, args []string) error {
	return a.hurry(ctx, chat, args[0], messages.OpSendNow)
}

func (a *app) interruptWith(ctx context.Context, chat *messages.Detail, args []string) error {
	return a.hurry(ctx, chat, args[0], messages.OpInterrupt)
}

func (a *app) hurry(ctx context.Context, chat *messages.Detail, given, op string) error {
	edited, err := a.edit(ctx, chat, given, messages.EditQueue{Op: op})
	if err != nil {
		return err
	}
	outcome := "%s runs next"
	switch {
	case edited.Sent == nil:
	case *edited.Sent == "now":
		outcome = "the agent reads %s now"
	case *edited.Sent == "steer":
		return a.result(edited, "%s is a steer, and has to wait: %s", edited.PromptID, cmp.Or(edited.Reason, "the agent reads it when its step ends"))
	case *edited.Sent == "interrupt":
		outcome = "cancelling the turn; %s runs next"
	}
	return a.result(edited, outcome, edited.PromptID)
}

func (a *app) removeQueued(ctx context.Context, chat *messages.Detail, args []string) error {
	removed := &messages.QueueRemoved{SessionID: chat.SessionID, PromptID: itemID(chat, args[0]), Removed: true}
	var err error
	if isUnread(chat, removed.PromptID) {
		_, err = a.withdraw(ctx, chat, removed.PromptID)
	} else {
		removed, err = call[messages.QueueRemoved](ctx, a, messages.RemoveQueued{SessionID: chat.SessionID, PromptID: removed.PromptID})
	}
	switch {
	case err != nil:
		return err
	case !removed.Removed:
		return notQueued(chat, args[0])
	}
	if isQueued(chat, removed.PromptID) {
		defer a.hint("bring it back with: %s queue %s restore", program, chat.Name)
	}
	return a.result(removed, "removed %s", removed.PromptID)
}

func (a *app) restoreQueued(ctx context.Context, chat *messages.Detail, args []string) error {
	req := messages.EditQueue{SessionID: chat.SessionID, Op: messages.OpRestore}
	if len(args) > 0 {
		req.PromptID = args[0]
	}
	edited, err := call[messages.QueueEdited](ctx, a, req)
	switch {
	case err != nil:
		return err
	case !edited.OK:
		return fail(exitRuntime, "not_removed", "%s keeps no such removed prompt", chat.Name)
	}
	return a.result(edited, "queued again as %s", edited.PromptID)
}

func (a *app) resumeQueue(ctx context.Context, chat *messages.Detail, _ []string) error {
	edited, err := call[messages.QueueEdited](ctx, a, messages.EditQueue{SessionID: chat.SessionID, Op: messages.OpResume})
	if err != nil {
		return err
	}
	if !edited.OK {
		return a.result(edited, "nothing is held in %s", chat.Name)
	}
	return a.result(edited, "resumed the queue of %s", chat.Name)
}
