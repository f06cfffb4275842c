package markdown

import (
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func allocated(work func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

func TestBlankLinesInDeepListsCostLittleMemory(t *testing.T) {
	var indented strings.Builder
	for level := range 60 {
		indented.WriteString(strings.Repeat("  ", level) + "- x\n")
	}
	for _, list := range []string{strings.Repeat("- ", 60) + "x", indented.String()} {
		assert.Less(t, allocated(func() { Parse(list + strings.Repeat("\n", 50_000) + "y") }), maxBytes)
	}
}

// FuzzCost repeats a unit between a head and a tail, since a costly text is longer than a fuzzer's inputs.
func FuzzCost(f *testing.F) {
	const times = 500
	for _, unit := range []string{
		"\n", "a\n", "a\n\n", "- a\n", "-\n", "1.\n", "> a\n\n", "# a\n", "---\n", "a ", "a(", "*a* ", "`a` ", "[a] ", "![a](b)\n\n", "<a:b> ",
		"a@b.c ", "www.a.b ", "~~a~~\n\n", "- [x] a\n", "\\&amp;", "    a\n", "- - - - a\n", "|a|b|\n", "[b]: c\n\n", "]", "!", "\x00",
	} {
		for _, head := range []string{"", strings.Repeat("- ", 12) + "x", "a|b|c|d\n-|-|-|-\n"} {
			f.Add(head, unit, "\n\n[a]: https://x.test", uint16(times))
		}
	}
	perLink := 0
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		perLink = 64 << 10 // the race detector empties the pools of regular expressions
	}
	Parse("[a](https://x.test) www.x.test a@x.test\n- a") // what is built once
	f.Fuzz(func(t *testing.T, head, unit, tail string, times uint16) {
		const slack = 256 << 10
		source := head + strings.Repeat(unit, min(int(times), maxSource/max(len(unit), 1))) + tail
		limit := slack
		if affordable(source) {
			limit += costOf(source).bytes + perLink*count(source, "]", ":", "@", "www.")
		}
		require.LessOrEqual(t, allocated(func() { Parse(source) }), limit)
	})
}
