package adopt

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent/claude"
)

// attachesFrom is the version from which a steer that was read always has an attachment.
const attachesFrom = "2.1.101"

// maxWaiting bounds the messages that are kept while they wait in Claude Code's queue.
const maxWaiting = 100

// queue follows Claude Code's queue in the versions where its operations are the only trace of a steer.
type queue struct {
	waiting, read []content
	// attached is set once the transcript has shown that it keeps steers in another way.
	attached bool
}

func (q *queue) note(r *row) {
	if !q.attached && !claude.Before(r.Version, attachesFrom) {
		q.attaches()
	}
	if q.attached || r.Type != "queue-operation" {
		return
	}
	// An operation that names no message takes the oldest.
	at := max(0, slices.IndexFunc(q.waiting, func(c content) bool { return c.text() == r.Content.text() }))
	switch {
	case r.Operation == "enqueue":
		q.waiting = append(q.waiting[max(0, len(q.waiting)+1-maxWaiting):], r.Content)
	case r.Operation == "popAll": // back into the editor
		q.waiting = nil
	case len(q.waiting) == 0:
	case r.Operation == "remove":
		q.read = append(q.read, q.waiting[at])
		fallthrough
	case r.Operation == "dequeue": // it gets a row of its own
		q.waiting = slices.Delete(q.waiting, at, at+1)
	}
}

func (q *queue) attaches() { *q = queue{attached: true} }

// takeRead gives the steers that have left the queue for the model.
func (q *queue) takeRead() []content {
	read := q.read
	q.read = nil
	return read
}
