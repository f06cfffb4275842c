package modelserver

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

type block struct {
	Type     string    `json:"type"`
	Text     string    `json:"text,omitzero"`
	Thinking string    `json:"thinking,omitzero"`
	ID       string    `json:"id,omitzero"`
	Name     string    `json:"name,omitzero"`
	Input    jsonx.Raw `json:"input,omitzero"`
	// Namespace holds the tool, in the Responses API.
	Namespace string `json:"-"`
}

type reply struct {
	ID           string  `json:"id"`
	Type         string  `json:"type"`
	Role         string  `json:"role"`
	Model        string  `json:"model"`
	Content      []block `json:"content"`
	StopReason   *string `json:"stop_reason"`
	StopSequence *string `json:"stop_sequence"`
	Usage        struct {
		Input         int `json:"input_tokens"`
		Output        int `json:"output_tokens"`
		CacheCreation int `json:"cache_creation_input_tokens"`
		CacheRead     int `json:"cache_read_input_tokens"`
	} `json:"usage"`
	breaks bool
}

func newReply(number int, model string, inputTokens int, a answer) reply {
	id := fmt.Sprintf("%d_%d", os.Getpid(), number)
	r := reply{ID: "msg_" + id, Type: "message", Role: "assistant", Model: model, Content: a.blocks, StopReason: new("end_turn")}
	for i := range r.Content {
		if r.Content[i].Type == "tool_use" {
			r.Content[i].ID = fmt.Sprintf("toolu_%s_%d", id, i)
			r.StopReason = new("tool_use")
		}
	}
	if a.refused {
		r.StopReason = new("refusal")
	}
	r.breaks = a.breaks
	r.Usage.Input, r.Usage.Output = inputTokens, len(jsonx.Must(r.Content))/3+1
	return r
}

// events opens the stream for an answer.
func (s *Server) events(ctx context.Context, w http.ResponseWriter, a answer, r reply) events {
	w.Header().Set("Content-Type", "text/event-stream")
	ending := func() {
		if ctx.Err() == nil {
			s.finish(r)
		}
	}
	return events{w, ending, func(text string) iter.Seq[string] {
		return func(yield func(string) bool) {
			pieces := a.pieces(text)
			for _, piece := range pieces {
				if !yield(piece) || !s.pass(ctx, a.gate) || !pause(ctx, a.lasts/time.Duration(len(pieces))) {
					return
				}
			}
		}
	}}
}

func streamMessages(out events, r reply) {
	emit := out.sendTyped
	head := r
	head.Content, head.StopReason, head.Usage.Output = nil, nil, 1
	emit("message_start", jsonx.Object{"message": head})
	for index, b := range r.Content {
		start := func(empty jsonx.Object) {
			empty["type"] = b.Type
			emit("content_block_start", jsonx.Object{"index": index, "content_block": empty})
		}
		delta := func(kind, key, value string) {
			emit("content_block_delta", jsonx.Object{"index": index, "delta": jsonx.Object{"type": kind, key: value}})
		}
		switch b.Type {
		case "tool_use":
			start(jsonx.Object{"id": b.ID, "name": b.Name, "input": jsonx.Object{}})
			delta("input_json_delta", "partial_json", string(b.Input))
		case "thinking":
			start(jsonx.Object{"thinking": "", "signature": ""})
			delta("thinking_delta", "thinking", b.Thinking)
			delta("signature_delta", "signature", "bW9jaw==")
		default:
			start(jsonx.Object{"text": ""})
			for piece := range out.paced(b.Text) {
				delta("text_delta", "text", piece)
				if r.breaks {
					emit("error", jsonx.Object{"error": jsonx.Object{"type": "overloaded_error", "message": "Overloaded"}})
					return
				}
			}
		}
		emit("content_block_stop", jsonx.Object{"index": index})
	}
	out.ending()
	emit("message_delta", jsonx.Object{
		"delta": jsonx.Object{"stop_reason": r.StopReason, "stop_sequence": nil},
		"usage": jsonx.Object{"output_tokens": r.Usage.Output},
	})
	emit("message_stop", jsonx.Object{})
}

// pieces cuts paced text into words, and other text into runs of 40 characters.
func (a answer) pieces(text string) []string {
	if a.lasts > 0 || a.gate != "" || a.breaks {
		return strings.SplitAfter(text, " ")
	}
	var pieces []string
	for run := range slices.Chunk([]rune(text), 40) {
		pieces = append(pieces, string(run))
	}
	return pieces
}

func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

func sendJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(jsonx.Must(value))
}

func sendError(w http.ResponseWriter, status int, message string) {
	kind := map[int]string{
		400: "invalid_request_error", 401: "authentication_error", 403: "permission_error",
		404: "not_found_error", 429: "rate_limit_error", 529: "overloaded_error",
	}[status]
	if status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "1")
	}
	sendJSON(w, status, jsonx.Object{"type": "error", "error": jsonx.Object{"type": cmp.Or(kind, "api_error"), "message": message}})
}
