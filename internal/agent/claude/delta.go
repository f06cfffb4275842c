package claude

import (
	"bytes"
	"encoding/binary"
	"unicode/utf8"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

// scanDelta reads a text or thinking delta laid out as Claude Code writes it, which nearly every line is.
// Whatever it is not sure of, it leaves to the full decoder.
func scanDelta(line []byte) (kind, text string, ok bool) {
	s := scanner(line)
	if !s.skip(`{"type":"stream_event","event":{"type":"content_block_delta","index":`) || !s.skipIndex() {
		return "", "", false
	}
	switch {
	case s.skip(`,"delta":{"type":"text_delta","text":`):
		kind = record.KindMessageChunk
	case s.skip(`,"delta":{"type":"thinking_delta","thinking":`):
		kind = record.KindThoughtChunk
	default:
		return "", "", false
	}
	text, ok = s.text()
	return kind, text, ok && s.skip(`}}`) && s.onlyLabels()
}

// scanner is the unread part of a line.
type scanner []byte

func (s *scanner) skip(literal string) bool {
	if len(*s) < len(literal) || string((*s)[:len(literal)]) != literal {
		return false
	}
	*s = (*s)[len(literal):]
	return true
}

func (s *scanner) skipIndex() bool {
	if s.skip("0") {
		return true
	}
	before := len(*s)
	for len(*s) > 0 && '0' <= (*s)[0] && (*s)[0] <= '9' {
		*s = (*s)[1:]
	}
	return len(*s) < before
}

// plain reads a string that has no escapes.
func (s *scanner) plain() ([]byte, bool) {
	b := *s
	if len(b) == 0 || b[0] != '"' {
		return nil, false
	}
	end := 1 + plainLen(b[1:])
	if end == len(b) || b[end] != '"' {
		return nil, false
	}
	*s = b[end+1:]
	return b[1:end], true
}

// text reads any string.
func (s *scanner) text() (string, bool) {
	b := *s
	if text, ok := s.plain(); ok && utf8.Valid(text) {
		return string(text), true
	}
	if !bytes.HasPrefix(b, []byte(`"`)) {
		return "", false
	}
	for i := 1; i < len(b); i++ {
		switch b[i] {
		case '\\':
			i++
		case '"':
			var text string
			err := jsonx.Unmarshal(b[:i+1], &text)
			*s = b[i+1:]
			return text, err == nil
		}
	}
	return "", false
}

// onlyLabels reports whether the rest of the frame is ids and the like, which change nothing.
func (s *scanner) onlyLabels() bool {
	for s.skip(",") {
		if s.skip(`"parent_tool_use_id":null`) {
			continue
		}
		key, ok := s.plain()
		if !ok || !s.skip(":") {
			return false
		}
		switch string(key) {
		case "type", "event", "parent_tool_use_id":
			return false
		}
		if _, ok := s.plain(); !ok {
			return false
		}
	}
	return string(*s) == "}"
}

// plainLen counts the leading bytes that stand for themselves in a JSON string.
func plainLen(b []byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	n := 0
	// Eight at a time: subtracting borrows a byte's high bit only if it is a quote, a backslash or below a space.
	for ; n+8 <= len(b); n += 8 {
		word := binary.LittleEndian.Uint64(b[n:])
		if (((word^ones*'"')-ones)|((word^ones*'\\')-ones)|(word-ones*' '))&^word&highs != 0 {
			break
		}
	}
	for n < len(b) && b[n] != '"' && b[n] != '\\' && b[n] >= ' ' {
		n++
	}
	return n
}
