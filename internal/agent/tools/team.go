package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/team"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// maxListed bounds the chats that an answer names, and maxDetail what it quotes of each, in bytes.
	maxListed = 50
	maxDetail = 300
)

const noHelpers = "You have no helpers: spawn_chat starts one"

type roster []messages.Summary

// roster reads some rows of a lead's tree, which wakes no chat.
func (c *call) roster(ctx context.Context, leadID string, wanted func(*messages.Summary) bool) (rows roster, err error) {
	for request, rereading := (&messages.ListChats{Team: leadID, Archived: messages.ArchivedToo}), false; ; {
		page, err := ask[messages.ChatList](ctx, c.link, request)
		if err != nil {
			return nil, err
		}
		for _, chat := range page.Sessions {
			if wanted(&chat) && rows.find(chat.SessionID) == nil {
				rows = append(rows, chat)
			}
		}
		switch {
		case page.NextCursor != nil && !rereading:
			request.Cursor = *page.NextCursor
		case request.Cursor != "": // a chat that changed meanwhile has moved to the first page
			request.Cursor, rereading = "", true
		default:
			slices.SortStableFunc(rows, func(a, b messages.Summary) int {
				return cmp.Or(cmp.Compare(a.CreatedAt, b.CreatedAt), cmp.Compare(a.Name, b.Name))
			})
			return rows, nil
		}
	}
}

func (c *call) ownHelpers(ctx context.Context) (roster, error) {
	return c.roster(ctx, c.self.SessionID, func(chat *messages.Summary) bool { return chat.LeadID == c.self.SessionID })
}

// find is nil for a chat that is not among the rows.
func (r roster) find(id string) *messages.Summary {
	if i := slices.IndexFunc(r, func(chat messages.Summary) bool { return chat.SessionID == id }); i >= 0 {
		return &r[i]
	}
	return nil
}

func (r roster) names() string {
	var names []string
	for _, chat := range r[max(len(r)-maxListed, 0):] {
		names = append(names, chat.Name)
	}
	return strings.Join(names, ", ")
}

// headOf is the id of the first lead of a chat's team.
func headOf(chat *messages.Summary) string {
	if len(chat.Leads) == 0 {
		return chat.SessionID
	}
	return chat.Leads[len(chat.Leads)-1]
}

// lookUp finds a chat by its name or its id. To a helper, "lead" is its own, whichever chat may have that name.
func (c *call) lookUp(ctx context.Context, ref string) (*messages.Detail, error) {
	if ref = strings.TrimSpace(ref); ref == "lead" && c.self.LeadID != "" {
		ref = c.self.LeadID
	}
	chat, err := c.info(ctx, ref)
	if refusal, ok := errors.AsType[*messages.Error](err); ok {
		return nil, c.withHelpers(ctx, refusal.Message)
	}
	return chat, err
}

// lookUpHelper finds a chat below the caller.
func (c *call) lookUpHelper(ctx context.Context, ref string) (*messages.Detail, error) {
	chat, err := c.lookUp(ctx, ref)
	if err == nil && team.Level(chat.Leads, c.self.SessionID) == 0 {
		return nil, c.withHelpers(ctx, "refused: "+chat.Name+" is not one of your helpers, nor one of theirs")
	}
	return chat, err
}

// withHelpers is an error that goes on to name the chats which the caller may have meant.
func (c *call) withHelpers(ctx context.Context, problem string) error {
	switch helpers, err := c.ownHelpers(ctx); {
	case err != nil:
		return errors.New(problem)
	case len(helpers) == 0:
		return errors.New(problem + ". " + noHelpers)
	default:
		return errors.New(problem + ". Your helpers are: " + helpers.names())
	}
}

func list(ctx context.Context, c *call) (string, error) {
	head := headOf(&c.self.Summary)
	rows, err := c.roster(ctx, head, func(chat *messages.Summary) bool { return headOf(chat) == head })
	var lines []string
	for i, chat := range team.Nest(rows) {
		// Of a team that is too large, the newest are listed.
		if role := map[string]string{c.self.SessionID: " (you)", c.self.LeadID: " (your lead)"}[chat.SessionID]; role != "" || i >= len(rows)-maxListed {
			lines = append(lines, strings.Repeat("  ", chat.Level)+"- "+chat.Name+role+": "+describe(&chat.Summary))
		}
	}
	if len(lines) < len(rows) {
		lines = append(lines, fmt.Sprintf("Older chats that are not listed: %d.", len(rows)-len(lines)))
	} else if len(rows) == 1 {
		lines = append(lines, noHelpers+".")
	}
	return strings.Join(lines, "\n"), err
}

// describe is all that a lead needs to know of a chat, on one line.
func describe(chat *messages.Summary) string {
	return strings.Join(append([]string{stateOf(chat), chat.Harness, "id " + chat.SessionID}, workOf(chat)...), "; ")
}

// workOf says where a chat's changes are, and what they would not merge with.
func workOf(chat *messages.Summary) (facts []string) {
	const maxConflicts = 3
	if w := chat.Worktree; w != nil {
		facts = append(facts, fmt.Sprintf("in the worktree %q, on the branch %s", w.Path, w.Branch))
	}
	for _, conflict := range chat.Conflicts[:min(len(chat.Conflicts), maxConflicts)] {
		facts = append(facts, fmt.Sprintf("would conflict with %s in %s", conflict.Name, jsonx.Head(fmt.Sprintf("%q", conflict.Files), maxDetail)))
	}
	return facts
}

func stateOf(chat *messages.Summary) string {
	switch last := chat.LastTurn; {
	case obstacle(chat) != "":
		return obstacle(chat)
	case underWay(chat):
		return "working"
	case chat.Status == messages.StatusClosed:
		return "stopped"
	case last == nil:
		return "idle"
	case last.Status == messages.TurnFailed:
		return fmt.Sprintf("idle, last turn failed: %q", jsonx.Head(last.ErrorText, maxDetail))
	default:
		return "idle, last turn " + last.Status
	}
}

func underWay(chat *messages.Summary) bool {
	return chat.Turn != nil || slices.ContainsFunc(chat.Queue, func(p messages.QueuedPrompt) bool { return !p.Held })
}

// obstacle says why a chat will not get on soon by itself, if that is so.
func obstacle(chat *messages.Summary) string {
	switch {
	case chat.PendingPermissions > 0:
		return "waits for the person's permission, which you cannot give"
	case chat.Fault != "":
		return "cannot run: " + jsonx.Head(chat.Fault, maxDetail)
	case chat.WaitsFor == messages.WaitsForLimit || chat.WaitsFor == messages.WaitsForReserve:
		return "waits for its usage limit to reset"
	case underWay(chat) || chat.ResultDue || chat.Queued == 0:
		return ""
	}
	return "has messages that are held, " + whyHeld(chat.HeldFor)
}

func whyHeld(heldFor string) string {
	return "since " + transcript.WhyHeld(heldFor) + ", until the person lets them go on"
}
