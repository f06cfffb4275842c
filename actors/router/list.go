package router

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/sift"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// pageBytes is about the most that one page of the list holds.
const pageBytes = 1 << 20

func (r *router) list(call *mail.Call, request *messages.ListChats) (messages.ChatList, *messages.Error) {
	filters := *request
	if call.Relayed { // a copy of the list is whole, also on a host that knows of no archive
		filters.Archived = messages.ArchivedToo
	}
	wanted := sift.For(&filters, nil)
	list, err := r.page(request.Cursor, request.Limit, func(row *messages.Summary) bool { return r.shows(call, row) && wanted(row) })
	list.Unreachable = r.unreachable()
	return list, err
}

// page returns rows, newest first. A cursor is the place of the last row seen, so it outlives that row.
func (x *index) page(cursor string, limit int, wanted func(*messages.Summary) bool) (messages.ChatList, *messages.Error) {
	list, end := messages.ChatList{Sessions: []messages.Summary{}}, len(x.byAge)
	if cursor != "" {
		at, id, found := strings.Cut(cursor, ":")
		updatedAt, err := strconv.ParseInt(at, 10, 64)
		if !found || err != nil {
			return list, rpcerr.Params("bad_cursor", "%.100q is not a cursor that a list gave", cursor)
		}
		end, _ = slices.BinarySearchFunc(x.byAge, &messages.Summary{SessionID: id, UpdatedAt: updatedAt}, older)
	}
	size := 0
	for _, row := range slices.Backward(x.byAge[:end]) {
		if !wanted(row) {
			continue
		}
		if size += weigh(row); len(list.Sessions) > 0 && (size > pageBytes || len(list.Sessions) == limit) {
			last := &list.Sessions[len(list.Sessions)-1]
			list.NextCursor = new(fmt.Sprintf("%d:%s", last.UpdatedAt, last.SessionID))
			break
		}
		list.Sessions = append(list.Sessions, *row)
	}
	return list, nil
}

// weigh estimates a row's encoded size.
func weigh(row *messages.Summary) int {
	const plainRow, queuedPrompt = 1500, 500
	return plainRow + len(row.Cwd) + len(spelled(row.Conflicts)) + queuedPrompt*len(row.Queue)
}

func (r *router) listForACP(call *mail.Call, request *wire.List) (any, *messages.Error) {
	list, err := r.page(request.Cursor, 0, func(row *messages.Summary) bool {
		return r.shows(call, row) && !row.Archived && (request.Cwd == "" || request.Cwd == row.Cwd)
	})
	sessions := make([]jsonx.Object, len(list.Sessions))
	for i, row := range list.Sessions {
		sessions[i] = jsonx.Object{
			"sessionId": row.SessionID, "cwd": row.Cwd, "title": cmp.Or(row.Title, row.Name),
			"updatedAt": time.UnixMilli(row.UpdatedAt).UTC().Format(time.RFC3339), "_meta": messages.ChatMeta{Summary: row},
		}
	}
	result := jsonx.Object{"sessions": sessions}
	if list.NextCursor != nil {
		result["nextCursor"] = *list.NextCursor
	}
	return result, err
}
