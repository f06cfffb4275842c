package search

import (
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/acpmux-actors/acpmux-actors/internal/transcript/rows"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// A row is kept as a frame, its kind, its texts with their case folded, and the capitals that give their case back.
// Each capital is two uvarints: how far it is from the one before in the folded text, and the character itself.
const (
	frameSize = 25
	// textEnd follows each text. What is drawn has a mark in its place, so no match spans it.
	textEnd = "\x00"
)

var little = binary.LittleEndian

// frame has a row's place in its chat, and the sizes of its parts.
type frame struct {
	seq, at              int64
	kind, text, capitals int
}

func readFrame(b []byte) frame {
	return frame{
		seq: int64(little.Uint64(b)), at: int64(little.Uint64(b[8:])),
		text: int(little.Uint32(b[16:])), capitals: int(little.Uint32(b[20:])), kind: int(b[24]),
	}
}

func (f frame) put(b []byte) {
	little.PutUint64(b, uint64(f.seq))
	little.PutUint64(b[8:], uint64(f.at))
	little.PutUint32(b[16:], uint32(f.text))
	little.PutUint32(b[20:], uint32(f.capitals))
	b[24] = byte(f.kind)
}

func (f frame) size() int64 { return frameSize + int64(f.kind) + int64(f.text) + int64(f.capitals) }

func appendRow(dst []byte, row rows.Drawn) []byte {
	start := len(dst)
	dst = append(append(dst, make([]byte, frameSize)...), row.Kind...)
	var capitals []byte
	first, last := len(dst), len(dst)
	for _, text := range row.Texts {
		if text == "" {
			continue
		}
		dst = slices.Grow(dst, len(text)+len(textEnd))
		for _, r := range text {
			if r < utf8.RuneSelf && (r < 'A' || r > 'Z') {
				dst = append(dst, byte(r))
				continue
			}
			folded := rows.FoldedRune(r)
			if folded != r {
				capitals, last = binary.AppendUvarint(binary.AppendUvarint(capitals, uint64(len(dst)-last)), uint64(r)), len(dst)
			}
			dst = utf8.AppendRune(dst, folded)
		}
		dst = append(dst, textEnd...)
	}
	frame{seq: row.Seq, at: row.At, kind: len(row.Kind), text: len(dst) - first, capitals: len(capitals)}.put(dst[start:])
	return append(dst, capitals...)
}

// margin is enough folded text for one side of an excerpt, though folding may lengthen a character by half.
const margin = 2 * rows.Around

// excerpt gives a match in its own case. folded is the part of the row's text that begins at from, and start and end are places in the whole.
func excerpt(folded []byte, from, start, end int, capitals []byte) messages.Match {
	var before, match, after strings.Builder
	capital, capitalAt := rune(0), 0
	next := func() {
		gap, n := binary.Uvarint(capitals)
		r, m := binary.Uvarint(capitals[max(n, 0):])
		if n <= 0 || m <= 0 {
			capitalAt = from + len(folded)
			return
		}
		capital, capitalAt, capitals = rune(r), capitalAt+int(gap), capitals[n+m:]
	}
	next()
	for i, r := range string(folded) {
		at := from + i
		for capitalAt < at {
			next()
		}
		if capitalAt == at {
			r = capital
		}
		switch {
		case !utf8.RuneStart(folded[i]): // the part begins inside a character
		case at < start:
			before.WriteRune(r)
		case at < end:
			match.WriteRune(r)
		default:
			after.WriteRune(r)
		}
	}
	head := before.String()
	head = head[strings.LastIndex(head, textEnd)+1:]
	tail, _, _ := strings.Cut(after.String(), textEnd)
	return rows.Excerpt(head+match.String()+tail, len(head), len(head)+match.Len())
}
