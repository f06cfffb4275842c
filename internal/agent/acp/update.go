package acp

import (
	"bytes"
	"unicode/utf8"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

// chunkShape is how a line with a plain chunk of one kind begins, up to its text.
type chunkShape struct {
	kind   string
	prefix []byte
}

// chunkShapes follow the order of keys that the ACP libraries write.
func chunkShapes(sessionID string) (shapes []chunkShape) {
	for _, kind := range []string{record.KindMessageChunk, record.KindThoughtChunk} {
		empty := (&record.Update{Kind: kind}).AppendMsg(nil, sessionID)
		shapes = append(shapes, chunkShape{kind, bytes.TrimSuffix(empty, []byte(`""`+chunkEnd))})
	}
	return shapes
}

const chunkEnd = "}}}}"

// scanChunk reads a chunk that is nothing but text. Whatever it is not sure of, it leaves to the full decoder.
func (t *translator) scanChunk(line []byte) (agent.Update, bool) {
	for _, shape := range t.chunks {
		rest, begins := bytes.CutPrefix(line, shape.prefix)
		quoted, ends := bytes.CutSuffix(rest, []byte(chunkEnd))
		if !begins || !ends || len(quoted) < 2 || quoted[0] != '"' || quoted[len(quoted)-1] != '"' {
			continue
		}
		if inner := quoted[1 : len(quoted)-1]; unescaped(inner) {
			return agent.Update{Kind: shape.kind, Text: string(inner)}, true
		}
		var text string
		err := jsonx.Unmarshal(quoted, &text)
		return agent.Update{Kind: shape.kind, Text: text}, err == nil
	}
	return agent.Update{}, false
}

func unescaped(text []byte) bool {
	for _, b := range text {
		if b < ' ' || b == '"' || b == '\\' {
			return false
		}
	}
	return utf8.Valid(text)
}

// onUpdate reports whether the update was well formed.
func (t *translator) onUpdate(params jsonx.Raw, out *agent.Output) bool {
	p := jsonx.Fields(params)
	body := jsonx.Fields(p["update"])
	update := agent.Update{Kind: jsonx.Lenient[string](body["sessionUpdate"]), Meta: tidy(p["_meta"])}
	if update.Kind == "" {
		return false
	}
	if id := jsonx.Lenient[string](p["sessionId"]); id != t.sessionID && id != "" && t.opening.phase == open {
		return true // of a session that is not this chat's
	}
	update.Subagent = jsonx.Lenient[string](jsonx.Lenient[fields](jsonx.Lenient[fields](update.Meta)["acpmux"])["subagent"])
	plain := false
	switch update.Kind {
	case record.KindMessageChunk, record.KindThoughtChunk:
		content := jsonx.Fields(body["content"])
		update.Text = jsonx.Lenient[string](content["text"])
		plain = len(body) == 2 && len(content) == 2 && string(content["type"]) == `"text"` && bytes.HasPrefix(content["text"], []byte(`"`))
	case record.KindCurrentMode:
		if mode := jsonx.Lenient[string](body["currentModeId"]); mode != "" {
			t.settings.mode = mode
		}
	case record.KindConfigOptions:
		t.settings.takeOptions(body["configOptions"])
	case record.KindUsage:
		t.countCost(body["cost"], out)
	}
	if !plain {
		update.Body = tidy(p["update"])
	}
	if t.opening.phase != open {
		t.opening.hold(update)
		return true
	}
	t.emitUpdate(update, out)
	switch update.Kind {
	case record.KindCurrentMode, record.KindConfigOptions:
		t.reportModeAndModel(out)
	case record.KindToolCall, record.KindToolCallUpdate:
		t.noteTool(body)
	}
	return true
}

func (t *translator) emitUpdate(update agent.Update, out *agent.Output) {
	if t.turn != nil && update.Kind != record.KindCommands {
		t.turn.begun = true
		t.turn.breakdown.note(update)
	}
	out.Emit(update)
}

// tidy makes an agent's JSON fit for the log: valid UTF-8, on one line. A null counts as absent.
func tidy(value jsonx.Raw) jsonx.Raw {
	switch {
	case !present(value):
		return nil
	case utf8.Valid(value) && bytes.IndexByte(value, '\r') < 0 && !bytes.Contains(value, []byte(`\ud`)) && !bytes.Contains(value, []byte(`\uD`)):
		return value
	}
	return jsonx.Must(value)
}
