package demo

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

const recordings = "../../../testdata/claude"

// recorded is a line of a recording of the real Claude Code.
type recorded struct {
	Millis int    `json:"t"`
	Dir    string `json:"dir"`
	Frame  object `json:"msg"`
}

func readRecording(t *testing.T, path string) (lines []recorded) {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	for line := range bytes.Lines(data) {
		var r recorded
		require.NoError(t, jsonx.Unmarshal(line, &r))
		lines = append(lines, r)
	}
	return lines
}

// TestActsAsRecorded gives the agent what the real one was given, and compares the order and shape of what comes out.
func TestActsAsRecorded(t *testing.T) {
	known := recordedShapes(t)
	for _, name := range []string{
		"ask-user-question", "eof-mid-turn", "eof-permission", "interrupt-cancel-queued", "interrupt-streaming",
		"interrupt-with-steers", "no-replay-flag", "permission-allow", "permission-deny", "permission-pending",
		"set-model-and-mode", "steer-becomes-turn", "steer-priority-later", "steer-read", "steer-uuid-traps",
		"steer-withdrawn", "steer-withdraw-too-late", "api-error-500", "send-now-interrupt-streaming",
	} {
		bubble(t, name, func(t *testing.T) {
			h, want := replay(t, readRecording(t, filepath.Join(recordings, name+".ndjson")))
			assert.Equal(t, outline(want), outline(h.frames()))
			assertShapes(t, known, h.frames())
		})
	}
	bubble(t, "other frames", func(t *testing.T) {
		h := start(t, t.TempDir())
		h.control(object{"subtype": "initialize"})
		h.control(object{"subtype": "mcp_status"})
		h.control(object{"subtype": "get_context_usage"})
		h.control(object{"subtype": "mcp_reconnect", "serverName": "tracker"})
		h.control(object{"subtype": "no_such_request"})
		for _, prompt := range []string{"THINK so", "LATER hi", "HTTP 401", "BIG 10", "TODO", "AGENT", "WORKFLOW w fail=1 {}", "LIMIT"} {
			h.reply(prompt)
		}
		assertShapes(t, known, append(h.frames(), start(t, t.TempDir(), "--resume", newID()).frames()...))
	})
}

// replay sends each input once the agent has written as much as the real one had by then.
func replay(t *testing.T, lines []recorded) (h *host, want []object) {
	asked := map[string]int{}
	for _, line := range lines {
		frame, kind := line.Frame, text(line.Frame, "type")
		if kind == "_spawn" {
			var spawn struct {
				Args []string          `json:"args"`
				Env  map[string]string `json:"env"`
			}
			require.NoError(t, jsonx.Unmarshal(jsonx.Must(frame), &spawn))
			h = startWith(t, spawn.Env, spawn.Args)
			continue
		}
		if line.Dir == "out" && !strings.HasPrefix(kind, "_") {
			want = append(want, frame)
			if kind == "control_request" {
				asked[text(frame, "request_id")] = len(asked)
			}
			continue
		}
		for i := 0; i < 100 && len(outline(h.frames())) < len(outline(want)); i++ {
			advance(250 * time.Millisecond)
		}
		switch kind {
		case "_stderr":
		case "_eof":
			require.NoError(t, h.stdin.Close())
			synctest.Wait()
		case "_exit":
			assert.EqualValues(t, frame["code"], <-h.status)
			return h, want
		case "control_response":
			frame["response"].(object)["request_id"] = h.frames("control_request")[asked[text(frame, "response.request_id")]]["request_id"]
			h.send(frame)
		default:
			h.send(frame)
		}
	}
	return h, want
}

// outline reduces frames to what a host acts on, leaving out what depends on timing.
func outline(frames []object) (lines []string) {
	for _, f := range frames {
		kind, subtype := text(f, "type"), text(f, "subtype")
		if kind == "stream_event" || strings.HasPrefix(subtype, "task_") || subtype == "session_state_changed" {
			continue
		}
		line := []any{kind, subtype, f["state"], f["command_uuid"], f["terminal_reason"], f["is_error"], f["isReplay"], f["aborted"], f["permissionMode"]}
		for _, path := range []string{"message.content.type", "message.content.name", "request.tool_name", "response.subtype", "response.error_code"} {
			line = append(line, text(f, path))
		}
		switch kind {
		case "result":
			line = append(line, f["user_message_uuid"], f["user_message_uuids"])
		case "control_response":
			response, _ := f["response"].(object)["response"].(object)
			line = append(line, response["cancelled"], response["still_queued"], response["mode"])
		}
		lines = append(lines, fmt.Sprintln(slices.DeleteFunc(line, func(v any) bool { return v == nil || v == "" })...))
	}
	return lines
}

func recordedShapes(t *testing.T) map[string]bool {
	paths, err := filepath.Glob(filepath.Join(recordings, "*.ndjson"))
	require.NoError(t, err)
	known := map[string]bool{}
	for _, path := range paths {
		for _, line := range readRecording(t, path) {
			if line.Dir == "out" {
				addShapes(known, frameKind(line.Frame), line.Frame)
			}
		}
	}
	return known
}

// assertShapes checks that each field is one the real agent writes, with the same type, in that kind of frame.
// The one exception is the field by which the demo says that it is not the real agent.
func assertShapes(t *testing.T, known map[string]bool, frames []object) {
	shapes := map[string]bool{}
	for _, frame := range frames {
		addShapes(shapes, frameKind(frame), frame)
	}
	maps.DeleteFunc(shapes, func(shape string, _ bool) bool { return known[shape] || strings.Contains(shape, ".acpmux_agent") })
	assert.Empty(t, slices.Sorted(maps.Keys(shapes)))
}

func frameKind(frame object) string {
	return text(frame, "type") + "/" + cmp.Or(text(frame, "subtype"), text(frame, "event.type"))
}

func addShapes(shapes map[string]bool, path string, value any) {
	shapes[fmt.Sprintf("%s %T", path, value)] = true
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			addShapes(shapes, path+"[]", element)
		}
	case object:
		for key, field := range value {
			// These are keyed by the tool or the model.
			if !slices.Contains([]string{"input", "tool_use_result", "modelUsage"}, key) {
				addShapes(shapes, path+"."+key, field)
			}
		}
	}
}
