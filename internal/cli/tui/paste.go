package tui

import (
	"fmt"
	"net/url"
	"os"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

const (
	pasteStart, pasteEnd = ansi.BracketedPasteStart, ansi.BracketedPasteEnd
	escapedSize          = len("%1B")
)

// keyboard percent-encodes what is pasted, which Bubble Tea would parse as keys. It would drop escape sequences and U+FFFD,
// and after a sequence that does not end it would miss the paste's own end, and take no key again.
type keyboard struct {
	*os.File
	pasting bool
	// matched is how much of the next mark has been read. That much of an end is held back.
	matched int
}

// Read keeps nothing for later, since it is called only when the terminal has more.
func (k *keyboard) Read(into []byte) (int, error) {
	typed := make([]byte, len(into)/escapedSize-len(pasteEnd))
	n, err := k.File.Read(typed)
	return copy(into, k.encode(typed[:n])), err
}

func (k *keyboard) encode(typed []byte) (out []byte) {
	for _, b := range typed {
		mark := pasteStart
		if k.pasting {
			mark = pasteEnd
		}
		if b != mark[k.matched] {
			if k.pasting {
				out = appendEscaped(out, []byte(mark[:k.matched])...)
			}
			k.matched = 0
		}
		switch {
		case !k.pasting:
			out = append(out, b)
		case b != mark[k.matched]:
			out = appendEscaped(out, b)
		case k.matched == len(mark)-1:
			out = append(out, mark...)
		}
		if b == mark[k.matched] {
			k.matched++
		}
		if k.matched == len(mark) {
			k.pasting, k.matched = !k.pasting, 0
		}
	}
	return out
}

func appendEscaped(out []byte, text ...byte) []byte {
	for _, b := range text {
		if b == ansi.ESC || b == '%' || b >= utf8.RuneSelf {
			out = fmt.Appendf(out, "%%%02X", b)
		} else {
			out = append(out, b)
		}
	}
	return out
}

// decoded is a paste as the terminal sent it.
func decoded(pasted tea.PasteMsg) tea.PasteMsg {
	if text, err := url.PathUnescape(pasted.Content); err == nil {
		pasted.Content = text
	}
	return pasted
}
