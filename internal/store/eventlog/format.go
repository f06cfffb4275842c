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
)

// Version is the format that this package writes, and the newest that it reads.
const Version = 1

const (
	formatName   = "acpmux-actors-log"
	recordPrefix = `{"seq":`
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

func headerLine() []byte { return append(jsonx.Must(header{formatName, Version}), '\n') }

// CheckVersion refuses a version above [Version], naming the path that has it.
func CheckVersion(path string, version int) error {
	if version <= Version {
		return nil
	}
	return fmt.Errorf("%s was %w (format %d; this one reads up to %d): upgrade to open it", path, ErrNewer, version, Version)
}

// AppendRecord appends a record's line, with its \n. msg must be valid JSON, or empty for null.
func AppendRecord(dst []byte, seq, at int64, dir, kind string, msg []byte) []byte {
	dst = strconv.AppendInt(append(dst, recordPrefix...), seq, 10)
	dst = strconv.AppendInt(append(dst, `,"at":`...), at, 10)
	dst = jsonx.AppendString(append(dst, `,"dir":`...), dir)
	dst = jsonx.AppendString(append(dst, `,"kind":`...), kind)
	switch {
	case len(msg) == 0:
		msg = []byte("null")
	case bytes.IndexByte(msg, '\n') >= 0:
		msg = bytes.ReplaceAll(msg, []byte{'\n'}, nil) // in valid JSON it can only be white space
	}
	return append(append(append(dst, `,"msg":`...), msg...), "}\n"...)
}

// head is what a line holds before its msg. The zero head stands for a damaged line.
type head struct {
	seq, at   int64
	dir, kind string
	size      int
}

// parseHead reads what [AppendRecord] wrote, and nothing looser.
func parseHead(text []byte) head {
	p := headParser{rest: text}
	var h head
	h.seq = p.number(recordPrefix)
	h.at = p.number(`,"at":`)
	h.dir = p.text(`,"dir":`)
	h.kind = p.text(`,"kind":`)
	if !p.skip(`,"msg":`) || h.seq < 1 {
		return head{}
	}
	h.size = len(text) - len(p.rest)
	return h
}

// headParser drops its input at the first mismatch, which fails every later step.
type headParser struct{ rest []byte }

func (p *headParser) skip(key string) bool {
	if len(p.rest) < len(key) || string(p.rest[:len(key)]) != key {
		p.rest = nil
		return false
	}
	p.rest = p.rest[len(key):]
	return true
}

func (p *headParser) number(key string) int64 {
	p.skip(key)
	end := bytes.IndexByte(p.rest, ',')
	if end > 0 && end <= maxDigits {
		if n, err := strconv.ParseInt(string(p.rest[:end]), 10, 64); err == nil {
			p.rest = p.rest[end:]
			return n
		}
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
