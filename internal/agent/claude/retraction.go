package claude

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

// maxSpoken is how many blocks can be taken back.
const maxSpoken = 64

// spoken is a block of the chat's own words, as it was shown.
type spoken struct {
	kind, messageID string
	index, bytes    int
	// after is the chunk of its kind that came before it.
	after string
	// confirmed is set once the block is known to be complete. frame is the uuid of the assistant frame that holds it.
	confirmed bool
	frame     string
}

// confirm takes what has been shown so far as complete, and as held by a frame if that is given.
func (s *stream) confirm(frame string) {
	for i := len(s.spoken) - 1; i >= 0 && s.spoken[i].frame == ""; i-- {
		s.spoken[i].confirmed, s.spoken[i].frame = true, frame
	}
}

// retractUnconfirmed is for the sign of another try. An old Claude Code gives no other that a stream broke.
func (t *translator) retractUnconfirmed(out *agent.Output) {
	t.retractFrom(func(b spoken) bool { return !b.confirmed }, out)
}

func (t *translator) retractFrames(uuids []string, out *agent.Output) {
	kept := t.stream.spoken
	// What has been said in their place by now cannot be told apart from them in the log.
	if len(kept) > 0 && slices.Contains(uuids, kept[len(kept)-1].frame) {
		t.retractFrom(func(b spoken) bool { return slices.Contains(uuids, b.frame) }, out)
	}
}

// retractFrom takes back the first block that matches, and all after it.
func (t *translator) retractFrom(match func(spoken) bool, out *agent.Output) {
	s := &t.stream
	from := slices.IndexFunc(s.spoken, match)
	if from < 0 {
		return
	}
	var taken agent.Retracted
	for _, b := range slices.Backward(s.spoken[from:]) {
		*s.of(b.kind) = prose{last: b.after}
		if b.kind == record.KindThoughtChunk {
			taken.ThoughtBytes += b.bytes
		} else {
			taken.ReplyBytes += b.bytes
		}
	}
	s.spoken = s.spoken[:from]
	out.Emit(taken)
}
