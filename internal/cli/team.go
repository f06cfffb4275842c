package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/team"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// asTree orders the chats as nested, with each name indented to its level.
func (a *app) asTree(nested []team.Nested) []messages.Summary {
	const deepest = 16
	chats := make([]messages.Summary, len(nested))
	// goesOn says of each level whether a later row hangs on its line.
	var goesOn [deepest + 1]bool
	for i, row := range slices.Backward(nested) {
		level, indent := min(row.Level, deepest), ""
		for at := 1; at <= level; at++ {
			indent += a.treeLine(at == level, goesOn[at])
		}
		goesOn[level] = true
		clear(goesOn[level+1:])
		chats[i], chats[i].Name = row.Summary, indent+row.Name
	}
	return chats
}

func (a *app) treeLine(ends, goesOn bool) string {
	switch {
	case !a.Out.IsTerminal():
		return "  "
	case ends && goesOn:
		return "├─ "
	case ends:
		return "└─ "
	case goesOn:
		return "│  "
	}
	return "   "
}

// helpersOf is empty also if the daemon is too old to have any.
func (a *app) helpersOf(ctx context.Context, leadID string) []messages.Helper {
	list, err := call[messages.HelperList](ctx, a, messages.ListHelpers{LeadID: leadID})
	if err != nil {
		return nil
	}
	return list.Helpers
}

// teamOf names a chat's lead and its helpers.
func (a *app) teamOf(ctx context.Context, chat *messages.Detail) (lead, helpers string) {
	lead = chat.LeadID
	if lead != "" {
		switch detail, err := call[messages.Detail](ctx, a, messages.GetInfo{SessionID: lead}); {
		case err == nil:
			lead = detail.Name
		case isNoSession(err):
			lead += " (deleted)"
		}
	}
	var names []string
	all := a.helpersOf(ctx, chat.SessionID)
	for _, helper := range all {
		if helper.Level == 1 {
			names = append(names, fmt.Sprintf("%s (%s)", helper.Name, cmp.Or(helper.Status, "starting")))
		}
	}
	if lower := len(all) - len(names); lower > 0 {
		names = append(names, fmt.Sprintf("%d further down", lower))
	}
	return lead, strings.Join(names, ", ")
}

// workflowsBelow counts those that the helpers of a chat run.
func (a *app) workflowsBelow(ctx context.Context, leadID string) (running int) {
	list, _ := a.chatList(ctx) // the kill will meet the same error
	for _, chat := range list.Sessions {
		if slices.Contains(chat.Leads, leadID) {
			running += chat.Workflows
		}
	}
	return running
}

// killTree names each chat with what became of it, also when some remain.
func (a *app) killTree(ctx context.Context, kill messages.Kill) error {
	killed, err := call[messages.Killed](ctx, a, kill)
	if partly, is := errors.AsType[*messages.Error](err); is && partly.Reason() == messages.ReasonTreeRemains {
		killed = new(jsonx.Lenient[messages.Killed](jsonx.Must(partly.Data["killed"])))
	} else if err != nil {
		return err
	}
	if a.json {
		return cmp.Or(a.printJSON(killed), err)
	}
	for _, one := range slices.Concat([]messages.Killed{*killed}, killed.Below()) {
		if one.Error != "" {
			a.note(term.Red, "%s remains: %s", one.Name, one.Error)
		} else {
			_ = a.result(nil, "%s", endOf(&one))
		}
	}
	return err
}

// endOf says what a kill has done to one chat.
func endOf(killed *messages.Killed) string {
	name := cmp.Or(killed.Name, killed.SessionID)
	switch {
	case killed.LostResults > 0:
		return "deleted " + name + " with " + draw.Count(killed.LostResults, "result") + " that could not reach its lead" + wire.FateOf(killed)
	case killed.Purged:
		return "deleted " + name + wire.FateOf(killed)
	}
	return "stopped " + name
}

// noteSurvivors follows the end of a lead alone.
func (a *app) noteSurvivors(ctx context.Context, lead *messages.Killed) {
	a.noteHelpersOf(lead, a.helpersOf(ctx, lead.SessionID))
}

func (a *app) noteHelpersOf(lead *messages.Killed, helpers []messages.Helper) {
	var names []string
	for _, helper := range helpers {
		if helper.Status != messages.StatusClosed {
			names = append(names, helper.Name)
		}
	}
	if names == nil {
		return
	}
	const shown = 5
	verb, listed := "go", strings.Join(names[:min(len(names), shown)], ", ")
	if len(names) == 1 {
		verb = "goes"
	} else if len(names) > shown {
		listed += ", …"
	}
	ref := lead.Name
	if lead.Purged {
		ref = lead.SessionID
	}
	a.note(term.Yellow, "%s %s on (%s); stop the whole team with: %s session stop --tree %s", draw.Count(len(names), "helper"), verb, listed, program, ref)
}
