package wire

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// AppendRequest encodes a request as a line.
func AppendRequest(dst []byte, id uint64, request messages.Request) ([]byte, error) {
	params, err := jsonx.Marshal(request)
	if err != nil {
		return dst, err
	}
	dst = strconv.AppendUint(append(dst, `{"jsonrpc":"2.0","id":`...), id, 10)
	dst = jsonx.AppendString(append(dst, `,"method":`...), request.Method())
	return append(append(append(dst, `,"params":`...), params...), "}\n"...), nil
}

// AppendReply encodes a result, or an error if that is set. A reply over [MaxOut] is cut, or else becomes an error.
func AppendReply(dst []byte, id jsonx.Raw, result any, failure *messages.Error) []byte {
	key := `,"result":`
	if failure != nil {
		key, result = `,"error":`, failure
	}
	line, err := appendLine(dst, `{"jsonrpc":"2.0","id":`+string(id)+key, result)
	if err != nil {
		return AppendReply(dst, id, nil, err)
	}
	return line
}

func appendLine(dst []byte, opening string, value any) ([]byte, *messages.Error) {
	const closing = "}\n"
	body, err := encode(value, MaxOut-len(opening)-len("}"))
	if err != nil {
		return dst, err
	}
	dst = slices.Grow(dst, len(opening)+len(body)+len(closing))
	return append(append(append(dst, opening...), body...), closing...), nil
}

// TooLarge refuses a message over a limit.
func TooLarge(what string, size, limit int) *messages.Error {
	return rpcerr.With(rpcerr.Refused("message.too_large", "%s has %d bytes, over the limit of %d", what, size, limit),
		jsonx.Object{"bytes": size, "limit": limit})
}

// AppendNote encodes a notification. One over [MaxOut] is cut, or else becomes a notice of the loss.
func AppendNote(dst []byte, method string, params any) []byte {
	line, err := appendLine(dst, `{"jsonrpc":"2.0","method":"`+method+`","params":`, params)
	if err != nil {
		return appendLagged(dst, "", 0)
	}
	return line
}

func appendLagged(dst []byte, chatID string, seq int64) []byte {
	return AppendNote(dst, NoteLagged, messages.Lagged{Dropped: 1, Reason: "message_too_large", SessionID: chatID, Seq: seq})
}

// appendFitting encodes a record whole if that fits. If not, it is cut, and a notice follows for a client that knows of no cuts.
func appendFitting(dst []byte, r *messages.Record, appendAs func([]byte, messages.Record) []byte) []byte {
	if len(r.Msg) <= MaxOut {
		if line := appendAs(dst, *r); len(line)-len(dst) <= MaxOut+len("\n") {
			return line
		}
	}
	return appendLagged(appendAs(dst, cutRecord(*r, cutRoom)), r.SessionID, r.Seq)
}

// AppendPurged encodes the notification that a chat is gone.
func AppendPurged(dst []byte, chatID string) []byte {
	return AppendNote(dst, NoteChanged, jsonx.Object{
		"sessionId": chatID, "kind": "purged", "recordKind": "purged", "seq": 0, "session": jsonx.Object{"sessionId": chatID},
	})
}

// AppendPermission encodes the announcement of a permission_request record.
func AppendPermission(dst []byte, r *messages.Record, via string) []byte {
	var pending messages.PendingPermission
	if jsonx.Borrow(r.Msg, &pending) != nil {
		return dst
	}
	return AppendNote(dst, NotePermission, messages.PermissionPending{SessionID: r.SessionID, PendingPermission: pending, Seq: r.Seq, Via: via})
}

// AppendRecord encodes a record as it is stored.
func AppendRecord(dst []byte, r *messages.Record) []byte { return appendFitting(dst, r, appendStored) }

func appendStored(dst []byte, r messages.Record) []byte {
	dst = jsonx.AppendString(append(dst, `{"jsonrpc":"2.0","method":"`+NoteRecord+`","params":{"sessionId":`...), r.SessionID)
	dst = appendPlace(append(dst, ','), &r)
	dst = jsonx.AppendString(append(dst, `,"dir":`...), r.Dir)
	return append(append(append(dst, `,"msg":`...), r.Msg...), "}}\n"...)
}

func appendPlace(dst []byte, r *messages.Record) []byte {
	dst = strconv.AppendInt(append(dst, `"seq":`...), r.Seq, 10)
	dst = strconv.AppendInt(append(dst, `,"at":`...), r.At, 10)
	if r.Cut > 0 {
		dst = strconv.AppendInt(append(dst, `,"cut":`...), int64(r.Cut), 10)
	}
	return jsonx.AppendString(append(dst, `,"kind":`...), r.Kind)
}

// AppendUpdate encodes an agent's record as ACP's session/update, with its place in the log.
func AppendUpdate(dst []byte, r *messages.Record, replay bool) []byte {
	return appendFitting(dst, r, func(dst []byte, r messages.Record) []byte { return appendAsUpdate(dst, &r, replay) })
}

func appendAsUpdate(dst []byte, r *messages.Record, replay bool) []byte {
	// Most updates have no _meta of their own, and are copied without being parsed.
	const uuidInQuotes = 38
	if at := len(record.MsgPrefix) + uuidInQuotes; len(r.Msg) > at+len("}}") {
		if body, plain := bytes.CutPrefix(r.Msg[at:len(r.Msg)-len("}}")], []byte(`,"update":`)); plain {
			return appendUpdate(dst, r, replay, nil, body)
		}
	}
	update, err := record.ParseUpdate(r.Kind, r.Msg)
	if err != nil || update.Body == nil {
		return dst
	}
	return appendUpdate(dst, r, replay, update.Meta, update.Body)
}

// AppendReplay encodes a record as session/load shows it: prompts and the agent's updates alone.
func AppendReplay(dst []byte, r *messages.Record) []byte {
	if r.Dir == record.DirIn {
		return AppendUpdate(dst, r, true)
	}
	var message struct {
		Text string `json:"text"`
	}
	if r.Kind != record.KindUserMessage || jsonx.Unmarshal(r.Msg, &message) != nil {
		return dst
	}
	chunk := *r
	chunk.Msg = (&record.Update{Kind: "user_message_chunk", Text: message.Text}).AppendMsg(nil, r.SessionID)
	return AppendUpdate(dst, &chunk, true)
}

func appendUpdate(dst []byte, r *messages.Record, replay bool, meta jsonx.Raw, body []byte) []byte {
	others, ours := splitMeta(meta)
	dst = jsonx.AppendString(append(dst, record.MsgPrefix...), r.SessionID)
	dst = appendMembers(append(dst, `,"_meta":{`...), others)
	dst = appendPlace(appendMembers(append(dst, `"acpmux":{`...), ours), r)
	if replay {
		dst = append(dst, `,"replay":true`...)
	}
	return append(append(append(dst, `}},"update":`...), body...), "}}\n"...)
}

// splitMeta gives the members of an update's _meta, and those in its acpmux that are not the daemon's to set.
func splitMeta(meta jsonx.Raw) (others, ours map[string]jsonx.Raw) {
	others = jsonx.Fields(meta)
	ours = jsonx.Fields(others["acpmux"])
	delete(others, "acpmux")
	for _, key := range [...]string{"seq", "at", "kind", "replay", "cut"} {
		delete(ours, key)
	}
	return others, ours
}

// appendMembers writes an object's members, each with a comma after it.
func appendMembers(dst []byte, members map[string]jsonx.Raw) []byte {
	for key, value := range members {
		dst = append(append(append(jsonx.AppendString(dst, key), ':'), value...), ',')
	}
	return dst
}
