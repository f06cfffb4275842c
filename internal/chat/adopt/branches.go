package adopt

import (
	"cmp"
	"hash/maphash"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
)

// quoted is how many characters of a prompt the mark of a rewind gives.
const quoted = 60

// branches is the tree of a conversation's prompts. Rows fork for many reasons, such as calls that run side by side,
// so only a prompt that leaves an earlier one behind is a rewind.
type branches struct {
	seed maphash.Seed
	// turns gives each row's turn, by a hash of its uuid and one of its time and content. Turns count from 1, as places in prompts.
	turns   map[uint64]int
	prompts []branch
	// The row in hand has the hashes keys, and goes on from the turn parent. It is a root if its parent is null.
	keys   []uint64
	parent int
	root   bool
}

type branch struct {
	parent int
	at     int64
	words  string
	// spoken is set if it went to the model. Claude Code's own commands drop out of the tree at no one's wish.
	spoken bool
}

// add takes the next row. It reports false for a copy of an earlier one, such as a resume or a compaction writes.
func (b *branches) add(r *row) bool {
	if b.turns == nil {
		b.seed, b.turns = maphash.MakeSeed(), map[uint64]int{}
	}
	b.keys, b.root = b.keys[:0], string(r.Parent) == "null"
	if r.UUID != "" {
		b.keys = append(b.keys, maphash.String(b.seed, r.UUID))
	}
	if r.Timestamp != "" && r.Message.Content != nil {
		b.keys = append(b.keys, b.digest(r))
	}
	for _, key := range b.keys {
		if turn, seen := b.turns[key]; seen {
			b.place(turn)
			return false
		}
	}
	parent, known := b.turns[maphash.String(b.seed, jsonx.Lenient[string](r.Parent))]
	if !known {
		parent = len(b.prompts)
	}
	b.parent = parent
	b.place(parent)
	return true
}

func (b *branches) digest(r *row) uint64 {
	var h maphash.Hash
	h.SetSeed(b.seed)
	_, _ = h.WriteString(r.Type + r.Timestamp)
	for i := range r.Message.Content {
		_, _ = h.WriteString(r.Message.Content[i].Text)
		_, _ = h.Write(r.Message.Content[i].raw)
	}
	return h.Sum64()
}

func (b *branches) place(turn int) {
	for _, key := range b.keys {
		b.turns[key] = turn
	}
}

// answered notes that the latest prompt went to the model.
func (b *branches) answered() {
	if n := len(b.prompts); n > 0 {
		b.prompts[n-1].spoken = true
	}
}

// open makes the row in hand the start of a turn, and returns what that abandons, if anything.
func (b *branches) open(at int64, entry chat.Entry) *record.Rewound {
	words := ""
	for i := range entry.Prompt {
		words = cmp.Or(words, entry.Prompt[i].Text)
	}
	// A command is also stored with no parent when nothing was rewound.
	if b.root && strings.IndexAny(words, "/!#") != 0 {
		b.parent = 0
	}
	var left record.Rewound
	for tip, kept := len(b.prompts), b.parent; tip != kept; {
		if tip < kept {
			kept = b.prompts[kept-1].parent
			continue
		}
		if p := &b.prompts[tip-1]; p.spoken {
			left = record.Rewound{Since: p.at, Prompt: p.words, Prompts: left.Prompts + 1}
		}
		tip = b.prompts[tip-1].parent
	}
	line := transcript.PromptLine(transcript.Prompt{Text: words, Client: transcript.ClientAdopt}, transcript.Context{})
	if short := transcript.OneLine(line, quoted); short != line {
		line = short + "…"
	}
	b.prompts = append(b.prompts, branch{parent: b.parent, at: at, words: cmp.Or(line, "an attachment")})
	b.parent, b.root = len(b.prompts), false
	b.place(b.parent)
	if left.Prompts == 0 {
		return nil
	}
	return &left
}
