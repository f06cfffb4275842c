package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/team"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (a *app) lsCommand() *cobra.Command {
	status := choices{several: true}
	var pendingOnly, tree bool
	cmd := a.command("ls", "List the chats, most recently active first", 0, 0, func(ctx context.Context, _ []string) error {
		var statuses []messages.Status
		for _, s := range status.chosen {
			statuses = append(statuses, messages.Status(s))
		}
		list, err := a.chatList(ctx, statuses...)
		if err != nil {
			return err
		}
		defer a.warnUnreachable("chats", list.Unreachable)
		chats := list.Sessions
		if pendingOnly {
			chats = slices.DeleteFunc(chats, func(chat messages.Summary) bool { return chat.PendingPermissions == 0 })
		}
		switch {
		case a.json && tree:
			return a.printJSON(withUnreachable(jsonx.Object{"sessions": team.Nest(chats)}, list.Unreachable))
		case a.json:
			return a.printJSON(withUnreachable(jsonx.Object{"sessions": chats}, list.Unreachable))
		case len(chats) > 0 && tree:
			a.printChats(a.asTree(team.Nest(chats)))
		case len(chats) > 0:
			a.printChats(chats)
		case pendingOnly || statuses != nil:
			a.hint("no chat matches")
		default:
			a.hint("no chats yet; start one with: %s run \"hello\"", program)
		}
		return nil
	})
	cmd.Aliases = []string{"list"}
	status.register(cmd, "status", "only chats that are", "idle", "ready", "running", "waiting", "disconnected", "closed")
	cmd.Flags().BoolVar(&tree, "tree", false, "nest helpers under their leads")
	cmd.Flags().BoolVar(&pendingOnly, "pending", false, "only chats that wait for a permission")
	return cmd
}

func (a *app) printChats(chats []messages.Summary) {
	const costColumn = 4
	header, rows, now := []string{"NAME", "STATUS", "AGENT", "ACTIVE", "EST. COST", "NOTES", "LAST PROMPT"}, make([][]term.Span, len(chats)), time.Now()
	cutOff := 0
	for i, chat := range chats {
		status, notes := state(chat.Status), term.Yellow.Of(remarks(a.asListed(chat), now))
		rows[i] = []term.Span{term.Bold.Of(chat.Name), status, term.Plain.Of(chat.Harness), term.Dim.Of(a.when(chat.UpdatedAt)), notes, term.Plain.Of(chat.LastPrompt)}
		if !a.Out.IsTerminal() {
			continue
		}
		switch {
		case chat.WaitsFor != "":
			status = term.Yellow.Of("paused")
		case chat.Activity != "":
			status.Text = term.Line(chat.Activity)
		case chat.Watching != "" && !chat.WatchPaused():
			status.Text = "watching"
		}
		if chat.Fault != "" {
			notes = term.Red.Of(term.Fit(term.Line(notes.Text), 30)) // session info has the rest
		}
		rows[i][1], rows[i][4] = status, notes
		rows[i] = slices.Insert(rows[i], costColumn, term.Plain.Of(costOf(&chat)))
		if chat.CutOff != "" && chat.Status != messages.StatusClosed {
			cutOff++
		}
	}
	a.Out.Table(header, rows)
	if cutOff > 0 {
		a.hint("go on with what was cut off: %s resume --all", program)
	}
}

// asListed keeps the notes that a program reads of a crash or a restart as they have always been.
func (a *app) asListed(chat messages.Summary) messages.Summary {
	if !a.Out.IsTerminal() && (chat.CutOff == messages.CutOffByCrash || chat.CutOff == messages.CutOffByRestart) {
		chat.CutOff = ""
	}
	return chat
}

// costOf is a chat's estimated cost, and its own budget. It is empty until the chat has spent or has one.
func costOf(chat *messages.Summary) string {
	cost := ""
	if chat.CostUSD != nil || chat.CostPartial {
		cost = draw.Cost(chat.CostUSD, chat.CostPartial)
	}
	if chat.BudgetUSD > 0 {
		return cmp.Or(cost, transcript.Dollars(0)) + "/" + strings.TrimSuffix(transcript.Dollars(chat.BudgetUSD), ".00")
	}
	return cost
}

// remarks lists what about a chat may need a person.
func remarks(chat messages.Summary, now time.Time) string {
	var notes []string
	add := func(applies bool, note string) {
		if applies {
			notes = append(notes, note)
		}
	}
	held := 0
	for _, queued := range chat.Queue {
		if queued.Held {
			held++
		}
	}
	add(chat.Fault != "", "fault: "+chat.Fault)
	halt := draw.Halt(&chat, now)
	add(halt != "", halt)
	add(chat.Budget != nil && chat.Budget.Exhausted && chat.CutOff != messages.CutOffByBudget, "budget spent")
	add(chat.Status == messages.StatusRunning && chat.HeardAt > 0 && chat.WaitsFor == "", "silent "+span(now.Sub(time.UnixMilli(chat.HeardAt))))
	add(len(chat.Conflicts) > 0, conflictNote(chat.Conflicts))
	add(chat.WatchPaused(), "watch paused")
	add(chat.Workflows > 0, count(chat.Workflows, "workflow"))
	add(chat.PendingPermissions > 0, count(chat.PendingPermissions, "permission"))
	add(chat.Queued > held, fmt.Sprintf("%d queued", chat.Queued-held))
	add(chat.HeldFor == messages.HeldForLoop, "loop")
	add(held > 0, fmt.Sprintf("%d held", held))
	add(chat.Turn == nil && chat.LastTurn != nil && chat.LastTurn.Status == messages.TurnFailed, "failed")
	add(chat.Timers > 0 && chat.Status != messages.StatusClosed, count(chat.Timers, "timer"))
	add(chat.Timers > 0 && chat.Status == messages.StatusClosed, count(chat.Timers, "paused timer"))
	add(chat.Unread, "unread")
	return strings.Join(notes, ", ")
}

// chatPermission is a pending permission and the chat it belongs to.
type chatPermission struct {
	SessionID string `json:"sessionId"`
	Name      string `json:"name"`
	messages.PendingPermission
}

func (a *app) pendingCommand() *cobra.Command {
	return a.command("pending", "List the permissions and questions that wait for an answer", 0, 0, func(ctx context.Context, _ []string) error {
		list, err := a.chatList(ctx, messages.StatusWaiting)
		if err != nil {
			return err
		}
		var open []chatPermission
		var rows [][]term.Span
		for _, chat := range list.Sessions {
			host := fleet.HostOf(chat.SessionID)
			if slices.Contains(list.Unreachable, host) {
				continue
			}
			detail, err := a.chat(ctx, chat.SessionID)
			switch {
			case hasReason(err, "fleet.unreachable"):
				list.Unreachable = append(list.Unreachable, host)
				continue
			case isNoSession(err):
				continue
			case err != nil:
				return err
			}
			for _, pending := range detail.Pending {
				open = append(open, chatPermission{chat.SessionID, chat.Name, pending})
				kind := cmp.Or(pending.Request.ToolCall.Kind, "other")
				if len(pending.Request.Questions) > 0 {
					kind = "question"
				}
				rows = append(rows, []term.Span{
					term.Bold.Of(chat.Name), term.Dim.Of(a.shortID(pending.PermissionID)),
					term.Yellow.Of(kind), term.Plain.Of(describeRequest(pending.Request)),
				})
			}
		}
		defer a.warnUnreachable("requests", list.Unreachable)
		switch {
		case a.json:
			return a.printJSON(withUnreachable(jsonx.Object{"pending": open}, list.Unreachable))
		case open == nil:
			a.hint("nothing waits for an answer")
		default:
			a.Out.Table([]string{"CHAT", "ID", "KIND", "REQUEST"}, rows)
			a.hint("answer with: %s", answerCommands(open[0].Name, open[0].Request))
		}
		return nil
	})
}

const uuidLength = 36

// shortID shows a person the end of a UUID, since those made together begin alike.
func (a *app) shortID(id string) string {
	if a.Out.IsTerminal() && len(id) == uuidLength {
		return id[len(id)-8:]
	}
	return id
}

// namesID reports whether given is the id, or enough of either end of it.
func namesID(given, id string) bool {
	return given == id || len(given) >= 4 && (strings.HasSuffix(id, given) || strings.HasPrefix(id, given))
}

// pickByID finds the item with this id, or else the only one whose id ends or begins so.
func pickByID[T any](items []T, idOf func(T) string, given string) (found T, ok bool) {
	matches := 0
	for _, item := range items {
		switch id := idOf(item); {
		case id == given:
			return item, true
		case namesID(given, id):
			found = item
			matches++
		}
	}
	return found, matches == 1
}
