package term

import (
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestKeysAreTheSameHoweverTheyArriveInPieces(t *testing.T) {
	const typed = "é\x1b[A\x1bOD\x1b[200~a\r\nb\x1b[201~\x1b[3~\x1b\r\x18\x1b[99z\r\x1b"
	want := []Key{{Text: "é"}, {Name: "up"}, {Name: "left"}, {Text: "a\nb"}, {Name: "delete"}, {Name: "ctrl+j"}, {Name: "ctrl+x"}, {}, {Name: "enter"}, {Name: "esc"}}
	for cut := range len(typed) {
		synctest.Test(t, func(t *testing.T) {
			reads, keys := make(chan []byte, 2), make(chan Key)
			defer close(reads)
			reads <- []byte(typed[:cut])
			reads <- []byte(typed[cut:])
			go decodeKeys(reads, keys)
			for _, key := range want {
				assert.Equal(t, key, <-keys, "cut at %d", cut)
			}
		})
	}
}

func TestEditorWorksOnWholeCharacters(t *testing.T) {
	var e Editor
	e.Set("one 日本e\u0301 two")
	for _, name := range []string{"ctrl+w", "left", "backspace", "left"} {
		e.Press(Key{Name: name})
	}
	e.Press(Key{Text: "\x1b"})
	assert.Equal(t, "one 日\x1b本 ", e.Text())
	lines, cursor := e.Layout(5)
	assert.Equal(t, []string{"one ", "日␛本", " "}, lines)
	assert.Equal(t, Cursor{Line: 1, Column: 3}, cursor)
}

func TestWrapFitsAndLosesNoText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("ab日😀  \n\t"))).Draw(t, "text")
		width := rapid.IntRange(2, 12).Draw(t, "width")
		var joined strings.Builder
		for _, line := range Wrap(width, Bold.Of(text), Plain.Of(text)) {
			require.LessOrEqual(t, line.Width(), width)
			for _, span := range line {
				joined.WriteString(span.Text)
			}
		}
		require.Equal(t, strings.Join(strings.Fields(text+text), ""), strings.ReplaceAll(joined.String(), " ", ""))
	})
}
