package composer

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"

	"github.com/rivo/uniseg"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
)

func randomText(random *rand.Rand, pieces []string, most int) (text string) {
	for range random.IntN(most) {
		text += pieces[random.IntN(len(pieces))]
	}
	return text
}

func TestWhatGoesInComesOut(t *testing.T) {
	pieces := []string{
		"a", "word", " ", "\n", "\t", "漢", "😀", "👩\u200d💻", "e\u0301", "\u0301", "\u200d", "\x00", "\x1b[31m", "\x7f", "\u0085", "\u2028", "\u202e",
		"\uFEFF", "\uFFFD", "\u00a0", string(tabHead), string(tabFiller), string(firstHead), string(filler), strings.Repeat("long\n", foldLines+1),
	}
	moves := strings.Fields("left right home end alt+b alt+f up down")
	deletions := strings.Fields("backspace delete ctrl+w alt+d ctrl+u ctrl+k")
	for seed := range uint64(12) {
		random, c := rand.New(rand.NewPCG(seed, 0)), New(Options{})
		for range 25 {
			before, after, _ := strings.Cut(withCursor(c), "|")
			switch random.IntN(3) {
			case 0:
				text := randomText(random, pieces, 6)
				paste(c, text)
				require.Equal(t, before+text+"|"+after, withCursor(c), "seed %d", seed)
			case 1:
				press(c, moves[random.IntN(len(moves))])
				require.Equal(t, before+after, c.Text(), "seed %d", seed)
			case 2:
				key := deletions[random.IntN(len(deletions))]
				behind, ahead := c.field.press(keyOf(key))
				left, right, _ := strings.Cut(withCursor(c), "|")
				require.Equal(t, before+"|"+after, left+behind+"|"+ahead+right, "seed %d, %s", seed, key)
			}
			for _, row := range drawn(c, 5+random.IntN(30), 6) {
				require.False(t, strings.ContainsFunc(row, unicode.IsControl) || term.Clean(row) != row, "seed %d: %q", seed, row)
			}
		}
	}
}

func TestEveryCharacterIsDrawnWithinTheWidth(t *testing.T) {
	pieces := []string{"a", "b", "word", " ", "\n", "\t", "漢", "字", "😀", "👩\u200d💻", "e\u0301", "\x1b", "\u202e"}
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		text, width := randomText(random, pieces, 40), 6+random.IntN(20)
		lines, cursor := holding(text).View(width, 1000)
		shown := ""
		for _, line := range lines {
			require.LessOrEqual(t, line.Width(), width, "seed %d", seed)
			shown += line[1].Text
		}
		require.Equal(t, visibleOf(term.Line(text)), visibleOf(shown), "seed %d", seed)
		require.Equal(t, len(lines)-1, cursor.Y, "seed %d", seed)
		require.GreaterOrEqual(t, cursor.X, 2+uniseg.StringWidth(lines[cursor.Y][1].Text), "seed %d", seed)
	}
}

func TestNoOrderOfKeysAndAnswersBreaksTheView(t *testing.T) {
	keys := strings.Fields("tab tab enter esc up down left right backspace delete ctrl+w ctrl+u ctrl+k ctrl+y ctrl+j")
	pieces := []string{"/", "@", `"`, " ", "a", "b/", "漢", "\t", "\x1b"}
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 0))
		c, a := completing("|")
		for range 60 {
			switch choice := random.IntN(12); {
			case choice < 4:
				typeIn(c, randomText(random, pieces, 3))
			case choice < 8:
				press(c, keys[random.IntN(len(keys))])
			case choice == 8:
				c.Remember(c.Text())
				c.Clear()
			case len(a.answers) > 1:
				a.answer(random.IntN(2), strings.Split(randomText(random, pieces, 9), "a")[1:]...)
			}
			height := 1 + random.IntN(8)
			lines, cursor := c.View(random.IntN(30), height)
			require.LessOrEqual(t, len(lines), height, "seed %d", seed)
			require.Less(t, cursor.Y, len(lines), "seed %d", seed)
		}
	}
}
