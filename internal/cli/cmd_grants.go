package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (a *app) grantsCommand() *cobra.Command {
	return a.command("grants NAME", "List what a chat may do unasked, after allow --always", 1, 1, a.onChat(func(_ context.Context, chat *messages.Detail, _ []string) error {
		if a.json {
			return a.printJSON(jsonx.Object{"sessionId": chat.SessionID, "name": chat.Name, "grants": chat.Grants})
		}
		var rows [][]term.Span
		for _, grant := range chat.Grants {
			rows = append(rows, []term.Span{term.Dim.Of(a.shortID(grant.GrantID)), term.Plain.Of(grant.Title)})
		}
		if rows == nil {
			a.hint("%s has no grants", chat.Name)
			return nil
		}
		a.Out.Table([]string{"ID", "ALLOWED WITHOUT ASKING"}, rows)
		a.hint("take one back with: %s session revoke %s ID", program, chat.Name)
		return nil
	}))
}

func (a *app) revokeCommand() *cobra.Command {
	var all bool
	cmd := a.command("revoke NAME [ID]", "Take back a grant, so that the chat asks again", 1, 2, a.onChat(func(ctx context.Context, chat *messages.Detail, args []string) error {
		grants := chat.Grants
		if all == (len(args) > 0) {
			return usage("give a grant's ID or --all; see %s session grants %s", program, chat.Name)
		}
		if !all {
			grant, ok := pickByID(grants, func(g messages.Grant) string { return g.GrantID }, args[0])
			if !ok {
				return fail(exitRuntime, "grants.unknown", "%q does not name one grant of %s; see %s session grants %[2]s", args[0], chat.Name, program)
			}
			grants = []messages.Grant{grant}
		}
		var revoked []*messages.Revoked
		for _, grant := range grants {
			done, err := call[messages.Revoked](ctx, a, messages.RevokeGrant{SessionID: chat.SessionID, GrantID: grant.GrantID})
			if err != nil {
				return err
			}
			revoked = append(revoked, done)
		}
		if slices.ContainsFunc(revoked, func(r *messages.Revoked) bool { return r.Pending }) {
			a.note(term.Yellow, "its agent cannot forget a grant, and is replaced once its present work has ended")
		}
		return a.result(jsonx.Object{"sessionId": chat.SessionID, "revoked": revoked}, "revoked %s in %s", draw.Count(len(revoked), "grant"), chat.Name)
	}))
	cmd.Flags().BoolVar(&all, "all", false, "take back every grant")
	return cmd
}
