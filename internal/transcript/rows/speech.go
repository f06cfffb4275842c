package rows

import "github.com/acpmux-actors/acpmux-actors/messages"

// stretch is a number of records. Speech that goes on through the whole of one
// gets a new row in the next, so that no row's beginning is far to seek.
const stretch = 4096

// speech is a run of chunks of one kind from one speaker.
type speech struct {
	*entry
	// first and last are the stretches of its chunks.
	first, last int64
}

// certainFrom is the seq at which a fold that starts at first has seen enough to place any chunk.
func certainFrom(first int64) int64 { return (first/stretch + 3) * stretch }

func (f *fold) say(kind, subagent, text string) {
	s, now := &f.own, f.now.Seq/stretch
	if subagent != "" {
		s = &f.others
	}
	if s.entry == nil || s.row.Kind != kind || s.row.Subagent != subagent || now > s.last+1 {
		f.hush(s)
		s.first = now
	} else if now > s.last && now > s.first+1 {
		f.hush(s)
	}
	s.last = now
	if s.entry != nil {
		s.text = append(s.text, text...)
		f.changed(s.entry)
		return
	}
	s.entry = &entry{row: messages.Row{Kind: kind, Subagent: subagent}, text: []byte(text), open: true}
	f.begin("", s.entry)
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
