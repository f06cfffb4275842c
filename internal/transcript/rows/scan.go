package rows

import (
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const noText = `""`

// scan takes a sweep through a log, and gives out the rows that close on the way.
type scan struct {
	*Sweep
	each func(Drawn)
	// bytes counts what was read since rows were last given out.
	bytes int
	chunk chunk
}

// chunk is the latest that came as a record. The deltas that follow it mean the same, with another text.
type chunk struct {
	messages.Record
	said     transcript.Said
	subagent string
	// frame is cut for the first delta. plain is set if what stands in it is what the chunk says.
	frame record.Frame
	plain bool
}

func (s *scan) Record(r *messages.Record) {
	m := s.fold.add(r)
	if record.IsChunk(r.Dir, r.Kind) {
		said, _ := m.Fact.(transcript.Said)
		s.chunk = chunk{Record: *r, said: said, subagent: m.Subagent}
	}
	s.count(len(r.Msg))
}

func (s *scan) Delta(seq, at int64, quoted jsonx.Quoted) {
	c := &s.chunk
	if c.frame == (record.Frame{}) {
		c.cutFrame()
	}
	c.Seq, c.At = seq, at
	if !c.plain || string(quoted) == noText {
		r := c.Record
		r.Msg = c.frame.AppendMsg(nil, quoted)
		s.Record(&r)
		return
	}
	s.fold.now = &c.Record
	s.fold.said(transcript.Said{Text: quoted.Unquote(), Thought: c.said.Thought}, c.subagent)
	s.count(len(c.Msg))
}

// cutFrame also empties it. If the chunk then still says something, an agent has put a "text" of its own first.
func (c *chunk) cutFrame() {
	c.frame = record.FrameOf(c.Msg)
	emptied, _ := record.ParseUpdate(c.Kind, c.frame.AppendMsg(nil, jsonx.Quoted(noText)))
	c.plain = c.said.Text != "" && emptied.Text == ""
}

func (s *scan) count(bytes int) {
	if s.bytes += bytes; s.bytes >= pageBytes {
		s.bytes = 0
		s.Closed(s.each)
	}
}
