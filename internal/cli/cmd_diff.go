package cli

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"strconv"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// diffReport is what diff prints with --json.
type diffReport struct {
	SessionID string `json:"sessionId"`
	Name      string `json:"name"`
	messages.Changes
	Conflicts []messages.Conflict `json:"conflicts"`
	// Patch is left out with --stat. One that is not UTF-8 has those bytes replaced, and is whole in PatchBase64.
	Patch       *string `json:"patch,omitzero"`
	PatchBase64 string  `json:"patchBase64,omitzero"`
}

func (a *app) diffCommand() *cobra.Command {
	var stat bool
	cmd := a.command("diff NAME", "Show what a chat has changed, as a patch", 1, 1, a.onChat(func(ctx context.Context, chat *messages.Detail, _ []string) error {
		changes, err := call[messages.Changes](ctx, a, messages.GetChanges{SessionID: chat.SessionID})
		if err == nil && len(chat.Conflicts) > 0 { // the look has had them forecast again
			chat, err = call[messages.Detail](ctx, a, messages.GetInfo{SessionID: chat.SessionID})
		}
		if err != nil {
			return err
		}
		switch {
		case a.json:
			return a.printDiffReport(ctx, chat, changes, stat)
		case len(changes.Files)+len(changes.Unseen) == 0:
			a.hint("%s has no changes", chat.Name)
		case len(changes.Files) == 0:
		case stat:
			a.drawStat(changes)
		default:
			err = a.printPatch(ctx, messages.ReadPatch{SessionID: chat.SessionID, Span: changes.Span})
		}
		// After the patch, where a long one does not scroll it away.
		for _, folder := range changes.Unseen {
			a.note(term.Yellow, "warning: %s", draw.Unseen(folder))
		}
		for _, line := range draw.ConflictLines(chat.Conflicts) {
			a.note(term.Yellow, "warning: %s %s", chat.Name, line)
		}
		return err
	}))
	cmd.Long = `Show all that differs between a chat's folder and its base, whether it is committed,
uncommitted or untracked. Ignored files are left out.

A worktree is compared with the commit at which its branch left its base branch. A chat
with no worktree is compared with what was checked out when it was made, so changes that
others make in that checkout show too. Paths start at the top of the repository.

A pipe gets a patch that git apply takes, binary files included.`
	cmd.Example = `  acpmux-actors diff fix --stat
  acpmux-actors diff fix | git apply`
	cmd.Flags().BoolVar(&stat, "stat", false, "list the files, with the lines added and deleted")
	return cmd
}

func (a *app) printPatch(ctx context.Context, request messages.ReadPatch) error {
	to, verbatim := a.Out.Verbatim()
	if !verbatim {
		to, request.TextOnly = &draw.Patch{Out: a.Out}, true
	}
	return a.copyPatch(ctx, to, request)
}

func (a *app) copyPatch(ctx context.Context, to io.Writer, request messages.ReadPatch) error {
	for {
		part, err := call[messages.Patch](ctx, a, request)
		if err != nil {
			return err
		}
		data, err := base64.StdEncoding.DecodeString(part.Data)
		if err != nil {
			return err
		}
		if _, err := to.Write(data); err != nil {
			return fmt.Errorf("cannot write the output: %w", err)
		}
		if request.Offset = part.Next; request.Offset == 0 {
			return nil
		}
	}
}

func (a *app) printDiffReport(ctx context.Context, chat *messages.Detail, changes *messages.Changes, stat bool) error {
	report := diffReport{SessionID: chat.SessionID, Name: chat.Name, Changes: *changes, Conflicts: append([]messages.Conflict{}, chat.Conflicts...)}
	if !stat {
		var patch bytes.Buffer
		if err := a.copyPatch(ctx, &patch, messages.ReadPatch{SessionID: chat.SessionID, Span: changes.Span}); err != nil {
			return err
		}
		report.Patch = new(patch.String())
		if !utf8.Valid(patch.Bytes()) {
			report.PatchBase64 = base64.StdEncoding.EncodeToString(patch.Bytes())
		}
	}
	return a.printJSON(report)
}

func (a *app) drawStat(changes *messages.Changes) {
	var rows [][]term.Span
	for _, file := range changes.Files {
		rows = append(rows, a.statRow(file))
	}
	a.Out.Fields(rows)
	if changes.More > 0 {
		a.note(term.Dim, "and %d more, which the patch has too", changes.More)
	}
	if a.Out.IsTerminal() {
		a.Out.Println(draw.ChangeSum(changes))
	}
}

// statRow gives a pipe the status, the lines added and deleted (a dash for a binary file), the path and any old path.
func (a *app) statRow(file messages.ChangedFile) []term.Span {
	if a.Out.IsTerminal() {
		return draw.ChangedFile(file)
	}
	added, deleted := strconv.Itoa(file.Added), strconv.Itoa(file.Deleted)
	if file.Binary {
		added, deleted = "-", "-"
	}
	return []term.Span{{Text: file.Status}, {Text: added}, {Text: deleted}, {Text: file.Path}, {Text: file.OldPath}}
}
