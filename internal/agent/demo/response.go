package demo

import (
	"crypto/rand"
	"iter"
	"slices"
	"strings"
	"time"
)

// chunkRunes is the length of a streamed piece of an ordinary reply.
const chunkRunes = 40

// response is one message of the pretended model.
type response struct {
	*agent
	id     string
	blocks int
	tokens usage
}

func (a *agent) respond() *response {
	a.echoPrompt()
	a.turn.responses++
	r := &response{agent: a, id: "msg_" + rand.Text(), tokens: usage{input: 10 * len(a.conversation.rows), output: 1, usd: a.turn.price}}
	r.event("message_start", object{"message": r.message()})
	return r
}

func (r *response) message(content ...object) object {
	return object{
		"id": r.id, "type": "message", "role": "assistant", "model": r.model, "content": content,
		"stop_reason": nil, "stop_sequence": nil, "usage": r.tokens.frame(),
	}
}

func (r *response) event(kind string, event object) {
	if r.partial {
		event["type"] = kind
		r.emit("stream_event", object{"event": event, "parent_tool_use_id": nil, "api_message_id": r.id})
	}
}

func (r *response) startBlock(empty object) {
	r.event("content_block_start", object{"index": r.blocks, "content_block": empty})
}

func (r *response) delta(kind, key, piece string) {
	r.tokens.output += len(piece) / 4
	r.event("content_block_delta", object{"index": r.blocks, "delta": object{"type": kind, key: piece}})
}

// stopBlock repeats the block whole, and only then ends its stream.
func (r *response) stopBlock(block object) {
	id := newID()
	frame := object{"uuid": id, "message": r.message(block), "parent_tool_use_id": nil}
	if r.turn.responses == 1 {
		r.turn.attribute(frame)
	}
	if r.turn.interrupted {
		frame["aborted"] = true
	}
	r.remember(row{UUID: id, Model: r.model})
	r.emit("assistant", frame)
	r.event("content_block_stop", object{"index": r.blocks})
	r.blocks++
}

// text streams a text block with a pause after each piece, until the turn halts.
func (r *response) text(pieces iter.Seq[string], gap time.Duration) {
	r.startBlock(textBlock(""))
	var text strings.Builder
	for piece := range pieces {
		r.delta("text_delta", "text", piece)
		text.WriteString(piece)
		r.pause(gap)
		if r.halted() {
			break
		}
	}
	r.turn.text, r.turn.answered = text.String(), true
	r.stopBlock(textBlock(r.turn.text))
}

func (r *response) end(stopReason string) {
	r.turn.usage = r.turn.usage.plus(r.tokens)
	r.charge(r.tokens)
	r.event("message_delta", object{
		"delta": object{"stop_reason": stopReason, "stop_sequence": nil},
		"usage": object{"output_tokens": r.tokens.output},
	})
	r.event("message_stop", object{})
}

// stream sends a response that is only text.
func (a *agent) stream(pieces iter.Seq[string], gap time.Duration) {
	r := a.respond()
	r.text(pieces, gap)
	r.end("end_turn")
}

func (a *agent) say(text string) { a.stream(chunks(text), 0) }

func chunks(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for piece := range slices.Chunk([]rune(text), chunkRunes) {
			if !yield(string(piece)) {
				return
			}
		}
	}
}

// numbered yields piece(0) to piece(n-1).
func numbered(n int, piece func(int) string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range n {
			if !yield(piece(i)) {
				return
			}
		}
	}
}
