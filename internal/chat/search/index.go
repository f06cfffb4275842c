package search

import (
	"bytes"
	"math/bits"
	"strings"
)

// commonBytes are the most frequent in folded prose and code, most of all the last.
const commonBytes = "xk_vw()\"y,b.g\t\nfpmhudclsrnioate "

// needle is what to look for. [bytes.Index] slows to a byte at a time if that begins with a common letter, and then loses to grep.
type needle struct {
	text []byte
	// rare is the place of the byte that is likely the least frequent.
	rare int
}

func newNeedle(text string) needle {
	n := needle{text: []byte(text)}
	for i := range len(text) {
		if strings.IndexByte(commonBytes, text[i]) <= strings.IndexByte(commonBytes, text[n.rare]) {
			n.rare = i
		}
	}
	return n
}

// index gives the needle's first place in a text, or -1. Each way hands on to the next once it has been misled too often.
func (n needle) index(text []byte) int {
	at := n.byTriple(text, n.byRare(text))
	if i := bytes.Index(text[at:], n.text); i >= 0 {
		return at + i
	}
	return -1
}

// byRare leaps from one rare byte to the next. It gives a place before which the needle does not stand.
func (n needle) byRare(text []byte) (at int) {
	for misses := 0; at+len(n.text) <= len(text) && misses <= 4+at/48; at, misses = at+1, misses+1 {
		i := bytes.IndexByte(text[at+n.rare:], n.text[n.rare])
		if i < 0 {
			return len(text)
		}
		if at += i; bytes.HasPrefix(text[at:], n.text) {
			break
		}
	}
	return at
}

// byTriple goes on in the same way, and tries eight places at once by the needle's first, middle and last bytes.
func (n needle) byTriple(text []byte, at int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	middle, last := len(n.text)/2, len(n.text)-1
	if len(text) < last {
		return at
	}
	a, b, c := ones*uint64(n.text[0]), ones*uint64(n.text[middle]), ones*uint64(n.text[last])
	lasts := text[last:]
	firsts, middles := text[:len(lasts)], text[middle:][:len(lasts)]
	for misses := 0; at <= len(lasts)-8; at += 8 {
		differ := (little.Uint64(firsts[at:at+8]) ^ a) | (little.Uint64(middles[at:at+8]) ^ b) | (little.Uint64(lasts[at:at+8]) ^ c)
		for alike := (differ - ones) &^ differ & highs; alike != 0; alike &= alike - 1 {
			i := at + bits.TrailingZeros64(alike)/8
			misses++
			if misses > 16+at/16 || bytes.HasPrefix(text[i:], n.text) {
				return i
			}
		}
	}
	return at
}
