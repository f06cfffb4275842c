package chaos

import (
	"bytes"
	"io"
	"strings"
	"sync"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/chaos/cast"
)

// Line is a connection that counts the replies to each request on the wire, since the client hides a second one.
type Line struct {
	stream io.ReadWriteCloser
	in     cast.LineTap

	mu       sync.Mutex
	requests map[int]*Request
	broken   bool
}

// NewLine begins to count.
func NewLine(stream io.ReadWriteCloser) *Line {
	l := &Line{stream: stream, requests: map[int]*Request{}}
	l.in.Each = func(data []byte) { l.note(data, func(r *Request) { r.Replies++ }) }
	return l
}

func (l *Line) note(data []byte, change func(*Request)) {
	var frame struct {
		ID int `json:"id"`
	}
	if !bytes.Contains(data[:min(len(data), 40)], []byte(`"id"`)) || jsonx.Unmarshal(data, &frame) != nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.requests[frame.ID] == nil {
		l.requests[frame.ID] = &Request{}
	}
	change(l.requests[frame.ID])
}

func (l *Line) Write(data []byte) (int, error) {
	l.note(data, func(r *Request) { r.Line = string(data) })
	return l.stream.Write(data)
}

func (l *Line) Read(data []byte) (int, error) {
	n, err := l.stream.Read(data)
	_, _ = l.in.Write(data[:n])
	return n, err
}

// Close excuses the replies that are missing.
func (l *Line) Close() error {
	l.mu.Lock()
	l.broken = true
	l.mu.Unlock()
	return l.stream.Close()
}

// Tally lists the requests so far. queued are the prompts that still wait.
func (l *Line) Tally(queued map[string]bool) (requests []Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, r := range l.requests {
		r.Excused = l.broken || (r.Replies == 0 && waits(r.Line, queued))
		requests = append(requests, *r)
	}
	return requests
}

func waits(request string, queued map[string]bool) bool {
	return strings.Contains(request, messages.Prompt{}.Method()) && queued[cast.PromptID.FindString(request)]
}
