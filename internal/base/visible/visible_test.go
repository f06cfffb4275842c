package visible

import (
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
)

func TestWhatHasNoShapeIsMarked(t *testing.T) {
	for text, want := range map[string]string{
		"cat \u202etxt.sh\u202c":          "cat <U+202E>txt.sh<U+202C>",
		"\u2066a\u2069\u200f\u061c":       "<U+2066>a<U+2069><U+200F><U+061C>",
		"r\u200bm\u200d \ufeff\u3164":     "r<U+200B>m<U+200D> <U+FEFF><U+3164>",
		"\x1b[2J\x7f\u009b\u2028":         "␛[2J<U+007F><U+009B><U+2028>",
		"rm -r x\r# ls\r\nb":              "rm -r x␍# ls\nb",
		"é\u200d\u200d 🏴\U000E0072\ufe0f": "é\u200d<U+200D> 🏴<U+E0072><U+FE0F>",
	} {
		assert.Equal(t, want, Text(text))
	}
	for _, text := range []string{
		"a\n\t日本", "👩\u200d💻 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3", "می\u200cرود", "🏴\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F",
	} {
		assert.Equal(t, text, Text(text))
	}
}

func TestOnlyColourCodesAreDropped(t *testing.T) {
	for output, want := range map[string]string{
		"\x1b[1;31mFAIL\x1b[0m \x1b[38:5:2mok\x1b(B\x1b[m\x1b[K":    "FAIL ok",
		"\x1b[?2026h\x1b[?25l\x1b]8;;file:///a\x1b\\a\x1b]8;;\a":    "a",
		"[31m \x1b[2J \x1b]0;title\a \x1b]8;; never closed\nnext\a": "[31m \x1b[2J \x1b]0;title\a \x1b]8;; never closed\nnext\a",
	} {
		assert.Equal(t, want, Uncoloured(output))
	}
}

func FuzzText(f *testing.F) {
	f.Add("a\r\r\n\xc2\u202e\xff\u200d")
	f.Fuzz(func(t *testing.T, text string) {
		shown := Text(text)
		assert.False(t, strings.ContainsFunc(shown, func(r rune) bool {
			return unicode.Is(unicode.Bidi_Control, r) || unicode.IsControl(r) && r != '\n' && r != '\t'
		}))
		assert.Equal(t, shown, Text(shown))
	})
}
