package demo

import (
	"context"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// host drives one agent inside a synctest bubble.
type host struct {
	t              *testing.T
	stdin          *io.PipeWriter
	stdout, stderr capture
	stop           context.CancelFunc
	status         chan int
}

// capture keeps what the agent writes.
type capture struct {
	lock    sync.Mutex
	written strings.Builder
}

func (c *capture) Write(data []byte) (int, error) {
	c.lock.Lock()
	defer c.lock.Unlock()
	return c.written.Write(data)
}

func (c *capture) String() string {
	c.lock.Lock()
	defer c.lock.Unlock()
	return c.written.String()
}

func start(t *testing.T, home string, args ...string) *host {
	args = append([]string{"-p", "--input-format", "stream-json", "--include-partial-messages", "--replay-user-messages"}, args...)
	return startWith(t, map[string]string{"ACPMUX_HOME": home, "CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS": "1"}, args)
}

func startWith(t *testing.T, env map[string]string, args []string) *host {
	ctx, stop := context.WithCancel(t.Context())
	r, w := io.Pipe()
	h := &host{t: t, stdin: w, stop: stop, status: make(chan int, 1)}
	go func() {
		h.status <- Run(ctx, args, func(name string) string { return env[name] }, r, &h.stdout, &h.stderr)
	}()
	synctest.Wait()
	return h
}

// advance moves the bubble's clock and lets the agent do all it can.
func advance(d time.Duration) {
	<-time.After(d)
	synctest.Wait()
}

func (h *host) send(frame object) {
	_, err := h.stdin.Write(append(jsonx.Must(frame), '\n'))
	require.NoError(h.t, err)
	synctest.Wait()
}

func (h *host) prompt(content any) (id string) {
	id = newID()
	h.send(object{"type": "user", "uuid": id, "message": object{"role": "user", "content": content}})
	return id
}

// reply prompts, waits an hour and returns the text of the last result.
func (h *host) reply(content any) string {
	h.prompt(content)
	advance(time.Hour)
	text, _ := h.last("result")["result"].(string)
	return text
}

func (h *host) control(request object) object {
	h.send(object{"type": "control_request", "request_id": "r", "request": request})
	return h.last("control_response")["response"].(object)
}

func (h *host) answer(decision object) {
	h.send(object{"type": "control_response", "response": object{
		"subtype": "success", "request_id": h.last("control_request")["request_id"], "response": decision,
	}})
}

// frames returns the JSON lines written so far, of the given types or of all.
func (h *host) frames(types ...string) (frames []object) {
	for line := range strings.Lines(h.stdout.String()) {
		var frame object
		if jsonx.Unmarshal([]byte(line), &frame) == nil && (len(types) == 0 || slices.Contains(types, text(frame, "type"))) {
			frames = append(frames, frame)
		}
	}
	return frames
}

func (h *host) last(kind string) object {
	frames := h.frames(kind)
	require.NotEmpty(h.t, frames, "no %s frame; stderr: %s", kind, &h.stderr)
	return frames[len(frames)-1]
}

func (h *host) deltas() (pieces []string) {
	for _, frame := range h.frames("stream_event") {
		if piece := text(frame, "event.delta.text"); piece != "" {
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

// text returns the string at a dotted path, taking the first element of an array.
func text(value any, path string) string {
	for key := range strings.SplitSeq(path, ".") {
		if list, ok := value.([]any); ok && len(list) > 0 {
			value = list[0]
		}
		parent, _ := value.(object)
		value = parent[key]
	}
	s, _ := value.(string)
	return s
}

func bubble(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}
