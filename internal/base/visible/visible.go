// Package visible readies text for a person's eyes, so that what they read is what is there.
// web/src/views/visible.tsx does the same in the page.
package visible

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
)

// colourCode matches styles and what comes with them: erasing a line, hiding the cursor, holding a frame, picking a character set, and a link's ends.
var colourCode = lazy.Regexp(`\x1b(?:\[[0-9;:]*[mK]|\[\?(?:25|2026)[hl]|\(B|\]8;[^\x07\x1b\n]*(?:\x07|\x1b\\))`)

// shaped matches a character with the shapeless ones that belong to it: a keycap, a region's flag, or a selector and a joiner.
var shaped = lazy.Regexp(`^(?:[0-9#*]\x{FE0F}\x{20E3}|\x{1F3F4}[\x{E0061}-\x{E007A}]{5}\x{E007F}|[^\x00-\x7f][\x{FE0E}\x{FE0F}]?[\x{200C}\x{200D}]?)`)

// Uncoloured drops the colour codes from what a program printed. It is not for a command, which could hide a part of itself in one.
func Uncoloured(output string) string {
	if !strings.Contains(output, "\x1b") {
		return output
	}
	return colourCode().ReplaceAllLiteralString(output, "")
}

// Text puts its [Mark] in the place of each control, direction mark and other character that has no shape.
// Tabs and line ends stay, and so does what shapes an emoji or a letter outside ASCII.
func Text(text string) string {
	if allShaped(text) {
		return text
	}
	var out strings.Builder
	for text = strings.ReplaceAll(text, "\r\n", "\n"); text != ""; {
		r, size := utf8.DecodeRuneInString(text)
		if shapeless(r) {
			out.WriteString(Mark(r))
		} else {
			if next, _ := utf8.DecodeRuneInString(text[size:]); shapeless(next) {
				size = max(size, len(shaped().FindString(text)))
			}
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}

func allShaped(text string) bool {
	for _, r := range text {
		if (r < ' ' || r > '~') && shapeless(r) {
			return false
		}
	}
	return true
}

func shapeless(r rune) bool {
	if r < utf8.RuneSelf {
		return r != '\n' && r != '\t' && unicode.IsControl(r)
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// Mark stands for a character that cannot be shown: "␛", or "<U+202E>".
func Mark(r rune) string {
	if r < ' ' {
		return string('␀' + r)
	}
	return fmt.Sprintf("<U+%04X>", r)
}
