package cli

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/sift"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/team"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// listing is what ls is asked to show.
type listing struct {
	filters       messages.ListChats
	pending, tree bool
}

func (a *app) lsCommand() *cobra.Command {
	var l listing
	var since sinceFlag
	var archived, all, watch bool
	status := choices{several: true}
	var cmd *cobra.Command
	cmd = a.command("ls", "List the chats, most recently active first", 0, 0, func(ctx context.Context, _ []string) (err error) {
		l.filters.Since = since.ms
		for _, s := range status.chosen {
			l.filters.Status = append(l.filters.Status, messages.Status(s))
		}
		if cmd.Flags().Changed("cwd") {
			if l.filters.Cwd, err = a.folderHere(l.filters.Cwd); err != nil {
				return err
			}
		}
		if all {
			l.filters.Archived = messages.ArchivedToo
		} else if archived {
			l.filters.Archived = messages.ArchivedOnly
		}
		if watch {
			return a.watchChats(ctx, &l)
		}
		return a.list(ctx, &l)
	})
	cmd.Aliases = []string{"list"}
	status.register(cmd, "status", "only chats that are", "idle", "ready", "running", "waiting", "disconnected", "closed")
	a.registerTagFlag(cmd, &l.filters.Tags, "tag", "only chats that have this tag")
	since.register(cmd, "only chats that were active since")
	cmd.Flags().StringVar(&l.filters.Cwd, "cwd", "", "only chats that work in this `folder`, below it, or in a worktree of it")
	cmd.Flags().BoolVar(&l.filters.Failed, "failed", false, "only chats whose last turn failed, or that have a fault")
	cmd.Flags().BoolVar(&l.pending, "pending", false, "only chats that wait for a permission")
	cmd.Flags().BoolVar(&archived, "archived", false, "only archived chats, which are otherwise left out")
	cmd.Flags().BoolVarP(&all, "all", "a", false, "archived chats too")
	cmd.Flags().BoolVar(&l.tree, "tree", false, "nest helpers under their leads")
	cmd.Flags().BoolVarP(&watch, "watch", "w", false, "keep the list up to date; a pipe gets all of it again at each change")
	_ = cmd.MarkFlagDirname("cwd")
	return cmd
}

// folderHere makes a folder of this machine absolute. It need not exist.
func (a *app) folderHere(folder string) (string, error) {
	if fromHome(folder) {
		folder = a.getenv("HOME") + folder[1:]
	}
	return folderOn("", folder)
}

func (a *app) list(ctx context.Context, l *listing) error {
	asked := l.filters
	asked.Cwd = "" // the daemon follows no links
	if asked.Archived == "" && a.Err.IsTerminal() {
		asked.Archived = messages.ArchivedToo // to count them
	}
	list, err := a.listChats(ctx, asked)
	if err != nil {
		return err
	}
	defer a.warnUnreachable("chats", list.Unreachable)
	chats, hidden := l.choose(list.Sessions)
	switch {
	case a.json:
		return a.printJSON(l.asJSON(chats, list.Unreachable))
	case len(chats) > 0:
		a.Out.Table(a.chatTable(ctx, l.arrange(a, chats)))
	case l.narrows():
		a.hint("no chat matches")
	case hidden == 0:
		a.hint("no chats yet; start one with: %s run \"hello\"", program)
	}
	if a.Out.IsTerminal() && slices.ContainsFunc(chats, wantsResume) {
		a.hint("go on with what was cut off: %s resume --all", program)
	}
	if hidden > 0 {
		a.hint("%s not shown; see: %s ls --archived", draw.Count(hidden, "archived chat"), program)
	}
	return nil
}

func wantsResume(chat messages.Summary) bool {
	return chat.CutOff != "" && chat.Status != messages.StatusClosed && !chat.Archived
}

func (l *listing) narrows() bool {
	f := &l.filters
	return l.pending || f.Failed || f.Since != 0 || f.Cwd != "" || f.Archived == messages.ArchivedOnly || len(f.Status)+len(f.Tags) > 0
}

// choose keeps the chats that are asked for, and counts those that are left out only for being archived.
func (l *listing) choose(all []messages.Summary) (chats []messages.Summary, hidden int) {
	filters := l.filters
	if filters.Archived == "" {
		filters.Archived = messages.ArchivedToo
	}
	wanted := sift.For(&filters, filepath.EvalSymlinks)
	for i := range all {
		switch chat := &all[i]; {
		case l.pending && chat.PendingPermissions == 0 || !wanted(chat):
		case chat.Archived && l.filters.Archived == "":
			hidden++
		default:
			chats = append(chats, *chat)
		}
	}
	return chats, hidden
}

func (l *listing) arrange(a *app, chats []messages.Summary) []messages.Summary {
	if l.tree {
		return a.asTree(team.Nest(chats))
	}
	return chats
}

func (l *listing) asJSON(chats []messages.Summary, unreachable []string) jsonx.Object {
	if l.tree {
		return withUnreachable(jsonx.Object{"sessions": team.Nest(chats)}, unreachable)
	}
	return withUnreachable(jsonx.Object{"sessions": chats}, unreachable)
}
