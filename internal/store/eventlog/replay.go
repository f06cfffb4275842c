package eventlog

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// ErrStale is wrapped by the error for a position that does not fit the file.
var ErrStale = errors.New("the position does not fit the log")

// Replay gives each the records after from, or all of them if from is zero. It changes nothing.
// end is where the next record belongs: before a torn last line, and past the seq of a damaged one.
// damaged counts the whole lines that were passed over. With [ErrStale], each was not called.
func Replay(path string, from Position, each func(messages.Record)) (end Position, damaged int, err error) {
	return ReplayWhile(path, from, func(rec messages.Record, _ Position) bool {
		each(rec)
		return true
	})
}

// ReplayWhile is [Replay] that also gives the position after each record, and ends there once each returns false.
func ReplayWhile(path string, from Position, each func(messages.Record, Position) (more bool)) (end Position, damaged int, err error) {
	err = read(path, func(r *reader) error {
		if from == (Position{}) {
			from = r.start
		}
		if !r.fits(from) {
			return fmt.Errorf("%s: seq %d at byte %d: %w", path, from.Seq, from.Offset, ErrStale)
		}
		end = from
		for l := range r.ordered(from, r.eof) {
			if rec, ok := r.record(l); ok {
				if end = l.after(); !each(rec, end) {
					return nil
				}
				continue
			}
			damaged++
			if l.seq != 0 {
				end = Position{l.seq - 1, l.start}
			}
		}
		// A client may have seen what the damaged last lines held, so their numbers are spent.
		// One line holds several records if the damage took a \n.
		for l := range r.lines(end.Offset, r.eof.Offset) {
			end = Position{end.Seq + int64(max(1, bytes.Count(r.text(l), []byte(recordPrefix)))), l.end}
		}
		return nil
	})
	if err != nil {
		return Position{}, 0, err
	}
	return end, damaged, nil
}

// fits reports whether a line ends at p and, if its seq can be read, has p's.
func (r *reader) fits(p Position) bool {
	if p.Offset <= r.start.Offset || p.Offset > r.eof.Offset || p.Seq < 1 {
		return p == r.start
	}
	for l := range r.lines(r.lineStart(p.Offset-1), p.Offset) {
		return l.seq == p.Seq || l.seq == 0
	}
	return false
}

// Find gives each the records whose whole line contains needle, oldest first, until it returns false.
func Find(path string, needle []byte, each func(messages.Record) (more bool)) error {
	return read(path, func(r *reader) error {
		for l := range r.ordered(r.start, r.eof) {
			l = r.whole(l)
			if l.text = r.text(l); !bytes.Contains(l.text, needle) {
				continue
			}
			if rec, ok := r.record(l); ok && !each(rec) {
				break
			}
		}
		return nil
	})
}
