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
	// Record has no Msg, which may be huge.
	messages.Record
	frame    record.Frame
	subagent string
	// plain is set if the chunk says what stands in its frame. Until checked, it is only known to say something.
	plain, checked bool
}

func (s *scan) Record(r *messages.Record) {
	m := s.fold.add(r)
	if record.IsChunk(r.Dir, r.Kind) {
		said, _ := m.Fact.(transcript.Said)
		s.chunk = chunk{Record: messages.Record{Dir: r.Dir, Kind: r.Kind}, frame: record.FrameOf(r.Msg), subagent: m.Subagent, plain: said.Text != ""}
	}
	s.count(len(r.Msg))
}

func (s *scan) Delta(seq, at int64, text jsonx.Quoted) {
	c := &s.chunk
	if string(text) == noText || !c.isPlain() {
		s.Record(&messages.Record{Seq: seq, At: at, Dir: c.Dir, Kind: c.Kind, Msg: c.frame.AppendMsg(nil, text)})
		return
	}
	c.Seq, c.At, s.fold.now = seq, at, &c.Record
	s.fold.said(transcript.Said{Text: text.Unquote(), Thought: c.Kind == record.KindThoughtChunk}, c.subagent)
	s.count(len(text))
}

// isPlain empties the frame. If the chunk then still says something, an agent has put a "text" of its own first.
func (c *chunk) isPlain() bool {
	if c.plain && !c.checked {
		emptied, _ := record.ParseUpdate(c.Kind, c.frame.AppendMsg(nil, jsonx.Quoted(noText)))
		c.plain, c.checked = emptied.Text == "", true
	}
	return c.plain
}

func (s *scan) count(bytes int) {
	if s.bytes += bytes; s.bytes >= pageBytes {
		s.bytes = 0
		s.Closed(s.each)
	}
}
