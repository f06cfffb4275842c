//go:build linux

package main

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A script is a prompt that tells the stand-in how to reply.
type script struct {
	tag  int // names the turn, so text delivered to the wrong chat is caught
	n    int // deltas to send
	size int // bytes per delta, at least minSize
	rate int // deltas per second; 0 is as fast as the host reads
	die  int // the stand-in kills itself after this many deltas; 0 is never
	pad  int // filler bytes appended to the prompt
}

const (
	minSize  = 40
	maxReply = 256 << 20
)

func (s script) String() string {
	return fmt.Sprintf("yardstick tag=%d n=%d size=%d rate=%d die=%d %s",
		s.tag, s.n, s.size, s.rate, s.die, strings.Repeat(".", s.pad))
}

// parseScript reads the settings that follow the word "yardstick".
// Any other prompt gets one delta.
func parseScript(prompt string) script {
	s := script{n: 1, size: minSize}
	keys := map[string]*int{"tag": &s.tag, "n": &s.n, "size": &s.size, "rate": &s.rate, "die": &s.die}
	_, rest, _ := strings.Cut(prompt, "yardstick ")
	for field := range strings.FieldsSeq(rest[:min(len(rest), 200)]) {
		key, value, _ := strings.Cut(field, "=")
		if v, err := strconv.Atoi(value); err == nil && v >= 0 && keys[key] != nil {
			*keys[key] = v
		}
	}
	s.size = min(max(s.size, minSize), 64<<20)
	s.n = min(s.n, maxReply/s.size)
	return s
}

// due is when delta seq should leave, counted from the first delta.
func (s script) due(seq int) time.Duration {
	if s.rate == 0 {
		return 0
	}
	return time.Duration(seq) * time.Second / time.Duration(s.rate)
}

// appendDelta appends "TAG SEQ UNIXNANO ....;", which needs no JSON escapes.
func (s script) appendDelta(b []byte, seq int, sent time.Time) []byte {
	end := len(b) + s.size - 1
	for _, v := range [...]int64{int64(s.tag), int64(seq), sent.UnixNano()} {
		b = append(strconv.AppendInt(b, v, 10), ' ')
	}
	for len(b) < end {
		b = append(b, '.')
	}
	return append(b, ';')
}

// A checker verifies one turn's text, however the host merged or split it.
type checker struct {
	script
	mu      sync.Mutex
	carry   string
	seen    []bool
	next    int
	wrong   int         // repeated, reordered, damaged or from another turn
	first   time.Time   // when delta 0 was sent
	last    time.Time   // when the latest delta arrived
	sent    []time.Time // this and the next two have one entry per delta received
	latency []time.Duration
	behind  []time.Duration // against the pace, so a blocked stand-in hides nothing
}

func newChecker(s script) *checker { return &checker{script: s, seen: make([]bool, s.n)} }

func (c *checker) feed(text string) {
	now := time.Now()
	c.mu.Lock()
	defer c.mu.Unlock()
	text = c.carry + text
	for {
		delta, rest, ok := strings.Cut(text, ";")
		if !ok {
			c.carry = text
			return
		}
		c.accept(delta, now)
		text = rest
	}
}

func (c *checker) accept(delta string, now time.Time) {
	var head [3]int64
	rest, ok := delta, len(delta) == c.size-1
	for i := range head {
		field, after, _ := strings.Cut(rest, " ")
		v, err := strconv.ParseInt(field, 10, 64)
		head[i], rest, ok = v, after, ok && err == nil
	}
	tag, seq, sent := int(head[0]), int(head[1]), time.Unix(0, head[2])
	if !ok || strings.Trim(rest, ".") != "" || tag != c.tag || seq < 0 || seq >= c.n || c.seen[seq] {
		c.wrong++
		return
	}
	if seq < c.next {
		c.wrong++
	}
	if c.first.IsZero() {
		c.first = sent.Add(-c.due(seq))
	}
	c.seen[seq], c.next, c.last = true, max(c.next, seq+1), now
	c.sent = append(c.sent, sent)
	c.latency = append(c.latency, now.Sub(sent))
	c.behind = append(c.behind, now.Sub(c.first.Add(c.due(seq))))
}

// finish returns a copy of the tally that later deliveries leave alone.
func (c *checker) finish() tally {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := tally{got: len(c.sent), lost: c.n - len(c.sent), wrong: c.wrong,
		last: c.last, sent: c.sent, latency: c.latency, behind: c.behind}
	if strings.TrimSpace(c.carry) != "" {
		t.wrong++
	}
	return t
}

// A tally is the outcome of one turn.
type tally struct {
	got, lost, wrong int
	start, last      time.Time
	took             time.Duration
	sent             []time.Time
	latency, behind  []time.Duration
	err              error // from the prompt itself
}

// check is nil if the turn ended well and every delta came once, in order.
func (t tally) check() error {
	if t.err == nil && t.lost+t.wrong > 0 {
		return fmt.Errorf("%d deltas lost, %d wrong", t.lost, t.wrong)
	}
	return t.err
}
