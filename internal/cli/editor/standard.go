package editor

import (
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

// The part of ACP v1 that every editor takes. All that comes from an agent passes through these,
// since an editor may drop a whole message, or the connection, over one value that it does not know.
var (
	requestID = first(text, scalar[int64], null)

	content = first(
		object(fields{"type": word("text"), "text": text}, nil),
		object(fields{"type": word("image", "audio"), "data": text, "mimeType": text}, nil),
		object(fields{"type": word("resource_link"), "uri": text, "name": text},
			fields{"title": text, "description": text, "mimeType": text, "size": scalar[int64]}),
		object(fields{"type": word("resource"), "resource": first(
			object(fields{"uri": text, "text": text}, fields{"mimeType": text}),
			object(fields{"uri": text, "blob": text}, fields{"mimeType": text}),
		)}, nil),
	)
	chunk = object(fields{"sessionUpdate": text, "content": content}, fields{"messageId": text})

	toolFields = fields{
		"title": text, "name": text, "rawInput": anything, "rawOutput": anything,
		"kind":      word("read", "edit", "delete", "move", "search", "execute", "think", "fetch", "switch_mode", "other"),
		"status":    first(word("pending", "in_progress", "completed", "failed"), cancelledTool),
		"locations": list(object(fields{"path": text}, fields{"line": scalar[uint32]})),
		// A terminal or a session of the agent's is unknown to the editor.
		"content": list(first(
			object(fields{"type": word("content"), "content": content}, nil),
			object(fields{"type": word("diff"), "path": text, "newText": text}, fields{"oldText": text}),
		)),
	}
	toolCallUpdate = object(fields{"toolCallId": text}, toolFields)

	permissionOptions = list(object(fields{
		"optionId": text, "name": text, "kind": word("allow_once", "allow_always", "reject_once", "reject_always"),
	}, nil))

	optionValues  = list(object(fields{"value": text, "name": text}, fields{"description": text}))
	optionGroups  = list(object(fields{"group": text, "name": text, "options": optionValues}, nil))
	configOptions = list(object(
		fields{"id": text, "name": text, "type": word("select"), "currentValue": text, "options": first(filled(optionGroups), optionValues)},
		fields{"description": text, "category": text},
	))

	sessionList = object(
		fields{"sessions": list(object(fields{"sessionId": text, "cwd": text}, fields{"title": text, "updatedAt": text}))},
		fields{"nextCursor": text},
	)

	// updates has no user_message_chunk: an agent's would repeat a prompt that the log holds.
	updates = map[string]shape{
		record.KindMessageChunk:   chunk,
		record.KindThoughtChunk:   chunk,
		record.KindToolCall:       object(fields{"sessionUpdate": text, "toolCallId": text, "title": first(text, fixed("Tool"))}, toolFields),
		record.KindToolCallUpdate: object(fields{"sessionUpdate": text, "toolCallId": text}, toolFields),
		record.KindPlan: object(fields{"sessionUpdate": text, "entries": list(object(fields{
			"content":  text,
			"priority": first(word("high", "medium", "low"), fixed("medium")),
			"status":   first(word("pending", "in_progress", "completed"), fixed("pending")),
		}, nil))}, nil),
		record.KindCommands: object(fields{"sessionUpdate": text, "availableCommands": list(object(
			fields{"name": text, "description": first(text, fixed(""))}, fields{"input": object(fields{"hint": text}, nil)},
		))}, nil),
		record.KindSessionInfo: object(fields{"sessionUpdate": text, "title": text}, fields{"updatedAt": text}),
		record.KindUsage: object(
			fields{"sessionUpdate": text, "used": scalar[uint64], "size": scalar[uint64]},
			fields{"cost": object(fields{"amount": scalar[float64], "currency": text}, nil)},
		),
	}
)

// cancelledTool ends a call that the editor would otherwise show as running.
func cancelledTool(status jsonx.Raw) jsonx.Raw {
	if string(status) != `"cancelled"` {
		return nil
	}
	return jsonx.Must("failed")
}
