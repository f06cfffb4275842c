package tui

import (
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPasteArrivesWholeHoweverItIsSplit(t *testing.T) {
	const keys = "é%\x1b\x1b[A\x1b[20"
	for _, text := range []string{"", "100%41", "\x1b[31m語\uFFFD\x9d", "\x1b]0;no end", "\x1b[201\x1b[200~\x1b"} {
		typed := keys + pasteStart + text + pasteEnd + keys
		for size := 1; size <= len(typed); size++ {
			k, read := new(keyboard), ""
			for piece := range slices.Chunk([]byte(typed), size) {
				out := k.encode(piece)
				require.LessOrEqual(t, len(out), escapedSize*(len(piece)+len(pasteEnd)))
				read += string(out)
			}
			content := strings.TrimSuffix(strings.TrimPrefix(read, keys+pasteStart), pasteEnd+keys)
			require.NotContains(t, content, "\x1b")
			assert.Equal(t, text, decoded(tea.PasteMsg{Content: content}).Content)
		}
	}
}
