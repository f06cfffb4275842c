package rig

import (
	"bufio"
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/test/internal/journal"
)

// Wire is a JSON-RPC connection that knows none of the project's types, so that tests pin the protocol itself.
type Wire struct {
	net.Conn
	rig    *Rig
	frames journal.Journal[Value]
	closed chan struct{}
	lastID int
}

// Wire connects, and sends nothing.
func (r *Rig) Wire() *Wire {
	r.t.Helper()
	conn, err := net.Dial("unix", r.Socket)
	require.NoError(r.t, err)
	r.t.Cleanup(func() { _ = conn.Close() })
	w := &Wire{Conn: conn, rig: r, closed: make(chan struct{})}
	go func() {
		defer close(w.closed)
		for lines := bufio.NewReader(conn); ; {
			line, err := lines.ReadBytes('\n')
			if err != nil {
				return
			}
			var frame any
			if err := jsonx.Unmarshal(line, &frame); err != nil {
				r.t.Errorf("the daemon sent a line that is not JSON: %.200q", line)
			}
			w.frames.Add(Value{frame})
		}
	}()
	return w
}

// Line sends one line as it is.
func (w *Wire) Line(text string) {
	w.rig.t.Helper()
	_, err := w.Write([]byte(text + "\n"))
	require.NoError(w.rig.t, err)
}

// Send sends a request and returns its id. The params are a format for JSON, in which %q quotes a plain string.
func (w *Wire) Send(method, params string, args ...any) int {
	w.rig.t.Helper()
	w.lastID++
	w.Line(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, w.lastID, method, fmt.Sprintf(params, args...)))
	return w.lastID
}

// Await returns the first frame, past or future, that has the value at the path.
func (w *Wire) Await(path string, value any) Value {
	w.rig.t.Helper()
	return w.AwaitFunc(func(frame Value) bool { return frame.Is(path, value) })
}

// AwaitFunc returns the first frame that matches. It shows match each frame once.
func (w *Wire) AwaitFunc(match func(Value) bool) Value {
	w.rig.t.Helper()
	ctx, stop := w.rig.until(w.closed)
	defer stop()
	frame, ok := w.frames.Await(ctx, match)
	if !ok {
		frames := w.Frames()
		w.rig.t.Fatalf("the awaited frame never came; the last were: %.300s", frames[max(0, len(frames)-15):])
	}
	return frame
}

// Result waits for the reply to a request, which must be a success.
func (w *Wire) Result(id int) Value {
	w.rig.t.Helper()
	reply := w.Await("id", id)
	require.True(w.rig.t, reply.Has("result"), "%.500s", reply)
	return reply.At("result")
}

// Call makes a request that must succeed.
func (w *Wire) Call(method, params string, args ...any) Value {
	w.rig.t.Helper()
	return w.Result(w.Send(method, params, args...))
}

// Refused makes a request that must fail, and returns the error.
func (w *Wire) Refused(method, params string, args ...any) Value {
	w.rig.t.Helper()
	reply := w.Await("id", w.Send(method, params, args...))
	require.True(w.rig.t, reply.Has("error"), "%s: %.500s", method, reply)
	return reply.At("error")
}

// Frames returns everything that has come so far.
func (w *Wire) Frames() []Value { return w.frames.All() }

// Notified returns the params of each notification of a method so far.
func (w *Wire) Notified(method string) Value { return paramsOf(w.Frames(), method) }

// NotifiedBefore waits for the reply to a request, and returns the params of each notification of a method that came before it.
func (w *Wire) NotifiedBefore(id int, method string) Value {
	w.rig.t.Helper()
	var before []Value
	w.AwaitFunc(func(frame Value) bool {
		before = append(before, frame)
		return frame.Is("id", id)
	})
	return paramsOf(before, method)
}

func paramsOf(frames []Value, method string) Value {
	params := []any{}
	for _, frame := range frames {
		if frame.Is("method", method) {
			params = append(params, frame.At("params").v)
		}
	}
	return Value{params}
}

// Value is any JSON. A path into it is keys and indexes joined by dots, where * maps over an array.
type Value struct{ v any }

// At returns the value at a path, or null.
func (v Value) At(path string) Value {
	found, _ := lookUp(v.v, path)
	return Value{found}
}

// Has reports whether the path exists, even if it holds null.
func (v Value) Has(path string) bool {
	_, ok := lookUp(v.v, path)
	return ok
}

// Is reports whether the path exists and holds what value encodes to.
func (v Value) Is(path string, value any) bool {
	return v.Has(path) && v.At(path).String() == string(jsonx.Must(value))
}

// Str returns the string at a path, or "".
func (v Value) Str(path string) string {
	text, _ := v.At(path).v.(string)
	return text
}

// Int returns the number at a path, or 0.
func (v Value) Int(path string) int {
	number, _ := v.At(path).v.(float64)
	return int(number)
}

// List returns the elements of the array at a path.
func (v Value) List(path string) []Value {
	elements, _ := v.At(path).v.([]any)
	list := make([]Value, len(elements))
	for i, element := range elements {
		list[i] = Value{element}
	}
	return list
}

// Strs returns the strings of the array at a path.
func (v Value) Strs(path string) []string {
	texts := []string{}
	for _, element := range v.List(path) {
		texts = append(texts, element.Str(""))
	}
	return texts
}

// String is the value as JSON, with keys sorted.
func (v Value) String() string { return string(jsonx.Must(v.v)) }

// UnmarshalJSON lets [JSON] and [Decode] return a Value.
func (v *Value) UnmarshalJSON(data []byte) error { return jsonx.Unmarshal(data, &v.v) }

func lookUp(value any, path string) (any, bool) {
	if path == "" {
		return value, true
	}
	key, rest, _ := strings.Cut(path, ".")
	switch value := value.(type) {
	case map[string]any:
		if child, ok := value[key]; ok {
			return lookUp(child, rest)
		}
	case []any:
		if key == "*" {
			mapped := make([]any, len(value))
			for i, element := range value {
				mapped[i], _ = lookUp(element, rest)
			}
			return mapped, true
		}
		if i, err := strconv.Atoi(key); err == nil && i < len(value) {
			return lookUp(value[i], rest)
		}
	}
	return nil, false
}

// Contains reports whether the value has all of want: each of an object's keys, and an array's elements one for one.
func (v Value) Contains(want Value) bool {
	switch parts := want.v.(type) {
	case map[string]any:
		object, ok := v.v.(map[string]any)
		for key, part := range parts {
			if got, has := object[key]; !has || !(Value{got}).Contains(Value{part}) {
				return false
			}
		}
		return ok
	case []any:
		array, ok := v.v.([]any)
		for i, part := range parts {
			if i >= len(array) || !(Value{array[i]}).Contains(Value{part}) {
				return false
			}
		}
		return ok && len(array) == len(parts)
	}
	return v.String() == want.String()
}
