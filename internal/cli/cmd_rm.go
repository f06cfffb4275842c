package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/sift"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// shownNames bounds those in one message.
const shownNames = 5

func someOf(names []string) string {
	return draw.AndMore(names[:min(len(names), shownNames)], len(names)-shownNames)
}

func (a *app) rmCommand() *cobra.Command {
	var yes bool
	cmd := a.command("rm NAME...", "Delete chats and their logs", 1, many, func(ctx context.Context, args []string) error {
		chats, err := a.chatsNamed(ctx, args)
		if err != nil {
			return err
		}
		if err := a.warnOfWork(ctx, chats, yes); err != nil {
			return err
		}
		var done deletions
		interrupted := a.deleteAll(ctx, chats, func(chat *messages.Summary) messages.Request {
			return messages.Kill{SessionID: chat.SessionID, Purge: true}
		}, func(chat *messages.Summary, killed *messages.Killed, err error) { done.add(a, chat, killed, err) })
		a.noteOrphans(ctx, done.Deleted)
		if a.json {
			err = a.printJSON(done)
		}
		return cmp.Or(interrupted, done.Failed.sum(a, len(chats), "deleted"), err)
	})
	cmd.Long = cmd.Short + `.

Each NAME is a whole name or id, never a prefix. If one of them is no chat's, nothing is deleted.
A chat that works or waits is stopped first, which a terminal asks about.
What a worktree has not landed is saved on its branch.`
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask, at a terminal, before deleting a chat that works or waits")
	cmd.ValidArgsFunction = a.completeChats
	return cmd
}

// chatsNamed finds each chat once by its whole name or id, and wakes none.
func (a *app) chatsNamed(ctx context.Context, names []string) ([]messages.Summary, error) {
	refs, err := a.ownRefs(ctx, names)
	if err != nil {
		return nil, err
	}
	request := messages.ListChats{Archived: messages.ArchivedToo}
	if len(refs) <= messages.MaxNamed {
		request.Sessions = refs
	}
	list, err := a.listChats(ctx, request)
	if err != nil {
		return nil, err
	}
	byName, byID, namesakes := map[string]*messages.Summary{}, map[string]*messages.Summary{}, map[string][]string{}
	for i := range list.Sessions {
		chat := &list.Sessions[i]
		byName[chat.Name], byID[chat.SessionID], namesakes[chat.Name] = chat, chat, append(namesakes[chat.Name], chat.SessionID)
	}
	var chats []messages.Summary
	var unknown []string
	taken := map[string]bool{}
	for _, ref := range refs {
		switch chat, host := cmp.Or(byID[ref], byName[ref]), fleet.HostOf(ref); {
		case slices.Contains(list.Unreachable, host):
			return nil, fail(exitRuntime, "fleet.unreachable", "the host %s is unreachable, so nothing was deleted", host)
		case chat == nil:
			unknown = append(unknown, ref)
		case byID[ref] == nil && len(namesakes[ref]) > 1: // as when a chat's folder has come back from a backup
			return nil, fail(exitUsage, "ambiguous_session", "%s is the name of several chats, so nothing was deleted; give the id: %s", ref, someOf(namesakes[ref]))
		case !taken[chat.SessionID]:
			chats, taken[chat.SessionID] = append(chats, *chat), true
		}
	}
	if unknown != nil {
		return nil, a.noSuchChats(ctx, unknown)
	}
	return chats, nil
}

// ownRefs puts NAME arguments as this host's list has them.
func (a *app) ownRefs(ctx context.Context, names []string) (refs []string, _ error) {
	self := ""
	if slices.ContainsFunc(names, func(name string) bool { return fleet.HostOf(name) != "" }) {
		var err error
		if self, err = a.ownHost(ctx); err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		ref, err := a.chatRef(name)
		if err != nil {
			return nil, err
		}
		if self != "" {
			ref = cmp.Or(strings.TrimPrefix(ref, self+"/"), ref)
		}
		refs = append(refs, ref)
	}
	return refs, nil
}

// ownHost is "" in no fleet.
func (a *app) ownHost(ctx context.Context) (string, error) {
	f, err := call[messages.Fleet](ctx, a, messages.GetFleet{})
	if err != nil {
		return "", err
	}
	return f.Name, nil
}

// noSuchChats also says what other commands would have taken the names for.
func (a *app) noSuchChats(ctx context.Context, refs []string) error {
	chats, _ := a.chats(ctx) // a hint is worth no error
	var quoted, begun []string
	for _, ref := range refs {
		quoted = append(quoted, string(jsonx.Must(jsonx.Head(ref, 200))))
	}
	for _, chat := range chats {
		if slices.ContainsFunc(refs, func(ref string) bool {
			return strings.HasPrefix(chat.Name, ref) || strings.HasPrefix(chat.SessionID, ref)
		}) {
			begun = append(begun, chat.Name)
		}
	}
	missing := fail(exitNoSession, "", "no session matches %s, so nothing was deleted", someOf(quoted))
	if begun != nil {
		slices.Sort(begun)
		missing.Message += "; rm takes whole names or ids, and as a prefix it fits " + someOf(begun)
	}
	return missing
}

// warnOfWork says what a deletion would cut short.
func (a *app) warnOfWork(ctx context.Context, chats []messages.Summary, yes bool) error {
	var warnings []string
	var seemIdle []messages.Summary
	for i := range chats {
		switch chat := &chats[i]; {
		case chat.Workflows > 0:
			warnings = append(warnings, workflowWarning(chat))
		case sift.Busy(chat) != "":
			warnings = append(warnings, chat.Name+" "+sift.Busy(chat))
		case chat.AgentPID != 0:
			seemIdle = append(seemIdle, *chat)
		}
	}
	// No row shows a command in the background, or a helper's work. Every chat has been active since the time 0, so git is not asked.
	err := callAll(ctx, a, seemIdle, func(chat *messages.Summary) messages.Request {
		return messages.Prune{SessionID: chat.SessionID, DryRun: true}
	},
		func(chat *messages.Summary, _ *messages.Killed, err error) {
			if refusal, refused := errors.AsType[*messages.Error](err); refused && refusal.Data["busy"] == true {
				warnings = append(warnings, fmt.Sprint(chat.Name, " ", refusal.Data["why"]))
			}
		})
	if warnings == nil || err != nil {
		return err
	}
	return a.warnFirst(ctx, someOf(warnings), yes, fail(exitRuntime, "not_stopped", "nothing was deleted"))
}

// noteOrphans names the helpers that outlive their deleted leads.
func (a *app) noteOrphans(ctx context.Context, deleted []messages.Killed) {
	_ = callAll(ctx, a, deleted, func(lead *messages.Killed) messages.Request { return messages.ListHelpers{LeadID: lead.SessionID} },
		func(lead *messages.Killed, list *messages.HelperList, err error) {
			if err == nil {
				a.noteHelpersOf(lead, list.Helpers)
			}
		})
}
