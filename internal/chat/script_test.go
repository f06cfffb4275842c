package chat_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write what the chat does into testdata/*.txt")

// TestScripts runs testdata/*.txt, whose lines are:
//
//	== title   starts a script in a new world
//	# text     a comment
//	> input    an input (see [world.do]), followed by its effects, indented
//	. input    an input whose effects are not the point; ";" separates several
//
// Requests are numbered from #1. To add a script, write its inputs, run with -update and read the effects.
func TestScripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			want, err := os.ReadFile(path)
			require.NoError(t, err)
			got := runScripts(t, string(want))
			if *update {
				require.NoError(t, os.WriteFile(path, []byte(got), 0o600))
				return
			}
			require.Equal(t, string(want), got)
		})
	}
}

func runScripts(t *testing.T, scripts string) string {
	var w *world
	var got strings.Builder
	defer func() {
		if t.Failed() {
			t.Log("the file so far:\n" + got.String())
		}
	}()
	for line := range strings.Lines(scripts) {
		mark, rest, _ := strings.Cut(line, " ")
		if mark == "" {
			continue
		}
		got.WriteString(line)
		switch mark {
		case "==":
			w = newWorld(t)
		case ">", ".":
			w.out = nil
			for in := range strings.SplitSeq(rest, ";") {
				require.True(t, w.do(in), "%q cannot happen here", in)
			}
			w.checkPrompts()
			w.checkProcess()
			w.checkReplay(0)
			if mark == ">" && len(w.out) > 0 {
				got.WriteString("  " + strings.Join(w.out, "\n  ") + "\n")
			}
		}
	}
	return got.String()
}
