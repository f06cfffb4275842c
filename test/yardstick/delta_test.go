//go:build linux

package main

import (
	"strings"
	"testing"
	"time"
)

func TestChecker(t *testing.T) {
	s := script{tag: 7, n: 3, size: 48}
	delta := func(s script, seq int) string { return string(s.appendDelta(nil, seq, time.Now())) }
	a, b, c := delta(s, 0), delta(s, 1), delta(s, 2)
	for name, tc := range map[string]struct {
		chunks      []string
		lost, wrong int
	}{
		"exact":      {[]string{a, b, c}, 0, 0},
		"merged":     {[]string{a + b + c}, 0, 0},
		"split":      {[]string{a[:9], a[9:] + b, c}, 0, 0},
		"dropped":    {[]string{a, c}, 1, 0},
		"repeated":   {[]string{a, b, b, c}, 0, 1},
		"reordered":  {[]string{a, c, b}, 0, 1},
		"damaged":    {[]string{a, strings.Replace(b, ".", "x", 1), c}, 1, 1},
		"cut short":  {[]string{a, b, c[:30]}, 1, 1},
		"other chat": {[]string{a, delta(script{tag: 8, size: 48}, 1), c}, 1, 1},
	} {
		check := newChecker(s)
		for _, chunk := range tc.chunks {
			check.feed(chunk)
		}
		if got := check.finish(); got.lost != tc.lost || got.wrong != tc.wrong {
			t.Errorf("%s: lost %d, wrong %d; want %d, %d", name, got.lost, got.wrong, tc.lost, tc.wrong)
		}
	}
}

func TestScriptRoundTrip(t *testing.T) {
	want := script{tag: 1, n: 2, size: 50, rate: 4, die: 5}
	if got := parseScript("context first\n" + want.String()); got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}
