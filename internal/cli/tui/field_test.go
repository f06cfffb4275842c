package tui

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
)

func TestAFieldKeepsItsCursorInSight(t *testing.T) {
	f := NewField(strings.Repeat("語", 30)+"\u202eend", 100)
	for width := 4; width < 80; width++ {
		text, cursor := f.Draw(width, "")
		assert.Less(t, cursor, width)
		assert.Equal(t, term.Spans{text}.Width(), cursor)
		assert.NotContains(t, text.Text, "\u202e")
	}
}
