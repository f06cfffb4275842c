package term

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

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
