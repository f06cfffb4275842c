package chaos

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// line is a connection that can be stalled.
type line struct {
	*Line
	// reading is held for that.
	reading sync.Mutex
}

// dial connects, and waits for a daemon that is down. It gives up only if the daemon keeps a connection waiting, or stays away.
func (w *world) dial(h *host, door string, options client.Options) (*client.Client, error) {
	ctx, cancel := context.WithTimeout(w.t.Context(), *patience)
	defer cancel()
	for {
		conn, err := h.open(ctx, door, &options)
		if err == nil {
			l := &line{Line: NewLine(conn)}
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

func (l *line) Read(data []byte) (int, error) {
	l.reading.Lock()
	l.reading.Unlock() //nolint:staticcheck // only to wait out a stall
	return l.Line.Read(data)
}
