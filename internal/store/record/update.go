package record

import "github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"

// The kinds of agent update that the daemon itself looks at. See [Update].
const (
	KindMessageChunk     = "agent_message_chunk"
	KindThoughtChunk     = "agent_thought_chunk"
	KindToolCall         = "tool_call"
	KindToolCallUpdate   = "tool_call_update"
	KindPlan             = "plan"
	KindUsage            = "usage_update"
	KindCommands         = "available_commands_update"
	KindCurrentMode      = "current_mode_update"
	KindConfigOptions    = "config_option_update"
	KindSubagentSpawned  = "subagent_spawned"
	KindSubagentProgress = "subagent_progress"
	KindSubagentState    = "subagent_state_update"
	KindSessionInfo      = "session_info_update"
)

// updateGroups has the kinds of update that are in other groups than [Transcript] alone.
var updateGroups = map[string]Group{
	KindUsage: Detail, KindCommands: Detail, KindCurrentMode: Detail, KindConfigOptions: Detail, KindSessionInfo: Transcript | Detail,
}

// Update is an agent's ACP session update.
type Update struct {
	// Kind is its sessionUpdate value.
	Kind string
	// Body is the update object, as valid one-line JSON. It is nil for a chunk
	// that is nothing but Text, so that such chunks merge and encode cheaply.
	Body jsonx.Raw
	// Text is the text of a message or thought chunk.
	Text string
	// Meta is the notification's params._meta object, if it has one.
	Meta jsonx.Raw
	// Subagent is set when the update is a subagent's. It repeats Meta's acpmux.subagent.
	Subagent string
}

// AppendBody appends the update object.
func (u *Update) AppendBody(dst []byte) []byte {
	if u.Body != nil {
		return append(dst, u.Body...)
	}
	dst = jsonx.AppendString(append(dst, `{"sessionUpdate":`...), u.Kind)
	dst = jsonx.AppendString(append(dst, `,"content":{"type":"text","text":`...), u.Text)
	return append(dst, "}}"...)
}

// MsgPrefix opens the msg of every update. The chat's id follows, then any _meta, and
// the update last, so that a notification can be made of it without reading the update.
const MsgPrefix = `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":`

// AppendMsg appends the update as a record's msg: a whole session/update notification.
func (u *Update) AppendMsg(dst []byte, sessionID string) []byte {
	dst = jsonx.AppendString(append(dst, MsgPrefix...), sessionID)
	if u.Meta != nil {
		dst = append(append(dst, `,"_meta":`...), u.Meta...)
	}
	return append(u.AppendBody(append(dst, `,"update":`...)), "}}"...)
}

// ParseUpdate reads the msg of a record whose direction is [DirIn]. The update shares its bytes.
func ParseUpdate(kind string, msg []byte) (Update, error) {
	var m struct {
		Params struct {
			Update jsonx.Raw `json:"update"`
			Meta   jsonx.Raw `json:"_meta"`
		} `json:"params"`
	}
	if err := jsonx.Borrow(msg, &m); err != nil {
		return Update{}, err
	}
	u := Update{Kind: kind, Body: m.Params.Update, Meta: m.Params.Meta}
	// A field of another shape is an agent's own extension, and reads as absent.
	if kind == KindMessageChunk || kind == KindThoughtChunk {
		var chunk struct {
			Content struct {
				Text string `json:"text"`
			} `json:"content"`
		}
		_ = jsonx.Unmarshal(u.Body, &chunk)
		u.Text = chunk.Content.Text
	}
	if u.Meta != nil {
		var meta struct {
			Acpmux struct {
				Subagent string `json:"subagent"`
			} `json:"acpmux"`
		}
		_ = jsonx.Unmarshal(u.Meta, &meta)
		u.Subagent = meta.Acpmux.Subagent
	}
	return u, nil
}
