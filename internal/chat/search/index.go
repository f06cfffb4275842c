package search

import (
	"bytes"
	"math/bits"
)

// index is [bytes.Index], which slows to a byte at a time when the needle begins with a common letter.
// This tries eight places at once, by the needle's first, middle and last bytes.
func index(text, needle []byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	middle, last := len(needle)/2, len(needle)-1
	if last == 0 || len(text) < last+8 {
		return bytes.Index(text, needle)
	}
	a, b, c := ones*uint64(needle[0]), ones*uint64(needle[middle]), ones*uint64(needle[last])
	lasts := text[last:]
	firsts, middles := text[:len(lasts)], text[middle:][:len(lasts)]
	at, misses := 0, 0
	for ; at <= len(lasts)-8; at += 8 {
		differ := (little.Uint64(firsts[at:at+8]) ^ a) | (little.Uint64(middles[at:at+8]) ^ b) | (little.Uint64(lasts[at:at+8]) ^ c)
		for alike := (differ - ones) &^ differ & highs; alike != 0; alike &= alike - 1 {
			if i := at + bits.TrailingZeros64(alike)/8; bytes.HasPrefix(text[i:], needle) {
				return i
			}
			if misses++; misses > 16+at/16 { // a text that repeats itself would take quadratic time
				return indexFrom(text, needle, at)
			}
		}
	}
	return indexFrom(text, needle, at)
}

func indexFrom(text, needle []byte, at int) int {
	if i := bytes.Index(text[at:], needle); i >= 0 {
		return at + i
	}
	return -1
}
