package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/shell"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (a *app) mcpCommand() *cobra.Command {
	ls := a.command("ls NAME", "List a chat's MCP servers and their status", 1, 1, a.onChat(a.listServers))
	ls.Aliases = []string{"list"}
	reconnect := a.command("reconnect NAME SERVER", "Restart one MCP server of a running agent", 2, 2, a.onChat(a.reconnect))
	reconnect.ValidArgsFunction = a.completeSecond(func(_ context.Context, chat *messages.Detail) (offers []cobra.Completion) {
		for _, server := range chat.MCPServers {
			offers = append(offers, offer(server.Name, server.Status))
		}
		return offers
	})
	return group("mcp", "List and reconnect a chat's MCP servers", ls, reconnect)
}

// servers asks the agent. Failing that, as with a daemon of an earlier release, they are as the chat last knew them.
func (a *app) servers(ctx context.Context, chat *messages.Detail) *messages.MCPList {
	list, err := call[messages.MCPList](ctx, a, messages.ListMCP{SessionID: chat.SessionID})
	if err != nil {
		return &messages.MCPList{Servers: chat.MCPServers, Unconfirmed: explain(err).Message}
	}
	return list
}

func serverLine(list *messages.MCPList) string {
	var parts []string
	for _, server := range list.Servers {
		if server.ReconnectError != "" {
			server.Status += ", " + reconnectNote(server)
		}
		parts = append(parts, server.Name+" ("+server.Status+")")
	}
	switch {
	case parts != nil:
		return strings.Join(parts, ", ")
	case list.Unconfirmed != "":
		return "not known: " + list.Unconfirmed
	}
	return "none"
}

func reconnectNote(server messages.MCPServer) string {
	if server.ReconnectError == "" {
		return ""
	}
	return "reconnect failed: " + server.ReconnectError
}

func (a *app) listServers(ctx context.Context, chat *messages.Detail, _ []string) error {
	list := a.servers(ctx, chat)
	switch {
	case a.json:
		return a.printJSON(struct {
			SessionID string `json:"sessionId"`
			Name      string `json:"name"`
			*messages.MCPList
		}{chat.SessionID, chat.Name, list})
	case len(list.Servers) == 0 && list.Unconfirmed != "":
		a.note(term.Dim, "the MCP servers of %s are not known: %s", chat.Name, list.Unconfirmed)
		return nil
	case len(list.Servers) == 0:
		a.hint("%s has no MCP server", chat.Name)
		return nil
	}
	var rows [][]term.Span
	for _, server := range list.Servers {
		rows = append(rows, []term.Span{term.Bold.Of(server.Name), draw.State(server.Status)})
		if note := reconnectNote(server); note != "" {
			rows[len(rows)-1] = append(rows[len(rows)-1], term.Yellow.Of(note))
		}
	}
	a.Out.Table([]string{"SERVER", "STATUS", "NOTES"}, rows)
	if list.Unconfirmed != "" {
		a.hint("%s", list.Unconfirmed)
	} else if i := slices.IndexFunc(list.Servers, func(s messages.MCPServer) bool { return s.Status == messages.ServerFailed }); i >= 0 {
		a.hint("try again with: %s mcp reconnect %s %s", program, chat.Name, shell.Word(list.Servers[i].Name))
	}
	return nil
}

func (a *app) reconnect(ctx context.Context, chat *messages.Detail, args []string) error {
	if _, err := call[messages.Empty](ctx, a, messages.ReconnectMCP{SessionID: chat.SessionID, Server: args[0], RequestID: uuid.NewString()}); err != nil {
		return err
	}
	return a.result(jsonx.Object{"sessionId": chat.SessionID, "server": args[0], "reconnected": true}, "reconnected %s", args[0])
}
