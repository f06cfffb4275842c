package chaos

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// line is a connection that counts the replies to each request on the wire, since the client hides a second one.
type line struct {
	io.ReadWriteCloser
	in lineTap
	// reading is held to stall the client.
	reading sync.Mutex

	mu       sync.Mutex
	requests map[int]*Request
	broken   bool
}

// dial connects, and waits for a daemon that is down. It gives up only if the daemon keeps a connection waiting, or stays away.
func (w *world) dial(h *host, door string, options client.Options) (*client.Client, error) {
	ctx, cancel := context.WithTimeout(w.t.Context(), *patience)
	defer cancel()
	for {
		conn, err := h.open(ctx, door, &options)
		if err == nil {
			l := &line{ReadWriteCloser: conn, requests: map[int]*Request{}}
			l.in.each = func(data []byte) { l.note(data, func(r *Request) { r.Replies++ }) }
			w.lines.Add(l)
			w.newest.Store(options.Name, l)
			var c *client.Client
			if c, err = client.New(ctx, l, options); err == nil {
				return c, nil
			}
		}
		if ctx.Err() != nil {
			return nil, errors.Join(fmt.Errorf("%s cannot connect", options.Name), err, ctx.Err())
		}
		<-time.After(rig.Poll)
	}
}

func (l *line) note(data []byte, change func(*Request)) {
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

func (l *line) Write(data []byte) (int, error) {
	l.note(data, func(r *Request) { r.Line = string(data) })
	return l.ReadWriteCloser.Write(data)
}

func (l *line) Read(data []byte) (int, error) {
	l.reading.Lock()
	l.reading.Unlock() //nolint:staticcheck // only to wait out a stall
	n, err := l.ReadWriteCloser.Read(data)
	_, _ = l.in.Write(data[:n])
	return n, err
}

func (l *line) Close() error {
	l.mu.Lock()
	l.broken = true
	l.mu.Unlock()
	return l.ReadWriteCloser.Close()
}

// tally lists the requests so far.
func (l *line) tally(queued map[string]bool) (requests []Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, r := range l.requests {
		r.Excused = l.broken || (r.Replies == 0 && waits(r.Line, queued))
		requests = append(requests, *r)
	}
	return requests
}

func waits(request string, queued map[string]bool) bool {
	return strings.Contains(request, messages.Prompt{}.Method()) && queued[promptID.FindString(request)]
}
