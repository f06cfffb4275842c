package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (a *app) exportCommand() *cobra.Command {
	var format choices
	cmd := a.command("export NAME", "Print a chat as one self-contained document", 1, 1, a.onChat(func(ctx context.Context, chat *messages.Detail, _ []string) error {
		req := messages.Export{SessionID: chat.SessionID, Format: format.String()}
		if a.json {
			if req.Format != "" && req.Format != messages.FormatJSON {
				return usage("--json and --format %s ask for different formats; give one", req.Format)
			}
			req.Format = messages.FormatJSON
		}
		return a.export(ctx, req)
	}))
	cmd.Example = "  " + program + " export fix > fix.md\n  " + program + " export fix --format html > fix.html"
	format.register(cmd, "format", "the document's format (default md)", messages.FormatMarkdown, messages.FormatHTML, messages.FormatJSON)
	return cmd
}

func (a *app) export(ctx context.Context, req messages.Export) error {
	for {
		piece, err := call[messages.Exported](ctx, a, req)
		if err != nil {
			if req.Cursor != "" { // or a file would look whole to whoever missed the error
				a.Out.Print(term.Plain.Of("\n\nTHE EXPORT BROKE OFF HERE\n"))
			}
			return err
		}
		if req.Format == messages.FormatJSON {
			piece.Text = string(term.CleanJSON([]byte(piece.Text)))
		}
		a.Out.Print(term.Plain.Of(piece.Text))
		if piece.Next == "" || a.Out.WriteError() != nil {
			return nil
		}
		req.Cursor = piece.Next
	}
}
