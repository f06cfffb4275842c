package term

import (
	"bytes"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/sys/unix"
	xterm "golang.org/x/term"
)

// Key is a key with a name, such as "enter", "up" or "ctrl+c", or else Text that was typed or pasted.
type Key struct{ Name, Text string }

// The keys by which a terminal says that it has gained or lost the focus.
const (
	Focus = "focus"
	Blur  = "blur"
)

const (
	pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"
	// escapePatience tells the Escape key from the start of a sequence that arrives in pieces.
	escapePatience = 50 * time.Millisecond
)

// Raw makes the terminal pass on each key, without echo, until restore is called.
func (k *Keyboard) Raw() (restore func(), err error) {
	before, err := xterm.MakeRaw(k.fd)
	return func() { _ = xterm.Restore(k.fd, before) }, err
}

// Keys reads keys for as long as the process lives. The channel is closed when the terminal goes.
func (k *Keyboard) Keys() <-chan Key {
	reads, keys := make(chan []byte), make(chan Key)
	go func() {
		defer close(reads)
		for {
			buf := make([]byte, 4096)
			n, err := unix.Read(k.fd, buf)
			if n > 0 {
				reads <- buf[:n]
			} else if !errors.Is(err, unix.EINTR) {
				return
			}
		}
	}()
	go decodeKeys(reads, keys)
	return keys
}

func decodeKeys(reads <-chan []byte, keys chan<- Key) {
	defer close(keys)
	for held := []byte(nil); ; {
		var alone <-chan time.Time
		if string(held) == "\x1b" {
			alone = time.After(escapePatience)
		}
		select {
		case <-alone:
			keys <- Key{Name: "esc"}
			held = nil
		case data, open := <-reads:
			if !open {
				return
			}
			held = append(held, data...)
			for key, size := nextKey(held); size > 0; key, size = nextKey(held) {
				keys <- key
				held = held[size:]
			}
		}
	}
}

// nextKey has size 0 if data holds no whole key yet. An unknown key is empty.
func nextKey(data []byte) (key Key, size int) {
	switch {
	case !utf8.FullRune(data):
		return key, 0
	case data[0] == '\x1b':
		return escapeKey(data)
	case data[0] == '\r':
		return Key{Name: "enter"}, 1
	case data[0] == '\t':
		return Key{Name: "tab"}, 1
	case data[0] == '\x7f' || data[0] == '\b':
		return Key{Name: "backspace"}, 1
	case data[0] < ' ':
		return Key{Name: "ctrl+" + string(rune('a'-1+data[0]))}, 1
	}
	r, size := utf8.DecodeRune(data)
	return Key{Text: string(r)}, size
}

func escapeKey(data []byte) (key Key, size int) {
	if pasted, ok := bytes.CutPrefix(data, []byte(pasteStart)); ok {
		text, _, whole := bytes.Cut(pasted, []byte(pasteEnd))
		if !whole {
			return key, 0
		}
		return Key{Text: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))}, len(pasteStart) + len(text) + len(pasteEnd)
	}
	switch {
	case !utf8.FullRune(data[1:]):
		return key, 0
	case data[1] == '\x1b':
		return Key{Name: "esc"}, 1
	case data[1] != '[' && data[1] != 'O':
		r, size := utf8.DecodeRune(data[1:])
		return Key{Name: map[rune]string{'\r': "ctrl+j", 'b': "word-left", 'f': "word-right", '\x7f': "ctrl+w"}[r]}, 1 + size
	}
	last := bytes.IndexFunc(data[2:], func(r rune) bool { return r >= '@' || r < ' ' })
	if last < 0 {
		return key, 0
	}
	return Key{Name: map[string]string{
		"A": "up", "B": "down", "C": "right", "D": "left", "H": "home", "F": "end", "1~": "home", "4~": "end", "3~": "delete",
		"1;5C": "word-right", "1;5D": "word-left", "1;3C": "word-right", "1;3D": "word-left", "I": Focus, "O": Blur,
	}[string(data[2:last+3])]}, last + 3
}
