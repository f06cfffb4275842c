package rows

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/visible"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Drawn is what there is to find in a row. No match spans two of its texts.
type Drawn struct {
	Seq, At int64
	Kind    string
	Texts   []string
}

// Sweep goes through a log from its start, and holds only the rows that it has yet to give out.
// It can be put away at any record and taken up again, however long ago its open rows began.
type Sweep struct {
	context transcript.Context
	fold    *fold
	waiting []*entry
}

// NewSweep stands before a log's first record.
func NewSweep(ctx transcript.Context) *Sweep {
	s := &Sweep{context: ctx, fold: newFold(0)}
	s.fold.began = func(e *entry) { s.waiting = append(s.waiting, e) }
	return s
}

// Add takes the next record.
func (s *Sweep) Add(r *messages.Record) { s.fold.add(r) }

// Closed gives out, once, the rows that no later record can change.
func (s *Sweep) Closed(each func(Drawn)) {
	s.waiting = slices.DeleteFunc(s.waiting, func(e *entry) bool {
		if !e.open {
			s.give(e, each)
		}
		return !e.open
	})
}

// Open shows the other rows as they stand.
func (s *Sweep) Open(each func(Drawn)) {
	for _, e := range s.waiting {
		if e.open {
			s.give(e, each)
		}
	}
}

func (s *Sweep) give(e *entry, each func(Drawn)) {
	if text := e.plainSpeech(); text != "" {
		each(Drawn{e.row.Seq, e.row.At, e.row.Kind, []string{visible.Text(text)}})
	} else if row, ok := e.draw(s.context, true); ok {
		each(Drawn{row.Seq, row.At, row.Kind, drawn(&row)})
	}
}

// savedEntry is an [entry], with the ways in which the fold holds it.
type savedEntry struct {
	Row           messages.Row
	Text          []byte
	Message       *record.Message
	Call          *savedCall
	Open, Removed bool
	Keys          [][2]string
	Speech        *savedSpeech
}

// savedCall keeps JSON as bytes, since a row may show it as it was written.
type savedCall struct {
	ID, Title, Kind, Status, Tool, Refusal string
	Content, Input, Output                 []byte
	ContentSeq                             int64
	Told                                   bool
}

type savedSpeech struct {
	Own         bool
	First, Last int64
	Bytes       int
}

// Save gives what [ResumeSweep] needs, which is nothing if no row waits.
func (s *Sweep) Save() ([]byte, error) {
	if len(s.waiting) == 0 {
		return nil, nil
	}
	keys := map[*entry][][2]string{}
	for k, e := range s.fold.open {
		keys[e] = append(keys[e], [2]string{k.kind, k.id})
	}
	all := make([]savedEntry, len(s.waiting))
	for i, e := range s.waiting {
		all[i] = savedEntry{Row: e.row, Text: []byte(e.text.String()), Message: e.message, Open: e.open, Removed: e.removed, Keys: keys[e]}
		if c := e.call; c != nil {
			all[i].Call = &savedCall{c.ToolCallID, c.Title, c.Kind, c.Status, c.tool, c.refusal, c.Content, c.RawInput, c.rawOutput, c.contentSeq, c.told}
		}
		for _, said := range []*speech{&s.fold.own, &s.fold.others} {
			if said.entry == e {
				all[i].Speech = &savedSpeech{said == &s.fold.own, said.first, said.last, said.bytes}
			}
		}
	}
	return jsonx.MarshalSparse(all)
}

// ResumeSweep stands where a sweep stood when it was saved.
func ResumeSweep(ctx transcript.Context, saved []byte) (*Sweep, error) {
	s := NewSweep(ctx)
	if len(saved) == 0 {
		return s, nil
	}
	var all []savedEntry
	if err := jsonx.Unmarshal(saved, &all); err != nil {
		return nil, err
	}
	for i := range all {
		s.resume(&all[i])
	}
	return s, nil
}

func (s *Sweep) resume(saved *savedEntry) {
	e := &entry{row: saved.Row, message: saved.Message, keys: len(saved.Keys), open: saved.Open, removed: saved.Removed}
	e.text.Write(saved.Text)
	if c := saved.Call; c != nil {
		e.call = &call{
			ToolCall:  messages.ToolCall{ToolCallID: c.ID, Title: c.Title, Kind: c.Kind, Status: c.Status, Content: c.Content, RawInput: c.Input},
			rawOutput: c.Output, tool: c.Tool, contentSeq: c.ContentSeq, refusal: c.Refusal, told: c.Told,
		}
	}
	for _, k := range saved.Keys {
		s.fold.open[key{k[0], k[1]}] = e
	}
	if said := saved.Speech; said != nil && said.Own {
		s.fold.own = speech{e, said.First, said.Last, said.Bytes}
	} else if said != nil {
		s.fold.others = speech{e, said.First, said.Last, said.Bytes}
	}
	s.waiting = append(s.waiting, e)
}
