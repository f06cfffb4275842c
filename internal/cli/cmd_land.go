package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (a *app) landCommand() *cobra.Command {
	var req messages.Land
	var limit seconds
	var cmd *cobra.Command
	land := a.onChat(func(ctx context.Context, chat *messages.Detail, _ []string) error {
		req.SessionID, req.CheckTimeoutMs = chat.SessionID, limit.Milliseconds()
		landed, err := call[messages.Landed](ctx, a, req)
		if err != nil {
			return a.explainLand(chat.Name, err)
		}
		return a.result(landed, "%s: %s", chat.Name, transcript.Landed(record.Landed{Base: landed.Base, Commit: landed.Commit, Files: landed.Files, Unsigned: landed.Unsigned}))
	})
	cmd = a.command("land NAME", "Merge a chat's worktree into its base branch", 1, 1, func(ctx context.Context, args []string) error {
		switch {
		case cmd.Flags().Changed("check") && req.Check == "": // as from a variable that is not set
			return usage("--check is empty")
		case limit.set && (req.Check == "" || limit.Milliseconds() == 0):
			return usage("--check-timeout needs a --check, and a time above 0")
		}
		return land(ctx, args)
	})
	cmd.Long = cmd.Short + `.

It commits what is left, tries the merge and the check away from your checkout,
and only then moves the base and the checkout that has it. Your other changes
there stay. The chat goes on from the new base, and can land again.

A conflict, a failed check, or your uncommitted changes in the way leave
everything as it was, and the exit code is 1. Lands of one repository go one at
a time. No git hook is run. Commits are signed if commit.gpgSign asks for that;
if git cannot sign, they land unsigned and the output says so.`
	cmd.Example = `  acpmux-actors land fix --squash --check "make test"
  acpmux-actors land fix --fix || { acpmux-actors wait fix && acpmux-actors land fix; }`
	cmd.Flags().BoolVar(&req.Squash, "squash", false, "make one commit of it all")
	cmd.Flags().StringVar(&req.Check, "check", "", "a shell `COMMAND` that must succeed at the top of a checkout of the merge")
	cmd.Flags().Var(&limit, "check-timeout", "fail a check that takes longer (default 30m)")
	cmd.Flags().BoolVar(&req.Fix, "fix", false, "if it cannot land, prompt the agent to mend that")
	return cmd
}

// landObstacle is what an error says of a land that something stood in the way of.
type landObstacle struct {
	Files  []string `json:"files,omitempty"`
	More   int      `json:"more,omitzero"`
	Output string   `json:"output,omitzero"`
}

func (a *app) explainLand(name string, err error) error {
	e := explain(err)
	refusal, refused := errors.AsType[*messages.Error](err)
	if errors.Is(err, client.ErrClosed) || errors.Is(err, context.Canceled) || refused && refusal.Retryable() {
		e.Message += "; " + name + " has landed whole or not at all, and it is safe to land it again"
	}
	if !refused || refusal.Data["prompt"] == nil {
		return e
	}
	_ = jsonx.Unmarshal(jsonx.Must(refusal.Data), &e.landObstacle) // a field of another shape reads as absent
	if e.PromptID, _ = refusal.Data["promptId"].(string); e.PromptID != "" {
		e.Message += "; its agent has been asked to mend that"
	}
	if output := strings.TrimRight(e.Output, "\n"); output != "" && !a.json {
		a.Err.Println(term.Plain.Of(output))
	}
	return e
}
