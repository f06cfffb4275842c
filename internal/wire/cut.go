package wire

import (
	"reflect"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// A message that fits [MaxOut] goes whole. In one that does not, each part is cut to cutRoom bytes,
// and each item of a list to no less than leastRoom.
const (
	cutRoom   = 1 << 20
	leastRoom = 2 << 10
)

// cutTitle opens the title of a request that is cut, since every client shows a title.
const cutTitle = "[too large to show whole] "

// cutters has the messages that can be cut. None of them loses a chat, a record, a row or a request.
var cutters = [...]func(value any) (cut func() any){
	cutter(cutDetail),
	cutter(cutPage),
	cutter(cutAny[messages.Summary]),
	cutter(cutAny[messages.Opened]),
	cutter(cutAny[messages.PromptResult]),
	cutter(cutAny[messages.ChatChanged]),
	cutter(cutAny[messages.Error]),
	cutter(func(x *messages.PermissionPending, room int) { cutPending(&x.PendingPermission, room) }),
	cutter(func(x *messages.ChatList, room int) { cutEach(&x.Sessions, room, cutAny) }),
	cutter(func(x *messages.Waited, room int) { cutEach(&x.Sessions, room, cutAny) }),
	cutter(func(x *messages.WorkflowList, room int) { cutEach(&x.Workflows, room, cutAny) }),
	cutter(func(x *messages.RowsChanged, room int) { cutRows(&x.Rows, room) }),
	cutter(func(x *messages.Attached, room int) {
		cutDetail(&x.Session, room)
		cutPage(&x.Page, room)
	}),
	cutter(func(x *messages.Transcript, room int) {
		cutDetail(&x.Session, room)
		cutRows(&x.Rows, room)
	}),
}

// cutter knows one type, as a value or behind a pointer, and cuts a copy of it.
func cutter[T any](cut func(*T, int)) func(any) func() any {
	return func(value any) func() any {
		switch value.(type) {
		case *T, T:
			return func() any {
				own := reflect.Indirect(reflect.ValueOf(value)).Interface().(T)
				cut(&own, cutRoom)
				return own
			}
		}
		return nil
	}
}

// encode gives a result, an error or a notification's params in at most limit bytes.
func encode(value any, limit int) ([]byte, *messages.Error) {
	var cut func() any
	for i := 0; cut == nil && i < len(cutters); i++ {
		cut = cutters[i](value)
	}
	if cut != nil && jsonx.Weigh(value) > limit {
		value, cut = cut(), nil
	}
	body, err := jsonx.Marshal(value)
	if cut != nil && len(body) > limit {
		body, err = jsonx.Marshal(cut())
	}
	switch {
	case err != nil:
		return nil, rpcerr.Internal("encoding_failed", "the reply cannot be encoded: %.300v", err)
	case len(body) > limit:
		return nil, TooLarge("the reply", len(body)+MaxOut-limit, MaxOut)
	}
	return body, nil
}

func cutAny[T any](x *T, room int) { *x, _ = jsonx.Fit(*x, room) }

// cutEach shares room among the items that need more than the least.
func cutEach[T any](list *[]T, room int, cut func(*T, int)) {
	large := 0
	for i := range *list {
		if jsonx.Weigh(&(*list)[i]) > leastRoom {
			large++
		}
	}
	*list = slices.Clone(*list)
	for i := range *list {
		cut(&(*list)[i], max(room/max(large, 1), leastRoom))
	}
}

func cutDetail(detail *messages.Detail, room int) {
	rest, pending, steers := *detail, detail.Pending, detail.Steers
	rest.Pending, rest.Steers = nil, nil
	rest, rest.Cut = jsonx.Fit(rest, room)
	cutEach(&pending, room, cutPending)
	cutEach(&steers, room, cutAny)
	rest.Pending, rest.Steers, rest.Cut = pending, steers, rest.Cut || detail.Cut
	*detail = rest
}

func cutPending(pending *messages.PendingPermission, room int) {
	if request, cut := jsonx.Fit(pending.Request, room); cut {
		markRequest(&request)
		pending.Request = request
	}
}

func markRequest(request *messages.PermissionRequest) {
	if !request.Cut {
		request.Cut, request.ToolCall.Title = true, cutTitle+request.ToolCall.Title
	}
}

// cutPage cuts only a record that is larger than a page, and so alone in it. The others always fit.
func cutPage(page *messages.Page, room int) {
	if len(page.Events) == 1 {
		page.Events = []messages.Record{cutRecord(page.Events[0], room)}
	}
}

func cutRecord(r messages.Record, room int) messages.Record {
	size := len(r.Msg)
	if size <= room {
		return r
	}
	var pending messages.PendingPermission
	if r.Dir == record.DirMux && r.Kind == record.KindPermissionRequest && jsonx.Borrow(r.Msg, &pending) == nil {
		cutPending(&pending, room)
		r.Msg = jsonx.Must(pending)
	} else {
		r.Msg = jsonx.Cut(r.Msg, room)
	}
	r.Cut += max(size-len(r.Msg), 0)
	return r
}

// cutRows cuts each row apart, since only one or two of a message are ever large.
func cutRows(rows *[]messages.Row, room int) {
	*rows = slices.Clone(*rows)
	for i := range *rows {
		row, cut := jsonx.Fit((*rows)[i], room)
		if !cut {
			continue
		}
		row.Cut = true
		if row.Permission != nil {
			asked := *row.Permission
			markRequest(&asked.Request)
			asked.Tool.Title, row.Permission = asked.Request.ToolCall.Title, &asked
		}
		(*rows)[i] = row
	}
}
