package peer

import (
	"slices"
	"time"

	"github.com/google/uuid"
)

const (
	// queueing is how long a sign of life should wait behind data, at most.
	queueing = time.Second
	// The bytes on their way to one host are allowed between these bounds, by the speed of the line.
	leastAllowed, mostAllowed = 16 << 10, 512 << 10
	// markEvery is well under leastAllowed, so that a receipt is due whenever the line is full.
	markEvery = leastAllowed / 4
)

// pace keeps no more on the line to a host, over all tunnels, than the line carries in [queueing].
//
// It learns what has arrived from marks. A mark is a frame of a tunnel that does not exist, which every
// version answers with a Close: the receipt for all that was sent before it. The zero value is ready to use.
type pace struct {
	sent, marked, arrived int
	// measured is what the last receipt allows.
	measured int
	marks    []mark
}

type mark struct {
	id string
	at time.Time
	// sent is the count at the mark, and ahead how much of that was surely still on the line.
	sent, ahead int
}

func (p *pace) allowed() int { return min(max(p.measured, leastAllowed), mostAllowed) }

func (p *pace) full() bool { return p.sent-p.arrived >= p.allowed() }

// share is how much one of so many tunnels may send in its turn.
func (p *pace) share(tunnels int) int { return max(p.allowed()/4/tunnels, markEvery) }

// send counts a frame, and returns the id of a mark if one is to follow it.
func (p *pace) send(size int, now time.Time) (id string) {
	ahead := p.marked - p.arrived + size
	if p.sent += size; p.sent-p.marked < markEvery {
		return ""
	}
	p.marked, id = p.sent, uuid.NewString()
	p.marks = append(p.marks, mark{id, now, p.sent, ahead})
	return id
}

// receipt ignores an id that is no mark's.
func (p *pace) receipt(id string, now time.Time) {
	i := slices.IndexFunc(p.marks, func(m mark) bool { return m.id == id })
	if i < 0 {
		return
	}
	m := p.marks[i]
	// A line may let a short burst through at any speed, so one receipt allows at most four times as much.
	took := max(now.Sub(m.at), queueing/4)
	p.arrived, p.measured, p.marks = m.sent, int(float64(m.ahead)*float64(queueing)/float64(took)), p.marks[i+1:]
}

// beat returns the mark to send again, in case it was lost. If none is open the line is idle, and may be another by the next use.
func (p *pace) beat() (id string) {
	if len(p.marks) == 0 {
		p.measured = 0
		return ""
	}
	return p.marks[len(p.marks)-1].id
}
