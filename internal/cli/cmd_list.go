package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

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
