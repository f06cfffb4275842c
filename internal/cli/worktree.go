package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/git/worktrees"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func registerWorktree(cmd *cobra.Command, worktree *bool, base *string) {
	cmd.Flags().BoolVar(worktree, "worktree", false, "work on a new branch, in a git worktree of its own")
	cmd.Flags().StringVar(base, "base", "", "the `REF` that the worktree begins at and lands on (default: what is checked out)")
}

// checkWorktreeFlags also asks whether the daemon knows them, since an older one would put the chat in the person's checkout.
func (a *app) checkWorktreeFlags(ctx context.Context, worktree bool, base string) error {
	switch {
	case !worktree && base != "":
		return usage("--base says where a worktree begins, so it needs --worktree")
	case !worktree:
		return nil
	}
	if err := a.connect(ctx); err != nil {
		return err
	}
	if !slices.Contains(a.link.first.Info().Daemon.Features, "worktrees") {
		return fail(exitRuntime, "daemon_outdated", "the running daemon is too old for --worktree; run: %s daemon shutdown", program)
	}
	return nil
}

// hintAtWorktree tells a person whose new chat shares a checkout with others that are at work.
func (a *app) hintAtWorktree(ctx context.Context, chat *messages.Summary) {
	if !a.Err.IsTerminal() || a.json || chat.BaseCommit == "" || fleet.HostOf(chat.SessionID) != "" {
		return
	}
	working, _ := a.chatList(ctx, messages.StatusRunning, messages.StatusWaiting) // a hint is worth no error
	checkout := worktrees.CheckoutOf(chat.Cwd)
	var others []string
	for _, other := range working.Sessions {
		if other.SessionID != chat.SessionID && fleet.HostOf(other.SessionID) == "" && worktrees.CheckoutOf(other.Cwd) == checkout {
			others = append(others, other.Name)
		}
	}
	if len(others) > 0 {
		const shown = 3
		a.note(term.Yellow, "this checkout has %s at work (%s); --worktree gives a chat its own",
			draw.Count(len(others), "other chat"), strings.Join(others[:min(len(others), shown)], ", "))
	}
}

// folderFields are those of `session info`.
func (a *app) folderFields(chat *messages.Detail) []string {
	const short = 12
	folder, branch, repository, base := a.path(chat.Cwd), "", "", chat.BaseCommit[:min(len(chat.BaseCommit), short)]
	if chat.FolderGone {
		folder += fmt.Sprintf(" (gone; move the chat with: %s session set %s cwd=FOLDER)", program, chat.Name)
	}
	if w := chat.Worktree; w != nil {
		branch, repository, base = w.Branch, a.path(w.Repository), cmp.Or(w.Base, base)
	}
	return []string{"folder", folder, "repository", repository, "branch", branch, "base", base}
}

// deleteEphemeral does what closing the connection would, but before the command returns, and says where the work went.
func (a *app) deleteEphemeral(ctx context.Context, chat *messages.Summary) {
	if chat.Worktree != nil {
		ctx = context.WithoutCancel(ctx)
	}
	killed, err := call[messages.Killed](ctx, a, messages.Kill{SessionID: chat.SessionID, Purge: true})
	switch {
	case err == nil && wire.FateOf(killed) != "":
		a.note(term.Yellow, "deleted %s%s", chat.Name, wire.FateOf(killed))
	case err != nil && chat.Worktree != nil:
		a.note(term.Yellow, "what %s has not landed stays in its worktree %s, or is saved on the branch %s", chat.Name, chat.Worktree.Path, chat.Worktree.Branch)
	}
}

func setCwd(id, value string) (messages.Request, error) {
	cwd, err := folderOn(fleet.HostOf(id), value)
	return messages.SetCwd{SessionID: id, Cwd: cwd}, err
}

// noteMove says what a chat that has moved has left behind.
func (a *app) noteMove(before, after *messages.Detail) {
	switch left := before.Worktree; {
	case left == nil || after.Worktree != nil && after.Worktree.Path == left.Path:
	case before.FolderGone:
		a.note(term.Yellow, "what it had committed stays on the branch %s", left.Branch)
	default:
		a.note(term.Yellow, "its worktree stays, on the branch %s, at %s", left.Branch, left.Path)
	}
}

// checkWorktrees names those that have outlived their chats.
func (d *doctor) checkWorktrees(dir string, chats []messages.Summary) {
	for _, path := range worktrees.Folder(home.Worktrees(dir)).Paths() {
		if !slices.ContainsFunc(chats, func(chat messages.Summary) bool { return chat.Worktree != nil && chat.Worktree.Path == path }) {
			d.add(verdictWarn, "worktree", "%s has no chat; to go on with it, land it or delete it, give it one: %s new --cwd %[1]s", d.path(path), program)
		}
	}
}
