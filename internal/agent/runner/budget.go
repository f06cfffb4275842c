package runner

import (
	"bytes"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

const (
	// maxUnread bounds the answers that wait for an agent to read them, in bytes. It is more than any one answer.
	maxUnread = maxLine + 1<<20
	// answerCost is added for each, since it may have left records behind too.
	answerCost = 16 << 10
	// longestNoise is what is logged of one line of stdout that is not protocol.
	longestNoise = 4 << 10
)

// budget bounds what an agent can make the daemon hold and log, beyond its conversation.
//
// One that asks and does not read is no longer read itself. Prompts do not count:
// an agent may well finish what it is writing before it reads a long one.
type budget struct {
	// unread is the cost of the answers since the agent's input was last empty.
	unread int
	// held is credit that the intake does not have yet.
	held int
	// ending is set once the process is being stopped, and its output must be read to the end.
	ending bool
	noise  int
}

func (b *budget) answer(lines []byte) {
	b.unread += len(lines) + answerCost*bytes.Count(lines, []byte{'\n'})
}

func (b *budget) spent() bool { return b.unread > maxUnread }

// release gives the credit that may be passed on, now that backlog bytes wait for the agent.
func (b *budget) release(backlog int) (credit int) {
	if backlog == 0 {
		b.unread = 0
	}
	if !b.spent() || b.ending {
		credit, b.held = b.held, 0
	}
	return credit
}

// quieten keeps the beginning of the noise among events, in place.
func (b *budget) quieten(events []agent.Event) []agent.Event {
	kept := 0
	for _, event := range events {
		if noise, ok := event.(agent.Noise); ok {
			if b.noise >= maxNoise {
				continue
			}
			noise, _ = jsonx.Fit(noise, longestNoise)
			b.noise += max(len(noise.Text), noiseStep)
			event = agent.Noise{Text: strings.ToValidUTF8(noise.Text, "\uFFFD")}
		}
		events[kept] = event
		kept++
	}
	clear(events[kept:])
	return events[:kept]
}
