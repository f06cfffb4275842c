package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// maxListed bounds the chats that an answer names, and maxDetail what it quotes of each, in bytes.
	maxListed = 100
	maxDetail = 300
)

// roster is every chat, oldest first.
type roster []messages.Summary

func (c *call) roster(ctx context.Context) (all roster, err error) {
	seen := map[string]bool{}
	for request := (&messages.ListChats{}); ; {
		page, err := ask[messages.ChatList](ctx, c.link, request)
		if err != nil {
			return nil, err
		}
		for _, chat := range page.Sessions {
			if !seen[chat.SessionID] {
				all, seen[chat.SessionID] = append(all, chat), true
			}
		}
		switch {
		case page.NextCursor != nil && request.Limit == 0:
			request.Cursor = *page.NextCursor
		case request.Cursor != "": // a chat that changed meanwhile has moved to the first page
			request = &messages.ListChats{Limit: 1000}
		default:
			slices.SortStableFunc(all, func(a, b messages.Summary) int { return cmp.Compare(a.CreatedAt, b.CreatedAt) })
			return all, nil
		}
	}
}

// find is nil for a chat that is gone.
func (r roster) find(id string) *messages.Summary {
	if i := slices.IndexFunc(r, func(chat messages.Summary) bool { return chat.SessionID == id }); i >= 0 {
		return &r[i]
	}
	return nil
}

func (r roster) helpersOf(id string) roster {
	return slices.DeleteFunc(slices.Clone(r), func(chat messages.Summary) bool { return chat.LeadID != id })
}

// leadsOf lists the ids of the chats above one, the nearest first.
func (r roster) leadsOf(chat *messages.Summary) (ids []string) {
	for chat = r.find(chat.LeadID); chat != nil && !slices.Contains(ids, chat.SessionID); chat = r.find(chat.LeadID) {
		ids = append(ids, chat.SessionID)
	}
	return ids
}

// headOf is the id of the first lead of a chat's team.
func (r roster) headOf(chat *messages.Summary) string {
	ids := append([]string{chat.SessionID}, r.leadsOf(chat)...)
	return ids[len(ids)-1]
}

// lookUp finds a chat by its name or its id.
func (c *call) lookUp(ctx context.Context, ref string) (*messages.Detail, roster, error) {
	all, err := c.roster(ctx)
	if err != nil {
		return nil, nil, err
	}
	if ref = strings.TrimSpace(ref); ref == "lead" && c.self.LeadID != "" && !slices.ContainsFunc(all, func(chat messages.Summary) bool { return chat.Name == ref }) {
		ref = c.self.LeadID
	}
	chat, err := ask[messages.Detail](ctx, c.link, &messages.GetInfo{SessionID: ref})
	if err != nil {
		return nil, nil, fmt.Errorf("%w. %s", err, c.nameHelpers(all))
	}
	return chat, all, nil
}

// lookUpHelper finds a chat below the caller.
func (c *call) lookUpHelper(ctx context.Context, ref string) (*messages.Detail, error) {
	chat, all, err := c.lookUp(ctx, ref)
	if err == nil && !slices.Contains(all.leadsOf(&chat.Summary), c.self.SessionID) {
		err = fmt.Errorf("refused: %s is not one of your helpers, nor one of theirs. %s", chat.Name, c.nameHelpers(all))
	}
	return chat, err
}

func (c *call) nameHelpers(all roster) string {
	helpers := all.helpersOf(c.self.SessionID)
	if len(helpers) == 0 {
		return "You have no helpers: spawn_chat starts one"
	}
	return "Your helpers are: " + helpers.names()
}

func (r roster) names() string {
	var names []string
	for _, chat := range r[max(len(r)-maxListed, 0):] {
		names = append(names, chat.Name)
	}
	return strings.Join(names, ", ")
}

func list(ctx context.Context, c *call) (string, error) {
	all, err := c.roster(ctx)
	if err != nil {
		return "", err
	}
	var lines []string
	var add func(chat *messages.Summary, indent string)
	add = func(chat *messages.Summary, indent string) {
		role := map[string]string{c.self.SessionID: " (you)", c.self.LeadID: " (your lead)"}[chat.SessionID]
		lines = append(lines, indent+"- "+chat.Name+role+": "+describe(chat))
		for _, helper := range all.helpersOf(chat.SessionID) {
			add(&helper, indent+"  ")
		}
	}
	add(cmp.Or(all.find(all.headOf(&c.self.Summary)), &c.self.Summary), "")
	switch more := len(lines) - maxListed; {
	case more > 0:
		lines = append(lines[:maxListed], fmt.Sprintf("… and %d more. %s", more, c.nameHelpers(all)))
	case len(lines) == 1:
		lines = append(lines, c.nameHelpers(all))
	}
	return strings.Join(lines, "\n"), nil
}

// describe is all that a lead needs to know of a chat, on one line.
func describe(chat *messages.Summary) string {
	facts := []string{stateOf(chat), chat.Harness, "id " + chat.SessionID}
	if w := chat.Worktree; w != nil {
		facts = append(facts, fmt.Sprintf("branch %s in %q", w.Branch, w.Path))
	}
	for _, conflict := range chat.Conflicts[:min(len(chat.Conflicts), 5)] {
		facts = append(facts, fmt.Sprintf("would conflict with %s in %s", conflict.Name, jsonx.Head(fmt.Sprintf("%q", conflict.Files), maxDetail)))
	}
	return strings.Join(facts, "; ")
}

func stateOf(chat *messages.Summary) string {
	switch last := chat.LastTurn; {
	case obstacle(chat) != "":
		return obstacle(chat)
	case chat.Turn != nil || chat.Queued > 0:
		return "working"
	case chat.Status == messages.StatusClosed:
		return "stopped"
	case last == nil:
		return "idle"
	case last.Status == messages.TurnFailed:
		return fmt.Sprintf("idle, its last turn failed: %q", jsonx.Head(last.ErrorText, maxDetail))
	}
	return "idle, its last turn " + map[bool]string{true: "was cancelled", false: "is done"}[chat.LastTurn.Status == messages.TurnCancelled]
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
	case chat.Turn != nil || chat.Queued == 0 || slices.ContainsFunc(chat.Queue, func(p messages.QueuedPrompt) bool { return !p.Held }):
		return ""
	}
	return "has messages that are held, " + whyHeld(chat)
}

func whyHeld(chat *messages.Summary) string {
	switch chat.HeldFor {
	case messages.HeldForStop:
		return "since the person has stopped it"
	case messages.HeldForLoop:
		return "since agents have answered one another too often, until the person lets them go on"
	}
	return "until the person resumes its queue"
}
