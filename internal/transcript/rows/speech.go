package rows

import (
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Speech is long once it has gone on through a whole stretch of records, or for longSpeech bytes.
// It then gets a new row in each stretch and about every longSpeech bytes, so that no row is huge or its beginning far to seek.
const (
	stretch    = 4096
	longSpeech = 1 << 20
)

// speech is a run of chunks of one kind from one speaker.
type speech struct {
	*entry
	// first and last are the stretches of its chunks.
	first, last int64
	bytes       int
}

// certainFrom is the seq at which a fold that starts at first has seen enough to place any chunk:
// three stretches for the chat's own, and one more for those of subagents, which its own can interrupt.
func certainFrom(first int64) int64 { return (first/stretch + 4) * stretch }

// divides picks one chunk in about longSpeech bytes. It goes by the chunk alone, so any fold picks the same.
// Multiples of the golden ratio spread evenly, whatever the pattern of the seqs.
func divides(seq int64, size int) bool {
	const golden = 0x9E3779B9
	return uint64(uint32(seq)*golden)*longSpeech>>32 < uint64(size)
}

func (f *fold) say(kind, subagent, text string) {
	s, now := &f.own, f.now.Seq/stretch
	if subagent != "" {
		s = &f.others
	}
	// The chat's own new row ends all speech, so that a page can be read from there.
	end := f.pause
	if subagent != "" {
		end = func() { f.hush(s) }
	}
	switch long := now > s.first+1 || s.bytes >= longSpeech; {
	case s.entry == nil || now > s.last+1:
		f.hush(s)
		s.first, s.bytes = now, 0
	case s.row.Kind != kind || s.row.Subagent != subagent:
		end()
		s.first, s.bytes = now, 0
	case long && (now > s.last || divides(f.now.Seq, len(text))):
		end()
	}
	s.last, s.bytes = now, s.bytes+len(text)
	if s.entry != nil {
		s.text.WriteString(text)
		f.changed(s.entry)
		return
	}
	s.entry = &entry{row: messages.Row{Kind: kind, Subagent: subagent}, open: true}
	s.text.WriteString(text)
	f.begin("", s.entry)
}

// retract shortens the chat's own open row. The rows before it stay, since no record can change a closed one.
func (f *fold) retract(taken transcript.Retracted) {
	if e := f.own.entry; e != nil {
		last := taken.ReplyBytes
		if e.row.Kind == messages.RowThought {
			last = taken.ThoughtBytes
		}
		kept := record.Without(e.text.String(), last)
		e.text.Reset()
		e.text.WriteString(kept)
		e.removed = strings.TrimSpace(kept) == ""
		f.changed(e)
	}
	f.pause()
}

func (f *fold) hush(s *speech) {
	if s.entry != nil {
		s.open, s.entry = false, nil
	}
}

// pause ends all speech. Whatever follows reads the same wherever the fold began.
func (f *fold) pause() {
	f.hush(&f.own)
	f.hush(&f.others)
	f.certain = min(f.certain, f.now.Seq)
}
