// Package eventlog keeps a chat's records in one append-only file of JSON lines.
//
// One [Writer] appends. Any number of readers work beside it, each on a
// descriptor of its own, and see the whole lines that were there when they began.
package eventlog

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

// Version is the format that this package writes, and the newest that it reads. Version 1 had no short lines.
const Version = 2

const (
	formatName   = "acpmux-actors-log"
	recordPrefix = `{"seq":`
	recordEnd    = "}\n"
	maxDigits    = 18 // any such number fits an int64
)

// ErrNewer is wrapped by the error for data in a format above [Version].
var ErrNewer = errors.New("written by a newer acpmux-actors")

// Position is a place between two records.
type Position struct {
	// Seq is that of the record before it.
	Seq int64 `json:"seq"`
	// Offset is the first byte after that record.
	Offset int64 `json:"offset"`
}

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

func headerLine() []byte { return headerOf(Version) }

func headerOf(version int) []byte { return append(jsonx.Must(header{formatName, version}), '\n') }

// CheckVersion refuses a version above [Version], naming the path that has it.
func CheckVersion(path string, version int) error {
	if version <= Version {
		return nil
	}
	return fmt.Errorf("%s was %w (format %d; this one reads up to %d): upgrade to open it", path, ErrNewer, version, Version)
}

// AppendRecord appends a record's whole line, with its \n. msg must be valid JSON, or empty for null.
func AppendRecord(dst []byte, seq, at int64, dir, kind string, msg []byte) []byte {
	switch {
	case len(msg) == 0:
		msg = []byte("null")
	case bytes.IndexByte(msg, '\n') >= 0:
		msg = bytes.ReplaceAll(msg, []byte{'\n'}, nil) // in valid JSON it can only be white space
	}
	return append(append(appendHead(dst, seq, at, dir, kind), msg...), recordEnd...)
}

func appendHead(dst []byte, seq, at int64, dir, kind string) []byte {
	dst = strconv.AppendInt(append(dst, recordPrefix...), seq, 10)
	dst = strconv.AppendInt(append(dst, `,"at":`...), at, 10)
	dst = jsonx.AppendString(append(dst, `,"dir":`...), dir)
	dst = jsonx.AppendString(append(dst, `,"kind":`...), kind)
	return append(dst, `,"msg":`...)
}

func trimEnd(line []byte) []byte {
	for len(line) > 0 && (line[len(line)-1] == '\n' || line[len(line)-1] == '\r') {
		line = line[:len(line)-1]
	}
	return line
}

// head is what a line holds before its msg, or a short line before its text. The zero head stands for a damaged line.
type head struct {
	seq, at   int64
	dir, kind string
	size      int
	// model is set in a short line: see [reader.whole].
	model int64
}

// parseHead reads what an [Encoder] wrote, and nothing looser.
func parseHead(text []byte) head {
	p := headParser{rest: text}
	var h head
	var ok bool
	p.skip(recordPrefix)
	seq := p.number()
	switch {
	case p.take(sayKey):
		h, ok = p.short(seq, record.KindMessageChunk)
	case p.take(thinkKey):
		h, ok = p.short(seq, record.KindThoughtChunk)
	default:
		p.skip(`,"at":`)
		h = head{seq: seq, at: p.number(), dir: record.DirIn, kind: record.KindMessageChunk}
		if !p.take(`,"dir":"` + record.DirIn + `","kind":"` + record.KindMessageChunk + `"`) { // as most lines have
			h.dir, h.kind = p.text(`,"dir":`), p.text(`,"kind":`)
		}
		ok = p.skip(`,"msg":`)
	}
	if !ok || h.seq < 1 {
		return head{}
	}
	h.size = len(text) - len(p.rest)
	return h
}

// headParser drops its input at the first mismatch, which fails every later step.
type headParser struct{ rest []byte }

// take is skip for a key that may be absent.
func (p *headParser) take(key string) bool {
	if len(p.rest) < len(key) || string(p.rest[:len(key)]) != key {
		return false
	}
	p.rest = p.rest[len(key):]
	return true
}

func (p *headParser) skip(key string) bool {
	found := p.take(key)
	if !found {
		p.rest = nil
	}
	return found
}

func (p *headParser) number() int64 {
	sign := int64(1)
	if p.take("-") {
		sign = -1
	}
	var n int64
	for i, b := range p.rest {
		if b == ',' && i > 0 {
			p.rest = p.rest[i:]
			return sign * n
		}
		if b-'0' > 9 || i == maxDigits {
			break
		}
		n = 10*n + int64(b-'0')
	}
	p.rest = nil
	return 0
}

func (p *headParser) text(key string) string {
	p.skip(key)
	quoted := p.rest
	p.skip(`"`)
	plain := true
	for i := 0; i < len(p.rest); i++ {
		switch p.rest[i] {
		case '\\':
			plain = false
			i++
		case '"':
			p.rest = p.rest[i+1:]
			if plain {
				return string(quoted[1 : i+1])
			}
			var s string
			if jsonx.Unmarshal(quoted[:i+2], &s) != nil {
				p.rest = nil
			}
			return s
		}
	}
	p.rest = nil
	return ""
}
