package wire

import (
	"bytes"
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

// AppendReply encodes a result, or an error if that is set. A reply over [MaxOut] becomes an error.
func AppendReply(dst []byte, id jsonx.Raw, result any, failure *messages.Error) []byte {
	key := `,"result":`
	if failure != nil {
		key, result = `,"error":`, failure
	}
	body, err := jsonx.Marshal(result)
	if err != nil {
		return AppendReply(dst, id, nil, rpcerr.Internal("encoding_failed", "the reply cannot be encoded: %.300v", err))
	}
	start := len(dst)
	dst = append(append(dst, `{"jsonrpc":"2.0","id":`...), id...)
	dst = append(append(append(dst, key...), body...), '}')
	if size := len(dst) - start; size > MaxOut {
		return AppendReply(dst[:start], id, nil, TooLarge("the reply", size, MaxOut))
	}
	return append(dst, '\n')
}

// TooLarge refuses a message over a limit.
func TooLarge(what string, size, limit int) *messages.Error {
	return rpcerr.With(rpcerr.Refused("message.too_large", "%s has %d bytes, over the limit of %d", what, size, limit),
		jsonx.Object{"bytes": size, "limit": limit})
}

// AppendNote encodes a notification. One over [MaxOut] becomes a notice of the loss.
func AppendNote(dst []byte, method string, params any) []byte {
	start := len(dst)
	dst = append(append(append(dst, `{"jsonrpc":"2.0","method":"`...), method...), `","params":`...)
	return endNote(append(append(dst, jsonx.Must(params)...), '}'), start, "", 0)
}

func endNote(dst []byte, start int, chatID string, seq int64) []byte {
	if len(dst)-start > MaxOut {
		return AppendNote(dst[:start], NoteLagged, messages.Lagged{Dropped: 1, Reason: "message_too_large", SessionID: chatID, Seq: seq})
	}
	return append(dst, '\n')
}

// AppendPurged encodes the notification that a chat is gone.
func AppendPurged(dst []byte, chatID string) []byte {
	return AppendNote(dst, NoteChanged, jsonx.Object{
		"sessionId": chatID, "kind": "purged", "recordKind": "purged", "seq": 0, "session": jsonx.Object{"sessionId": chatID},
	})
}

// AppendPermission encodes the announcement of a permission_request record.
func AppendPermission(dst []byte, r *messages.Record, via string) []byte {
	pending, ok := record.Decode(r.Kind, r.Msg).(messages.PendingPermission)
	if !ok {
		return dst
	}
	return AppendNote(dst, NotePermission, messages.PermissionPending{SessionID: r.SessionID, PendingPermission: pending, Seq: r.Seq, Via: via})
}

// AppendRecord encodes a record whole.
func AppendRecord(dst []byte, r *messages.Record) []byte {
	start := len(dst)
	dst = jsonx.AppendString(append(dst, `{"jsonrpc":"2.0","method":"`+NoteRecord+`","params":{"sessionId":`...), r.SessionID)
	dst = appendPlace(append(dst, ','), r)
	dst = jsonx.AppendString(append(dst, `,"dir":`...), r.Dir)
	dst = append(append(append(dst, `,"msg":`...), r.Msg...), "}}"...)
	return endNote(dst, start, r.SessionID, r.Seq)
}

func appendPlace(dst []byte, r *messages.Record) []byte {
	dst = strconv.AppendInt(append(dst, `"seq":`...), r.Seq, 10)
	dst = strconv.AppendInt(append(dst, `,"at":`...), r.At, 10)
	return jsonx.AppendString(append(dst, `,"kind":`...), r.Kind)
}

// AppendUpdate encodes an agent's record as ACP's session/update, with its place in the log.
func AppendUpdate(dst []byte, r *messages.Record, replay bool) []byte {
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
	if r.Kind == record.KindUserMessage {
		if message, ok := record.Decode(r.Kind, r.Msg).(record.Message); ok {
			chunk := record.Update{Kind: "user_message_chunk", Text: message.Text}
			return appendUpdate(dst, r, true, nil, chunk.AppendBody(nil))
		}
	}
	return dst
}

func appendUpdate(dst []byte, r *messages.Record, replay bool, meta jsonx.Raw, body []byte) []byte {
	start := len(dst)
	var others, ours map[string]jsonx.Raw
	if meta != nil && jsonx.Unmarshal(meta, &others) == nil {
		_ = jsonx.Unmarshal(others["acpmux"], &ours)
		delete(others, "acpmux")
		for _, key := range [...]string{"seq", "at", "kind", "replay"} {
			delete(ours, key)
		}
	}
	dst = jsonx.AppendString(append(dst, record.MsgPrefix...), r.SessionID)
	dst = appendMembers(append(dst, `,"_meta":{`...), others)
	dst = appendPlace(appendMembers(append(dst, `"acpmux":{`...), ours), r)
	if replay {
		dst = append(dst, `,"replay":true`...)
	}
	dst = append(append(append(dst, `}},"update":`...), body...), "}}"...)
	return endNote(dst, start, r.SessionID, r.Seq)
}

// appendMembers writes an object's members, each with a comma after it.
func appendMembers(dst []byte, members map[string]jsonx.Raw) []byte {
	for key, value := range members {
		dst = append(append(append(jsonx.AppendString(dst, key), ':'), value...), ',')
	}
	return dst
}
