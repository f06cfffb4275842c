package main

import (
	"fmt"
	"hash"
	"hash/fnv"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/chaos/cast"
	"github.com/acpmux-actors/acpmux-actors/test/simulation/machine"
)

// story is what has happened.
type story struct {
	trace  bool
	began  time.Time
	digest hash.Hash64
	lines  []line
}

// line is put into words only if it is read.
type line struct {
	at     time.Duration
	format string
	args   []any
}

func (l line) String() string {
	return fmt.Sprintf("%12.6f s  %.300s", l.at.Seconds(), fmt.Sprintf(l.format, l.args...))
}

func newStory(trace bool) story { return story{trace: trace, digest: fnv.New64a()} }

func (s *story) now() time.Duration {
	if s.began.IsZero() {
		s.began = time.Now()
	}
	return time.Since(s.began)
}

func (s *story) tell(format string, args ...any) {
	s.lines = append(s.lines, line{s.now(), format, args})
	if s.trace {
		fmt.Fprintln(os.Stderr, s.lines[len(s.lines)-1])
	}
}

func (s *story) step(what, subject string) {
	_, _ = s.digest.Write([]byte(what + subject))
	if s.trace {
		p := machine.Current()
		fmt.Fprintln(os.Stderr, line{s.now(), "    %s %d: %s %s", []any{p.Name(), p.PID, what, subject}})
	}
}

func (s *story) log(chat string, records []messages.Record) {
	for i := range records {
		r := &records[i]
		_, _ = s.digest.Write(r.Msg)
		if s.trace {
			fmt.Fprintf(os.Stderr, "log of %s: %d %d %s %s\n", chat, r.Seq, r.At, r.Kind, r.Msg)
		}
	}
}

var anyID = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// mildFault finds those that would crowd a history.
var mildFault = regexp.MustCompile(`FAULT (late|repeated|reordered)`)

// history picks the last lines that name the prompt, turn or chat of the first failure, and after each the next few faults and the next power cut.
func (w *world) history() (picked []string) {
	const longest, faultsAfter = 40, 3
	failure := w.report.Failures[0]
	subject := cast.PromptID.FindString(failure)
	if subject == "" {
		subject = anyID.FindString(failure)
	}
	wanted, cutWanted := 0, false
	for _, l := range w.story.lines {
		switch text := l.String(); {
		case strings.Contains(text, subject):
			picked, wanted, cutWanted = append(picked, text), faultsAfter, true
		case cutWanted && strings.Contains(text, "FAULT "+powerCut):
			picked, cutWanted = append(picked, text), false
		case wanted > 0 && strings.Contains(text, "FAULT") && !mildFault.MatchString(text):
			picked, wanted = append(picked, text), wanted-1
		}
	}
	return slices.Clone(picked[max(len(picked)-longest, 0):])
}
