package cli

import (
	"context"
	"slices"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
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

func (a *app) listServers(_ context.Context, chat *messages.Detail, _ []string) error {
	if a.json {
		return a.printJSON(jsonx.Object{"sessionId": chat.SessionID, "name": chat.Name, "mcpServers": chat.MCPServers})
	}
	if len(chat.MCPServers) == 0 {
		a.hint("%s lists no MCP server; an agent reports them when a turn starts", chat.Name)
		return nil
	}
	var rows [][]term.Span
	for _, server := range chat.MCPServers {
		rows = append(rows, []term.Span{term.Bold.Of(server.Name), state(server.Status)})
	}
	a.Out.Table([]string{"SERVER", "STATUS"}, rows)
	if i := slices.IndexFunc(chat.MCPServers, func(s messages.MCPServer) bool { return s.Status == "failed" }); i >= 0 {
		a.hint("try again with: %s mcp reconnect %s %s", program, chat.Name, shellWord(chat.MCPServers[i].Name))
	}
	return nil
}

func (a *app) reconnect(ctx context.Context, chat *messages.Detail, args []string) error {
	if _, err := call[messages.Empty](ctx, a, messages.ReconnectMCP{SessionID: chat.SessionID, Server: args[0], RequestID: uuid.NewString()}); err != nil {
		return err
	}
	return a.result(jsonx.Object{"sessionId": chat.SessionID, "server": args[0], "reconnected": true}, "reconnected %s", args[0])
}
