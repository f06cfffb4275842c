package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// chats lists all, the archived too.
func (a *app) chats(ctx context.Context) ([]messages.Summary, error) {
	list, err := a.listChats(ctx, messages.ListChats{Archived: messages.ArchivedToo})
	return list.Sessions, err
}

// chatList lists those that are not archived.
func (a *app) chatList(ctx context.Context, statuses ...messages.Status) (messages.ChatList, error) {
	return a.listChats(ctx, messages.ListChats{Status: statuses})
}

// listChats reads every page of the list.
func (a *app) listChats(ctx context.Context, req messages.ListChats) (messages.ChatList, error) {
	all := messages.ChatList{Sessions: []messages.Summary{}}
	for {
		page, err := call[messages.ChatList](ctx, a, req)
		if err != nil {
			return all, err
		}
		all.Sessions, all.Unreachable = append(all.Sessions, page.Sessions...), page.Unreachable
		if page.NextCursor == nil || *page.NextCursor == "" {
			break
		}
		req.Cursor = *page.NextCursor
	}
	if req.Cursor == "" {
		return all, nil
	}
	// A chat that was active meanwhile has moved to the top, perhaps from a page that was yet to be read.
	req.Cursor, req.Since = "", all.Sessions[0].UpdatedAt
	top, err := call[messages.ChatList](ctx, a, req)
	if err != nil {
		return all, err
	}
	seen := map[string]bool{}
	all.Sessions = slices.DeleteFunc(append(top.Sessions, all.Sessions...), func(chat messages.Summary) bool {
		twice := seen[chat.SessionID]
		seen[chat.SessionID] = true
		return twice
	})
	return all, nil
}

// newestFirst is the order of the daemon's list.
func newestFirst(a, b *messages.Summary) int {
	return cmp.Or(cmp.Compare(b.UpdatedAt, a.UpdatedAt), strings.Compare(a.SessionID, b.SessionID))
}
