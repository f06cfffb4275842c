package cli

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (a *app) attachCommand() *cobra.Command {
	var plain bool
	cmd := a.command("attach NAME", "Follow a chat and talk to it; leaving does not stop it", 1, 1,
		a.onChat(func(ctx context.Context, chat *messages.Detail, _ []string) error {
			if plain {
				a.MakePlain()
			}
			return a.attach(ctx, chat.SessionID)
		}))
	cmd.Flags().BoolVar(&plain, "plain", false, "only follow, with the output of a pipe")
	return cmd
}

// feed prints a whole chat as it happens: everyone's prompts, and what came of them.
type feed struct {
	follower
	id      string
	lastSeq int64
	// listed maps the name of each chat to its id.
	listed map[string]string
}

func (a *app) attach(ctx context.Context, id string) error {
	if keyboard := term.NewKeyboard(a.stdin); keyboard != nil && a.Out.IsTerminal() && !a.json && !keyboard.InBackground() {
		return a.interact(ctx, id, keyboard)
	}
	if err := a.watchForPurge(ctx); err != nil {
		return err
	}
	all, err := a.chats(ctx)
	if err != nil {
		return err
	}
	attached, err := call[messages.Attached](ctx, a, messages.Attach{
		SessionID: id, EventStream: true,
		Paging: messages.Paging{Kinds: []string{"transcript", record.KindQueuePaused, record.KindQueueUpdated, record.KindRenamed}},
	})
	if err != nil {
		return err
	}
	chat := attached.Session
	t := &feed{id: id, listed: map[string]string{}}
	for _, other := range all {
		t.listed[other.Name] = other.SessionID
	}
	t.follower = follower{app: a, view: a.newView(a.Out), asker: a.newAsker(chat.Summary), handle: t.event}
	a.hint("%s (%s in %s). Ctrl-C leaves it running. Prompt it with: %s send %[1]s \"…\"", chat.Name, chat.Harness, a.path(chat.Cwd), program)
	if attached.HasMore {
		a.hint("earlier turns: %s history %s", program, chat.Name)
	}
	for i := range attached.Events {
		t.draw(&attached.Events[i])
	}
	for _, pending := range chat.Pending {
		t.asker.add(pending)
	}
	return t.toTheEnd(ctx)
}

// interact hands the terminal to a chat, which makes its own connections.
func (a *app) interact(ctx context.Context, id string, keyboard *term.Keyboard) error {
	a.link.close()
	a.link = nil
	attach := func(ctx context.Context, file string) (messages.Block, error) {
		block, err := attachment(ctx, file)
		return block, cmp.Or(err, reachesHost(id, block))
	}
	err := tui.Run(ctx, tui.Setup{SessionID: id, Out: a.Out, Keyboard: keyboard, Dial: a.dialAs, Attachment: attach})
	if errors.Is(err, tui.ErrDeleted) {
		return fail(exitNoSession, "purged", "%v", err)
	}
	return err
}

// watchForPurge subscribes to the list, the only place that tells of a chat's deletion.
func (a *app) watchForPurge(ctx context.Context) error {
	_, err := call[messages.ChatList](ctx, a, messages.WatchChats{Limit: 1})
	return err
}

func purged(event messages.Event, id string) error {
	if change, ok := event.(*messages.ChatChanged); ok && change.SessionID == id && change.Kind == "purged" {
		return fail(exitNoSession, "purged", "the chat was deleted")
	}
	return nil
}

// toTheEnd follows until the person leaves, which is no failure.
func (f *follower) toTheEnd(ctx context.Context) error {
	err := f.until(ctx, f.link.Done())
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return cmp.Or(err, client.ErrClosed)
}

func (t *feed) event(_ context.Context, event messages.Event) error {
	if lagged, ok := event.(*messages.Lagged); ok {
		t.warnLagged(lagged)
	}
	if change, ok := event.(*messages.ChatChanged); ok {
		t.listed[change.Session.Name] = change.SessionID
	}
	rec, ok := event.(*messages.Record)
	if !ok || rec.SessionID != t.id || rec.Seq <= t.lastSeq {
		return purged(event, t.id)
	}
	t.draw(rec)
	switch rec.Kind {
	case record.KindPermissionRequest:
		t.asker.add(jsonx.Lenient[messages.PendingPermission](rec.Msg))
	case record.KindPermissionDecision:
		t.asker.decided(jsonx.Lenient[record.PermissionDecision](rec.Msg))
	case record.KindRenamed:
		t.asker.chat.Name = jsonx.Lenient[record.Renamed](rec.Msg).To
	}
	return nil
}

func (t *feed) draw(rec *messages.Record) {
	t.lastSeq = rec.Seq
	if t.json {
		_ = t.printJSON(rec) // the loop sees a failed write
		return
	}
	v := t.view
	v.work(rec)
	v.warn(rec)
	switch rec.Kind {
	case record.KindMessageChunk:
		v.say(rec.ReplyText())
	case record.KindUserMessage:
		if message := jsonx.Lenient[record.Message](rec.Msg); !message.Steer {
			t.prompt(message)
		}
	case record.KindTurnStarted:
		if jsonx.Lenient[record.TurnStarted](rec.Msg).PromptID == "" { // no prompt sets it apart from the turn before
			t.Out.Println()
		}
	case record.KindQueued:
		message, how := jsonx.Lenient[record.Message](rec.Msg), "queued"
		if message.Held {
			how = "held"
		}
		v.line(term.Dim, "%s: %s", how, term.Fit(term.Line(message.Text), 200))
	case record.KindQueueUpdated:
		v.line(term.Dim, "a queued prompt now reads: %s", term.Fit(term.Line(jsonx.Lenient[record.Message](rec.Msg).Text), 200))
	case record.KindQueueRemoved:
		v.line(term.Dim, "a queued prompt was removed")
	case record.KindQueuePaused:
		v.line(term.Yellow, "%s held", count(len(jsonx.Lenient[record.QueuePaused](rec.Msg).Held), "queued prompt"))
	case record.KindTurnResult:
		t.Out.EndLine()
		if result := jsonx.Lenient[record.TurnResult](rec.Msg); result.Status != messages.TurnCompleted {
			v.line(state(result.Status).Style, "%s", ending(result.Status, result.ErrorText, result.Detail))
		}
	case record.KindExited:
		exit := jsonx.Lenient[record.Exit](rec.Msg)
		if exit.Code != nil {
			exit.Signal = "status " + strconv.Itoa(*exit.Code)
		}
		v.line(term.Red, "the agent exited (%s)", cmp.Or(exit.Signal, "signal"))
	case record.KindStopped:
		v.line(term.Dim, "the agent was stopped")
	case record.KindMode:
		v.line(term.Dim, "mode: %s", jsonx.Lenient[record.Mode](rec.Msg).ModeID)
	case record.KindModel:
		v.line(term.Dim, "model: %s", jsonx.Lenient[record.Model](rec.Msg).ModelID)
	case record.KindForked:
		v.line(term.Dim, "forked from %s", jsonx.Lenient[record.Forked](rec.Msg).ParentName)
	case record.KindRenamed:
		v.line(term.Dim, "renamed to %s", jsonx.Lenient[record.Renamed](rec.Msg).To)
	}
}

// prompt gives each part of a prompt to whoever said it.
func (t *feed) prompt(message record.Message) {
	parts, _ := transcript.ReadPrompt(transcript.PromptOf(&message), transcript.Context{Names: []string{t.asker.chat.Name}, Chats: t.listed})
	t.Out.Println()
	for _, part := range parts {
		message.Text = part.Body
		if part.Kind == transcript.Notice {
			t.view.line(term.Dim, "%s", part.Body)
		} else {
			t.Out.Println(term.Green.Of(strings.TrimLeft(term.Line(part.From)+" > ", " ")), term.Bold.Of(promptText(message)))
		}
	}
}

// sender names the agent that a prompt is from, if it is not the person's.
func sender(message record.Message) string {
	if p := message.Meta.Provenance; p != nil {
		return term.Line(cmp.Or(p.FromName, p.From)) + " "
	}
	return ""
}

func promptText(message record.Message) string {
	parts := []string{strings.ReplaceAll(message.Text, "\n", "\n  ")}
	for _, block := range message.Prompt {
		if block.Type != "text" {
			parts = append(parts, "["+blockName(block)+"]")
		}
	}
	return strings.Join(parts, " ")
}

// ending says how a turn ended, and why if it failed.
func ending(status, errorText, detail string) string {
	return strings.TrimSuffix("turn "+status+": "+cmp.Or(errorText, detail), ": ")
}
